"""GitHub Actions: log groups, annotations and the step summary. Standard library only."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tfci.base.sizes import format_size
from tfci.base.text import count, format_seconds, one_line, printable, shorten
from tfci.engine import facts
from tfci.engine.record import RunRecord

_DATA = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})
_MARKDOWN = str.maketrans({mark: f"\\{mark}" for mark in string.punctuation})
_ICONS = {"passed": "✅", "cached": "✅", "off": "⚪", "not run": "⚪"}
# GitHub shows ten annotations of each level for a step, and drops a summary of over 1 MiB.
_MOST_ANNOTATIONS = 10
_MOST_BYTES = 900 << 10
_MOST_ROWS = 50
_LONGEST_TEXT = 4000


def group(title: str) -> str:
    return f"::group::{one_line(title).translate(_DATA)}"


def end_group() -> str:
    return "::endgroup::"


def annotations(record: RunRecord) -> list[str]:
    """Return workflow commands, one a line, for what failed and what deserves a look."""
    lines = []
    for level, found in (("error", list(_errors(record))), ("warning", list(_warnings(record)))):
        if len(found) > _MOST_ANNOTATIONS:
            more = count(len(found) - _MOST_ANNOTATIONS + 1, f"more {level}")
            found[_MOST_ANNOTATIONS - 1 :] = [("tfci", f"See the run's report for {more}.")]
        for title, message in found:
            data = printable(shorten(message.strip(), _LONGEST_TEXT)).translate(_DATA)
            lines.append(f"::{level} title={one_line(title).translate(_PROPERTY)}::{data}")
    return lines


def write_step_summary(record: RunRecord, path: Path) -> None:
    """Append Markdown to `path`, the file that `GITHUB_STEP_SUMMARY` names."""
    room = _MOST_BYTES
    with path.open("ab") as stream:
        for block in _blocks(record):
            data = f"\n{block}\n".encode()
            room -= len(data)
            if room < 0:
                stream.write(b"\nThe run's report has the rest.\n")
                break
            stream.write(data)


def _errors(record: RunRecord) -> Iterator[tuple[str, str]]:
    stopped = facts.stopped_steps(record)
    if record.verdict != "passed" and not stopped:
        yield "tfci", "\n".join([facts.verdict_line(record), *record.notes])
    for step in stopped:
        yield step.name, f"{facts.cause(step)}\n{step.failure.fix if step.failure else ''}"
        for finding in facts.step_errors(step):
            yield step.name, f"{finding}\n{finding.fix}"
    for target in facts.failed_targets(record):
        cases = [f"{case.name}: {case.message}" for case in facts.failed_cases(target)[:5]]
        yield target.label, "\n".join(cases) or facts.TARGET_FAULTS[target.status]


def _warnings(record: RunRecord) -> Iterator[tuple[str, str]]:
    if record.engine.fell_back:
        reasons = [f"{name}: {why}" for name, why in record.engine.failures.items()]
        yield "No container", "\n".join([f"This ran on {facts.engine(record)}.", *reasons])
    for target in facts.flaky_targets(record):
        yield target.label, f"Flaky: it needed {count(target.attempts, 'attempt')}."
    for finding in facts.warnings(record):
        yield "Waived" if finding.waived else "Warning", f"{finding}\n{finding.fix}"


def _blocks(record: RunRecord) -> Iterator[str]:
    yield f"### {_ICONS.get(record.verdict, '❌')} {_inline(facts.verdict_line(record))}"
    yield _inline(f"Engine: {facts.engine(record)}.")
    if record.tests:
        yield _inline(f"Tests: {facts.target_counts(record)}; {facts.case_counts(record)}.")
    if remote := facts.remote_work(record):
        yield _inline(f"Remote: {remote}.")
    yield from _table(
        ("Step", "Status", "Time", "Note"),
        [
            (
                step.name,
                f"{_ICONS.get(step.status, '❌')} {step.status}",
                "" if step.status in ("off", "not run") else format_seconds(step.seconds),
                step.note,
            )
            for step in record.steps
        ],
    )
    yield from _table(("Failure", "Cause"), list(_errors(record)))
    for step in facts.stopped_steps(record):
        if step.failure and step.failure.excerpt:
            yield _code(step.failure.excerpt)
        if step.failure and step.failure.reproduce:
            yield f"Reproduce:\n\n{_code(step.failure.reproduce)}"
    notes = [("Note", note) for note in record.notes]
    yield from _table(("Notice", "Detail"), [*_warnings(record), *notes])
    yield from _table(
        ("Artifact", "Size", "SHA-256"),
        [(item.file, format_size(item.size), item.sha256) for item in record.artifacts],
    )


def _inline(text: str) -> str:
    return one_line(text).strip().translate(_MARKDOWN)


def _code(text: str) -> str:
    text = printable(shorten(text, _LONGEST_TEXT)).strip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    if rows:
        body = [line(map(_inline, row)) for row in rows[:_MOST_ROWS]]
        yield "\n".join([line(head), line("---" for _ in head), *body])
    if len(rows) > _MOST_ROWS:
        yield f"The run's report has {len(rows) - _MOST_ROWS:,} more."
