"""`--failed`: remembers each test of a suite from when it fails until its failed cases have passed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tfci.backends.bazel.suite import Suite
from tfci.base.files import fingerprint, write_json
from tfci.base.stored import read_versioned
from tfci.engine.record import TargetRecord

_MAY_NARROW = re.compile(r"--test_(filter|arg|env)=")


@dataclass
class _Failure:
    cases: list[str] = field(default_factory=list)
    """Those that failed. With none, the fault is the whole target's, as when it was not built."""
    options: list[str] = field(default_factory=list)
    """The hash of each option with which it ran that may have left cases out."""


@dataclass
class _Stored:
    schema_version: int = 1
    labels: list[str] = field(default_factory=list)
    details: dict[str, _Failure] = field(default_factory=dict)


@dataclass(frozen=True)
class Failures:
    path: Path

    @classmethod
    def of(cls, suite: Suite, work_folder: Path) -> Failures:
        key = fingerprint(suite.verb, suite.config, suite.client.python)
        return cls(work_folder / "steps" / f"failures-{key}.json")

    def load(self) -> list[str]:
        return self._read().labels

    def _read(self) -> _Stored:
        if not self.path.exists():
            return _Stored()
        return read_versioned(self.path, _Stored, what="list of failures", version=1)

    def update(
        self,
        selected: Iterable[str],
        records: Iterable[TargetRecord],
        *,
        failed: Collection[str],
        options: Sequence[str],
    ) -> None:
        """`options` are those of the run, as Bazel expanded them."""
        stored = self._read()
        narrowing = {fingerprint(word) for word in options if _MAY_NARROW.match(word)}
        # An entry of 0.1.0 has no details, and its next pass clears it.
        unknown = _Failure(options=sorted(narrowing))
        known = {label: stored.details.get(label, unknown) for label in stored.labels}
        by_label = {record.label: record for record in records}
        for label in selected:
            record = by_label.get(label)
            left = _still_open(known.pop(label), record, narrowing) if label in known else None
            if label in failed:
                left = _joined(left, _Failure(_failed_cases(record), sorted(narrowing)))
            if left:
                known[label] = left
        write_json(self.path, asdict(_Stored(labels=sorted(known), details=known)))


def _failed_cases(record: TargetRecord | None) -> list[str]:
    if record is None or record.status != "failed":
        return []
    return [case.name for case in record.cases if case.status == "failed"]


def _still_open(
    failure: _Failure, record: TargetRecord | None, narrowing: set[str]
) -> _Failure | None:
    """A case that is gone from a run which was no narrower has been renamed or deleted."""
    is_narrower = not narrowing.issubset(failure.options)
    if not failure.cases:
        return failure if is_narrower else None
    if record is None:  # It did not run, or it is for another platform now.
        return None
    statuses = {case.name: case.status for case in record.cases}
    absent = "failed" if is_narrower or record.status not in ("passed", "flaky") else "passed"
    cases = [name for name in failure.cases if statuses.get(name, absent) != "passed"]
    return _Failure(cases, failure.options) if cases else None


def _joined(earlier: _Failure | None, latest: _Failure) -> _Failure:
    if earlier is None:
        return latest
    options = sorted(set(earlier.options) & set(latest.options))
    if not (earlier.cases and latest.cases):
        return _Failure([], options)
    return _Failure(sorted({*earlier.cases, *latest.cases}), options)
