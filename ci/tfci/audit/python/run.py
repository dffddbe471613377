"""Applies the rules for Python code."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from tfci.audit.python import entry_points, ruff
from tfci.audit.python.check_dependencies import check_dependencies
from tfci.audit.python.check_imports import check_missing_modules
from tfci.audit.python.check_syntax import check_syntax
from tfci.audit.python.names import module_of
from tfci.audit.python.outline import When
from tfci.audit.python.providers import Providers
from tfci.audit.python.reach import Reach, main_packages
from tfci.audit.python.sources import Sources
from tfci.audit.python.targets import NEWEST, check_requires_python, targets_of
from tfci.audit.python.tree import Tree
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding


@dataclass(frozen=True, kw_only=True)
class PythonVerdict:
    findings: list[Finding]
    is_optional: Callable[[str], bool] = lambda member: False
    """Whether the code only ever tries to import this member. It needs the sources to be open."""


def check_python(
    wheel: Wheel, members: Collection[str], sources: Sources, not_modules: Sequence[str]
) -> PythonVerdict:
    points, findings = entry_points.read_entry_points(wheel)
    findings += check_requires_python(wheel)
    targets = targets_of(wheel)
    if not targets:
        return PythonVerdict(findings=findings)
    python = min(max(targets.oldest, ruff.OLDEST), NEWEST)
    # ruff runs while the imports are checked. The context lets a cancelled step end it.
    with ThreadPoolExecutor(1) as pool:
        complaints = pool.submit(copy_context().run, ruff.complaints, sources.folder, python)
        tree = Tree(members, sources, targets, not_modules)
        packages = {name: f"`import {name}`" for name in main_packages(tree, wheel.name)}
        reach = Reach(tree, entry_points.starts(points) | packages)
        main_scripts = [point for point in points if canonicalize_name(point.name) == wheel.name]
        main = Reach(tree, entry_points.starts(main_scripts) | packages)
        providers = Providers(wheel)
        findings += check_missing_modules(tree, reach, providers)
        findings += check_dependencies(tree, reach, main, providers)
        findings += entry_points.check_targets(wheel, points, tree, providers)
        findings += check_syntax(tree, reach, complaints.result())
    return PythonVerdict(
        findings=findings,
        is_optional=lambda member: reach.strongest_import(module_of(member)) is When.PERHAPS,
    )
