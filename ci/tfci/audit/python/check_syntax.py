"""The rule `syntax`: a module that the oldest Python of the wheel, or any Python, cannot compile."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from tfci.audit.python import names
from tfci.audit.python.old_syntax import first_too_new
from tfci.audit.python.outline import When
from tfci.audit.python.reach import Reach
from tfci.audit.python.ruff import OLDEST, Complaint
from tfci.audit.python.targets import SUPPORTED, spell
from tfci.audit.python.tree import Tree
from tfci.audit.rules import finding
from tfci.base.findings import Finding, Severity, errors

_MOST_PARSED = 100
# Such a module is picked by the version, perhaps through importlib.
_FOR_ONE_PYTHON = re.compile(r"(py|python|compat|_)_?[23]_?\d{0,2}(?![\da-z])")


def check_syntax(
    tree: Tree, reach: Reach, complaints: Mapping[str, list[Complaint] | None]
) -> list[Finding]:
    findings = list(_from_ruff(tree, reach, complaints))
    if tree.targets.oldest < OLDEST and not errors(findings):
        # One module shows that the claim is stale, and parsing all would take long.
        for module in reach.nearest_first()[:_MOST_PARSED]:
            complaint = first_too_new(tree.text(module), tree.targets.oldest)
            if complaint and reach.start_of(module):
                return [*findings, *_report(tree, reach, module, complaint)]
    return findings


def _from_ruff(
    tree: Tree, reach: Reach, complaints: Mapping[str, list[Complaint] | None]
) -> Iterator[Finding]:
    for module, source in sorted(tree.sources.items()):
        found = complaints.get(source.file.name, [])
        if found is None:
            message = "Its code is nested too deeply to be checked, and Python may refuse it too."
            fix = "Split its longest expression."
            yield finding("syntax", tree.modules[module], message, fix, severity="warning")
            continue
        if source.fault:
            found = [Complaint(1, f"Python cannot decode the file: {source.fault}")]
        found = [
            item
            for item in found
            if not item.is_annotation or tree.outline(module).is_unconditional(item.line)
        ]
        if found:
            worst = max(found, key=lambda item: (item.needs or (4, 0), -item.line))
            yield from _report(tree, reach, module, worst)


def _report(tree: Tree, reach: Reach, module: str, complaint: Complaint) -> Iterator[Finding]:
    start = reach.start_of(module)
    if not start and (
        names.is_sample(module)
        or names.is_vendored(module)
        or _FOR_ONE_PYTHON.search(module.partition(".")[2])
        or reach.strongest_import(module) is When.PERHAPS
    ):
        return
    # A folder with no __init__.py inside a package mostly holds data.
    is_offered = names.is_public(module) and all(map(tree.is_package, _inner_parents(tree, module)))
    is_error = bool(start) or (is_offered and not complaint.is_annotation)
    said = f"Line {complaint.line}: {complaint.text.rstrip('.')}"
    start = start or f"`import {module}`"
    if complaint.needs:
        needs, oldest = spell(complaint.needs), spell(tree.targets.oldest)
        is_error &= tree.targets.names_oldest or complaint.needs > SUPPORTED
        message = (
            f"{said} before Python {needs}, so {start} fails on {oldest}, which the wheel allows."
        )
        fix = f"Set Requires-Python to >={needs}, or write it for Python {oldest}."
        if complaint.is_annotation:
            fix = f"Add `from __future__ import annotations`, or set Requires-Python to >={needs}."
    else:
        message = f"{said}, so {start} fails."
        fix = "Mend it. If it is data, name it with --not-module, or in TFCI_WHL_NOT_MODULES."
    severity: Severity = "error" if is_error else "warning"
    yield finding("syntax", tree.modules[module], message, fix, severity=severity)


def _inner_parents(tree: Tree, module: str) -> list[str]:
    return [parent for parent in names.parents(module) if tree.is_in_package(parent)]
