"""The rule `missing-module`: the wheel's code imports a part of itself that was left out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tfci.audit.python import names
from tfci.audit.python.outline import Import, When
from tfci.audit.python.providers import Providers
from tfci.audit.python.reach import Reach
from tfci.audit.python.sources import Mention
from tfci.audit.python.tree import Tree
from tfci.audit.rules import finding
from tfci.base.findings import Finding
from tfci.base.text import count

_GIVEN_NAMES = {
    *("__builtins__", "__cached__", "__dict__", "__doc__", "__file__", "__loader__", "__name__"),
    *("__package__", "__path__", "__spec__", "__annotations__"),
}
_FIX = (
    "Add it to the packages or files that the build includes. If it is gone for good, remove the "
    "import."
)


class _Use(NamedTuple):
    importer: str
    statement: Import


def check_missing_modules(tree: Tree, reach: Reach, providers: Providers) -> Iterator[Finding]:
    """Each missing module gets one finding, at the import that does the most harm."""
    uses: dict[str, list[_Use]] = defaultdict(list)
    unspelled = _unspelled(tree)
    for importer, mentioned in tree.mentions.items():
        if (names.is_sample(importer) or names.is_vendored(importer)) and not reach.may_run(
            importer
        ):
            continue
        for mention in mentioned:
            for missing in _missing(tree, unspelled, importer, mention):
                if not _is_left_out(tree, providers, missing, importer):
                    continue
                if not _matters(reach, importer):
                    break
                uses[missing] += [
                    _Use(importer, item)
                    for item in tree.outline(importer).imports_at(mention.line)
                    if item.targets and item.when < When.PERHAPS
                    if _asks_for(tree.absolute(importer, item.module), item.names, missing)
                ][:1]
    for missing, found in sorted(uses.items()):
        if found:
            is_sure = not providers.may_share_package(missing)
            yield from _report(tree, reach, missing, found, is_sure=is_sure)


def _asks_for(module: str, taken: tuple[str, ...], missing: str) -> bool:
    """Whether the statement, as Python's parser read it, really asks for what is missing."""
    return missing in (module, *names.parents(module), *(f"{module}.{name}" for name in taken))


def _matters(reach: Reach, module: str) -> bool:
    """A private module that is imported only on a condition is often for another system."""
    if names.is_public(module) or reach.start_of(module):
        return True
    if names.is_sample(module) or names.is_vendored(module):
        return False
    return reach.strongest_import(module) not in (None, When.PERHAPS)


def _unspelled(tree: Tree) -> set[tuple[str, str]]:
    """Return each module and name imported from it, where its text does not even hold the name."""
    taken: dict[str, set[str]] = defaultdict(set)
    for mentioned in tree.mentions.values():
        for mention in mentioned:
            if mention.names and mention.module in tree.sources:
                taken[mention.module].update(mention.names)
    return {
        (module, name)
        for module, wanted in taken.items()
        for name in wanted
        if not tree.has(f"{module}.{name}") and name not in tree.text(module)
    }


def _missing(
    tree: Tree, unspelled: set[tuple[str, str]], importer: str, mention: Mention
) -> Iterator[str]:
    module = mention.module
    if not tree.has(module):
        # The outermost absent package is what was left out.
        absent = [name for name in (module, *names.parents(module)) if not tree.has(name)][-1]
        if "." in absent:
            yield absent
        return
    is_doubtful = module not in tree.modules or importer == module
    before = mention.line if importer == module and not mention.is_indented else None
    for name in mention.names:
        if not is_doubtful and (module, name) not in unspelled:
            continue
        if name == "*" or tree.has(f"{module}.{name}") or name in _GIVEN_NAMES:
            continue
        if module not in tree.modules or not tree.defines(module, name, before=before):
            yield f"{module}.{name}"


def _is_left_out(tree: Tree, providers: Providers, module: str, importer: str) -> bool:
    if module.startswith(".") or providers.shares_package(module):
        return False
    if tree.may_be_made(module, importer):
        return False
    return tree.is_in_package(module) or not providers.may_fill_namespace(module)


def _report(
    tree: Tree, reach: Reach, missing: str, uses: list[_Use], *, is_sure: bool
) -> Iterator[Finding]:
    uses.sort(key=lambda use: (use.statement.when, not names.is_public(use.importer), use.importer))
    eager = [use for use in uses if use.statement.when <= When.EXPLAINED]
    fatal = (
        use
        for use in eager
        if use.statement.targets & tree.targets.promised and reach.start_of(use.importer)
    )
    worst = next(fatal, None)
    if worst:
        harm = f"{reach.start_of(worst.importer)} fails"
    elif eager := [use for use in eager if use.statement.when is When.ALWAYS]:
        harm = f"`import {eager[0].importer}` fails"
    elif uses[-1].statement.when is When.LATER:
        harm = "the function fails when it is called"
    else:
        return  # The module says what it needs, and the package does without it.
    importer, statement = worst or (eager[0] if eager else uses[-1])
    others = len({use.importer for use in uses}) - 1
    also = f" It is imported in {count(others, 'more module')}." if others else ""
    yield finding(
        "missing-module",
        tree.modules[importer],
        f"Line {statement.line} imports {missing}, which is not in the wheel, so {harm}"
        f"{tree.targets.where(statement.targets)}.{also}",
        _FIX,
        severity="error" if worst and is_sure else "warning",
    )
