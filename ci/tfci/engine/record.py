"""The run record: the one account of a run, of which every report is a view.

It is stored as `run.json`. Fields may be added, with defaults; a change of meaning needs a new
`SCHEMA_VERSION` and a migration in `load`. Paths of logs are relative to the run's folder.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tfci.base.findings import Finding
from tfci.base.git import Source
from tfci.base.stored import read_versioned
from tfci.runner.choice import EngineRecord

SCHEMA_VERSION = 1

StepStatus = Literal["passed", "cached", "failed", "off", "not run", "interrupted"]
TestStatus = Literal["passed", "flaky", "failed", "timeout", "no cases", "not built", "not run"]
WeakeningKind = Literal[
    "arguments", "setting", "test-setting", "rc-file", "omitted", "retry", "host"
]


@dataclass(kw_only=True)
class Failure:
    cause: str
    fix: str = ""
    excerpt: str = ""
    """The part of the step's output that shows the cause. At most a few kilobytes."""
    reproduce: str = ""
    unbuilt: bool = False
    """Whether the code could not be built, as opposed to a test or a gate failing."""


@dataclass(kw_only=True)
class StepRecord:
    name: str
    status: StepStatus = "not run"
    start: float = 0.0
    """Seconds after the run began."""
    seconds: float = 0.0
    note: str = ""
    commands: list[str] = field(default_factory=list)
    log: str = ""
    findings: list[Finding] = field(default_factory=list)
    failure: Failure | None = None


@dataclass(kw_only=True)
class CaseRecord:
    name: str
    status: Literal["passed", "failed", "skipped"]
    seconds: float = 0.0
    message: str = ""


@dataclass(kw_only=True)
class TargetRecord:
    """One test target, or one run of a test framework."""

    label: str
    status: TestStatus
    step: str = ""
    seconds: float = 0.0
    cached: bool = False
    attempts: int = 1
    cases: list[CaseRecord] = field(default_factory=list)
    log: str = ""
    """The log of a failing attempt, kept for failed and flaky targets. It may be huge."""


@dataclass(kw_only=True)
class LeftOut:
    label: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Weakening:
    """A way in which a run was not the one that its commit describes."""

    kind: WeakeningKind
    detail: str
    narrows: bool = False
    """Whether it may have left tests out. `upload` refuses the artifacts of such a run."""


@dataclass(frozen=True, kw_only=True)
class Tool:
    """A build tool whose version the project chooses."""

    name: str
    version: str
    sha256: str = ""
    """Of its package in the lock, or else of its program. Empty if that lies in the image."""
    source: str = ""


@dataclass(kw_only=True)
class ActionRecord:
    name: str
    seconds: float


@dataclass(kw_only=True)
class BuildStats:
    """Totals over the run's builds, where their tool counts its actions."""

    executed: int = 0
    cache_hits: int = 0
    """Actions that the local action cache, a disk cache or a remote cache answered."""
    remote_hits: int = 0
    """Those of `cache_hits` that a remote cache answered."""
    remote_executed: int = 0
    """Those of `executed` that ran on a remote worker."""
    slowest: list[ActionRecord] = field(default_factory=list)


@dataclass(kw_only=True)
class ArtifactRecord:
    file: str
    """Relative to the output folder."""
    sha256: str
    size: int
    members: dict[str, int] = field(default_factory=dict)
    """The compressed size of each file in a wheel."""


@dataclass(kw_only=True)
class RunRecord:
    schema_version: int = SCHEMA_VERSION
    id: str
    pipeline: str
    command: str = ""
    tfci_version: str = ""
    started: str = ""
    """ISO 8601, in UTC."""
    seconds: float = 0.0
    verdict: Literal["running", "passed", "failed", "interrupted"] = "running"
    """A record that still says "running" after its run has gone belongs to a killed run."""
    exit_code: int | None = None
    source: Source = field(default_factory=Source)
    engine: EngineRecord = field(default_factory=EngineRecord)
    tools: list[Tool] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    steps: list[StepRecord] = field(default_factory=list)
    tests: list[TargetRecord] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    weakenings: list[Weakening] = field(default_factory=list)
    """Those that no other field tells of. Only a run that makes artifacts looks for them."""
    build: BuildStats = field(default_factory=BuildStats)
    artifacts: list[ArtifactRecord] = field(default_factory=list)


def load(path: Path) -> RunRecord:
    return read_versioned(path, RunRecord, what="run record", version=SCHEMA_VERSION)
