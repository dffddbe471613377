"""The terminal and JSON views of an audit."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from tfci.audit.report import WheelReport
from tfci.audit.size import Change, signed
from tfci.base.findings import Finding, errors
from tfci.base.sizes import format_size
from tfci.base.text import count, one_line

SCHEMA_VERSION = 1
_SHOWN = {"error": 20, "warning": 3}
_CHANGES_SHOWN = 10


def as_json(report: WheelReport, changes: list[Change] | None) -> dict[str, object]:
    value: dict[str, object] = asdict(report)
    if changes is not None:
        value["baseline_changes"] = [{**asdict(item), "growth": item.growth} for item in changes]
    return value


def as_text(report: WheelReport, changes: list[Change] | None, *, full: bool) -> Iterator[str]:
    source = "is tagged" if report.not_applied else "earns"
    yield one_line(f"{report.file}: {format_size(report.size)}, {source} {report.platform_tag}")
    yield from finding_lines(report.findings, full=full)
    for code in report.cuda:
        yield f"  CUDA in {code.path}: SASS {_list(code.sass)}; PTX {_list(code.ptx)}"
        yield f"    runs on {_list(code.native)}; through PTX on {_list(code.compiled_at_load)}"
    if changes is not None:
        yield from _change_lines(changes, full=full)
    if report.not_applied:
        yield f"  These rules are for other platforms and did not apply: {_list(report.not_applied)}."
    yield from (f"  note: {note}" for note in report.notes)
    yield _verdict(report.findings)


def sdist_as_json(path: Path, findings: list[Finding]) -> dict[str, object]:
    listed = [asdict(item) for item in findings]
    return {"file": path.name, "size": path.stat().st_size, "findings": listed}


def sdist_as_text(path: Path, findings: list[Finding], *, full: bool) -> Iterator[str]:
    yield one_line(f"{path.name}: {format_size(path.stat().st_size)}, an sdist")
    yield from finding_lines(findings, full=full)
    yield _verdict(findings)


def _verdict(findings: list[Finding]) -> str:
    failed = len(errors(findings))
    warnings = count(len(findings) - failed, "warning")
    return f"  {'FAILED' if failed else 'passed'}: {count(failed, 'error')}, {warnings}"


def finding_lines(findings: list[Finding], *, full: bool) -> Iterator[str]:
    for (severity, waived, rule), group in itertools.groupby(
        findings, key=lambda item: (item.severity, item.waived, item.rule)
    ):
        items = list(group)
        shown = items if full else items[: _SHOWN[severity]]
        for item, following in itertools.zip_longest(shown, shown[1:]):
            yield f"  {'waived' if waived else severity} {item}"
            if item.fix and (not following or following.fix != item.fix):
                yield f"    fix: {item.fix}"
        if len(items) > len(shown):
            yield f"    and {len(items) - len(shown)} more of [{rule}]; --all shows them"


def _change_lines(changes: list[Change], *, full: bool) -> Iterator[str]:
    total = signed(sum(change.growth for change in changes))
    yield f"  Against the baseline, compressed: {total} in {count(len(changes), 'file')}"
    largest = sorted(changes, key=lambda change: -abs(change.growth))
    yield from (f"    {change}" for change in (largest if full else largest[:_CHANGES_SHOWN]))


def _list(items: Sequence[str]) -> str:
    return ", ".join(items) or "none"
