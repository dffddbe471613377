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
    for importer, mentioned in tree.mentions.items():
        for mention in mentioned:
            for missing in _missing(tree, providers, importer, mention):
                if not _matters(reach, importer):
                    break
                uses[missing] += [
                    _Use(importer, item)
                    for item in tree.outline(importer).imports_at(mention.line)
                    if item.targets and item.when < When.PERHAPS
                ][:1]
    for missing, found in sorted(uses.items()):
        if found:
            yield from _report(tree, reach, providers, missing, found)


def _matters(reach: Reach, module: str) -> bool:
    """A private module that is imported only on a condition is often for another system."""
    if names.is_public(module) or reach.start_of(module):
        return True
    if names.is_sample(module) or names.is_vendored(module):
        return False
    return reach.strongest_import(module) not in (None, When.PERHAPS)


def _missing(tree: Tree, providers: Providers, importer: str, mention: Mention) -> Iterator[str]:
    module = mention.module
    if not tree.has(module):
        # The outermost absent package is what was left out.
        absent = [name for name in (module, *names.parents(module)) if not tree.has(name)][-1]
        if "." in absent and _is_left_out(tree, providers, absent, importer):
            yield absent
    elif module not in tree.modules or tree.is_package(module):
        for name in mention.names:
            full = f"{module}.{name}"
            if name == "*" or name.startswith("__") or tree.has(full):
                continue
            if importer != module and name in tree.text(module):
                continue  # If the package imports it in vain, that is reported there.
            before = mention.line if importer == module and not mention.is_indented else None
            if module in tree.modules and tree.defines(module, name, before=before):
                continue
            if _is_left_out(tree, providers, full, importer):
                yield full


def _is_left_out(tree: Tree, providers: Providers, module: str, importer: str) -> bool:
    if module.startswith(".") or tree.may_be_made(module, importer):
        return False
    return tree.is_in_package(module) or not providers.may_fill_namespace(module)


def _report(
    tree: Tree, reach: Reach, providers: Providers, missing: str, uses: list[_Use]
) -> Iterator[Finding]:
    uses.sort(key=lambda use: (use.statement.when, not names.is_public(use.importer), use.importer))
    eager = [use for use in uses if use.statement.when <= When.EXPLAINED]
    fatal = (
        use
        for use in eager
        if use.statement.targets & tree.targets.promised and reach.start_of(use.importer)
    )
    worst = next(fatal, None)
    if providers.may_share_package(missing):
        return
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
        severity="error" if worst else "warning",
    )
