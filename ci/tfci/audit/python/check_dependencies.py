"""The rules for imports from outside the wheel: `undeclared-import` and `standard-library`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tfci.audit.python import names, standard_library
from tfci.audit.python.outline import When
from tfci.audit.python.providers import Providers
from tfci.audit.python.reach import Reach
from tfci.audit.python.sources import Mention
from tfci.audit.python.targets import Target
from tfci.audit.python.tree import Tree
from tfci.audit.rules import finding, some
from tfci.base.findings import Finding


class _Failure(NamedTuple):
    importer: str
    line: int
    targets: frozenset[Target]
    start: str


def check_dependencies(
    tree: Tree, reach: Reach, main: Reach, providers: Providers
) -> Iterator[Finding]:
    """`main` leaves out the scripts that are not named like the project, as they are often extras."""
    uses: dict[str, list[tuple[str, Mention]]] = defaultdict(list)
    for importer, mentioned in tree.mentions.items():
        for mention in mentioned:
            for name in _doubtful(tree, mention) if mention.may_run else ():
                uses[name].append((importer, mention))

    likely: dict[str, _Failure] = {}
    for name, found in sorted(uses.items()):
        lacking = frozenset(t for t in tree.targets.every if _lacks(providers, name, t))
        failure = _worst_failure(tree, reach, name, found, lacking) if lacking else None
        if not failure:
            continue
        if name in standard_library.VARYING:
            yield from _report_standard(tree, providers, name, failure)
        elif sure := _sure_failure(tree, main, providers, name, found, lacking):
            yield _report_sure(tree, providers, name, sure)
        elif failure.start or not (providers.is_named(name) or _is_adapter(failure.importer, name)):
            likely[name] = failure
    if likely:
        yield _report_likely(tree, likely)


def _doubtful(tree: Tree, mention: Mention) -> Iterator[str]:
    """Yield the top-level packages, and the parts of the standard library, that may be absent."""
    module = mention.module
    top = module.partition(".")[0]
    if top in standard_library.TOP_NAMES:
        if not tree.has(top):
            spelled = [top, module, *(f"{module}.{name}" for name in mention.names)]
            yield from standard_library.VARYING.intersection(spelled)
    elif top and not tree.has(top) and not tree.may_be_on_path(top):
        yield top


def _lacks(providers: Providers, name: str, target: Target) -> bool:
    if name in standard_library.VARYING:
        if standard_library.has(name, target):
            return False
        if "." in name:
            return True
    return not providers.is_installed(name, target)


def _worst_failure(
    tree: Tree,
    reach: Reach,
    name: str,
    uses: list[tuple[str, Mention]],
    lacking: frozenset[Target],
) -> _Failure | None:
    """Prefer a module that always runs. Otherwise only the main public modules count."""
    worst = None
    for importer, mention in uses:
        if not reach.may_run(importer) and (worst or not _is_prominent(importer)):
            continue
        targets = _failing(tree, importer, mention, name) & lacking
        if not targets:
            continue
        failure = _Failure(importer, mention.line, targets, reach.start_of(importer))
        if failure.start:
            return failure
        if worst or not _is_prominent(importer):
            continue
        if reach.strongest_import(importer) in (None, When.ALWAYS):
            worst = failure
    return worst


def _is_prominent(module: str) -> bool:
    """Deeper modules are often adapters, which only the users of the other package import."""
    return module.count(".") <= 1 and names.is_public(module)


def _failing(tree: Tree, importer: str, mention: Mention, name: str) -> frozenset[Target]:
    outline = tree.outline(importer)
    for item in outline.imports:
        if tree.absolute(importer, item.module).partition(".")[0] != name.partition(".")[0]:
            continue
        if item.when is When.EXPLAINED and "." not in name:
            break  # This import stops the module, with advice, before the others run.
        if (item.line, item.module) == (mention.line, mention.module):
            is_gated = outline.gate_line is not None and outline.gate_line < item.line
            if item.when is When.ALWAYS and not is_gated and not tree.may_be_made(name, importer):
                return item.targets
    return frozenset()


def _report_standard(
    tree: Tree, providers: Providers, name: str, failure: _Failure
) -> Iterator[Finding]:
    where = tree.targets.where(failure.targets)
    promised = failure.targets & tree.targets.promised
    if standard_library.is_bound_to_system(name):
        if not (failure.start and promised) or where:
            return  # A pure wheel, or one module of any wheel, may be meant for one system.
        fix = "Import it only on the systems that have it."
    else:
        fix = (
            "Import it only where it exists, with a backport elsewhere, or narrow Requires-Python."
        )
    is_sure = True
    if standard_library.is_removed(name):
        # The Python may be newer than the wheel. And setuptools, which many require, has distutils.
        is_sure = any(target.python in tree.targets.named for target in promised)
        is_sure &= name != "distutils" or not all(map(providers.may_bring_more, promised))
    start = failure.start or f"`import {failure.importer}`"
    yield finding(
        "standard-library",
        tree.modules[failure.importer],
        f"Line {failure.line} imports {name}, which the standard library lacks{where or ' here'}, "
        f"so {start} fails there.",
        fix,
        severity="error" if failure.start and promised and is_sure else "warning",
    )


def _sure_failure(
    tree: Tree,
    main: Reach,
    providers: Providers,
    name: str,
    uses: list[tuple[str, Mention]],
    lacking: frozenset[Target],
) -> _Failure | None:
    hopeless = {t for t in lacking & tree.targets.promised if not providers.may_bring_more(t)}
    if not hopeless or providers.is_add_on_to(name):
        return None
    failure = _worst_failure(tree, main, name, uses, lacking)
    return failure if failure and failure.start and failure.targets & hopeless else None


def _is_adapter(module: str, package: str) -> bool:
    """Only those who have pytest import demo.pytest_plugin, and so for demo.trio or demo.Cython."""
    last, package = module.rpartition(".")[2].lower(), package.strip("_").lower()
    return "plugin" in last or package in last or last in package


def _report_sure(tree: Tree, providers: Providers, name: str, failure: _Failure) -> Finding:
    cause = (
        "only an extra requires" if providers.is_in_extra(name) else "Requires-Dist does not name"
    )
    return finding(
        "undeclared-import",
        tree.modules[failure.importer],
        f"Line {failure.line} imports {name}, which {cause}, so {failure.start} fails after a plain "
        f"install{tree.targets.where(failure.targets)}.",
        "Add it to the project's dependencies, or import it only where it is needed.",
    )


def _report_likely(tree: Tree, failures: dict[str, _Failure]) -> Finding:
    ordered = sorted(failures.items(), key=lambda item: not item[1].start)
    listed = some(
        (f"{name} ({item.importer}, line {item.line})" for name, item in ordered), most=10
    )
    first = ordered[0][1]
    return finding(
        "undeclared-import",
        tree.modules[first.importer],
        f"The code imports what the wheel does not require: {listed}. Unless something else brings "
        f"that along, {first.start or f'`import {first.importer}`'} fails.",
        "Add each to the project's dependencies, or to an extra if few users need its module.",
        severity="warning",
    )
