"""The closing summary on the terminal. Standard library only, as every run ends with it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from tfci.base.findings import Finding
from tfci.base.sizes import format_size
from tfci.base.text import count, format_seconds, one_line, printable
from tfci.engine import facts
from tfci.engine.record import RunRecord, StepRecord, TargetRecord
from tfci.report.critical_path import critical_path

_T = TypeVar("_T")
_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "1;31", "32", "33"
_STYLES = {
    "passed": _GREEN,
    "cached": _GREEN,
    "failed": _RED,
    "off": _YELLOW,
    "not run": _YELLOW,
    "interrupted": _RED,
    "running": _RED,
}
_MOST_ITEMS = 15
_MOST_CASES = 5
_MOST_CRITICAL = 5
_EXCERPT_LINES = 60
_INDENT = " " * 11


def render(record: RunRecord, run_dir: Path, output_dir: Path, *, color: bool) -> str:
    """Return the summary, whose last line is the verdict. It does not end with a newline."""
    page = _Page(run_dir, color=color)
    _steps(page, record.steps)
    page.gap()
    _critical_path(page, record.steps)
    _engine(page, record)
    page.field("Remote", facts.remote_work(record))
    _tests(page, record)
    for artifact in record.artifacts:
        page.field("Artifact", f"{output_dir / artifact.file} ({format_size(artifact.size)})")
    _findings(page, "Warning", facts.warnings(record), _YELLOW)
    for note in record.notes:
        page.field("Note", note)
    report = run_dir / "index.html"
    page.field("Report", str(report if report.exists() else run_dir))

    page.gap()
    for target in page.first(facts.failed_targets(record), "failed test"):
        _failed_target(page, target)
    for step in facts.stopped_steps(record):
        page.gap()
        _failed_step(page, step, record.command)
    page.gap()
    verdict = one_line(facts.verdict_line(record))
    page.lines.append(page.paint(verdict, f"{_BOLD};{_STYLES[record.verdict]}"))
    return "\n".join(page.lines)


class _Page:
    def __init__(self, run_dir: Path, *, color: bool) -> None:
        self.lines: list[str] = []
        self._run_dir = run_dir
        self._color = color

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._color and text.strip() else text

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def field(self, label: str, text: str, style: str = _BOLD) -> None:
        if text:
            first, *rest = printable(text).rstrip("\n").split("\n")
            self.lines.append(self.paint(label.ljust(len(_INDENT)), style) + first)
            self.quote(rest)

    def quote(self, lines: Sequence[str]) -> None:
        # The bar also keeps a quoted line from passing for a command to a CI service.
        self.lines += [f"{_INDENT}{self.paint('|', _DIM)} {line}".rstrip() for line in lines]

    def log(self, log: str) -> None:
        if log:
            self.field("  Log", str(self._run_dir / log))

    def first(self, items: Sequence[_T], noun: str) -> Sequence[_T]:
        if len(items) > _MOST_ITEMS:
            self.field("Note", f"The first {_MOST_ITEMS} of {count(len(items), noun)} follow.")
        return items[:_MOST_ITEMS]


def _steps(page: _Page, steps: Sequence[StepRecord]) -> None:
    if not steps:
        return
    names = [one_line(step.name) for step in steps]
    width = max(len(name) for name in ("Step", *names))
    page.lines.append(page.paint(f"{'Status':<12}{'Step':<{width}}  {'Time':>11}  Note", _DIM))
    for name, step in zip(names, steps, strict=True):
        ran = step.status not in ("off", "not run")
        plain = step.status in ("passed", "cached")
        status = (step.status if plain else step.status.upper()).ljust(12)
        time = format_seconds(step.seconds) if ran else "-"
        row = f"{name:<{width}}  {time:>11}  {one_line(step.note)}".rstrip()
        page.lines.append(page.paint(status, _STYLES[step.status]) + row)


def _critical_path(page: _Page, steps: Sequence[StepRecord]) -> None:
    """Name its longest steps, if so much ran beside it that the table's times mislead."""
    path = critical_path(steps)
    total = sum(step.seconds for step in path)
    beside = sum(step.seconds for step in steps) - total
    if beside < max(1.0, total / 10):
        return
    longest = sorted(path, key=lambda step: step.seconds)[-_MOST_CRITICAL:]
    named = [step for step in path if step in longest and step.seconds >= total / 20]
    parts = [f"{one_line(step.name)} {format_seconds(step.seconds)}" for step in named]
    page.field("Critical", " > ".join(parts))


def _engine(page: _Page, record: RunRecord) -> None:
    if record.engine.name == "none" and not record.engine.failures:
        return
    page.field("Engine", facts.engine(record), _YELLOW if record.engine.failures else _BOLD)
    for name, why in record.engine.failures.items():
        page.field("  Tried", f"{name}: {why}", _YELLOW)


def _tests(page: _Page, record: RunRecord) -> None:
    if record.tests:
        page.field("Tests", f"{facts.target_counts(record)}; {facts.case_counts(record)}")
    if record.left_out:
        page.field("Left out", count(len(record.left_out), "target"))
    for target in page.first(facts.flaky_targets(record), "flaky test"):
        page.field("Flaky", f"{target.label} needed {count(target.attempts, 'attempt')}", _YELLOW)
        page.log(target.log)


def _findings(page: _Page, label: str, findings: Sequence[Finding], style: str) -> None:
    for finding in page.first(findings, label.strip().lower()):
        page.field("Waived" if finding.waived else label, str(finding), style)
        page.field("  Fix", finding.fix)


def _failed_target(page: _Page, target: TargetRecord) -> None:
    page.field(target.status.capitalize(), target.label, _RED)
    cases = facts.failed_cases(target)
    for case in cases[:_MOST_CASES]:
        message = case.message.strip().partition("\n")[0]
        page.field("  Case", one_line(case.name + (f": {message}" if message else ""), limit=200))
    if len(cases) > _MOST_CASES:
        page.field("  Case", f"and {len(cases) - _MOST_CASES:,} more")
    page.log(target.log)


def _failed_step(page: _Page, step: StepRecord, command: str) -> None:
    page.field("Cause", f"{step.name}: {facts.cause(step)}", _RED)
    if step.failure and step.failure.excerpt.strip():
        lines = printable(step.failure.excerpt).strip("\n").split("\n")
        if len(lines) > _EXCERPT_LINES:
            half = _EXCERPT_LINES // 2
            lines[half:-half] = [f"[... {count(len(lines) - 2 * half, 'line')} left out ...]"]
        page.quote(lines)
    found = facts.step_errors(step)
    _findings(page, "Error", found, _RED)
    if step.failure and step.failure.fix not in {finding.fix for finding in found[:_MOST_ITEMS]}:
        page.field("  Fix", step.failure.fix)
    page.log(step.log)
    if step.status == "failed":
        page.field("Reproduce", (step.failure and step.failure.reproduce) or command)
