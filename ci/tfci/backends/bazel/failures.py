"""`--failed`: remembers each test of a suite from when it fails until it has passed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tfci.backends.bazel.suite import Suite
from tfci.base.files import fingerprint, write_json
from tfci.base.stored import read_versioned


@dataclass
class _Stored:
    schema_version: int = 1
    labels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Failures:
    path: Path

    @classmethod
    def of(cls, suite: Suite, work_folder: Path) -> Failures:
        key = fingerprint(suite.verb, suite.config, suite.client.python)
        return cls(work_folder / "steps" / f"failures-{key}.json")

    def load(self) -> list[str]:
        if not self.path.exists():
            return []
        return read_versioned(self.path, _Stored, what="list of failures", version=1).labels

    def update(self, *, passed: Iterable[str] = (), failed: Iterable[str] = ()) -> None:
        labels = (set(self.load()) - set(passed)) | set(failed)
        write_json(self.path, asdict(_Stored(labels=sorted(labels))))
