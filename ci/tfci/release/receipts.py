"""The receipt that lies beside each artifact and says what it passed. `upload` goes by these."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from tfci.base.files import write_json
from tfci.base.git import Source
from tfci.base.stored import read_versioned
from tfci.engine.record import Tool, Weakening
from tfci.runner.choice import EngineRecord

SCHEMA_VERSION = 1
SUFFIX = ".receipt.json"

GateStatus = Literal["passed", "off", "waived", "not run", "none"]
"""A gate is "none" if it had nothing to judge, as in a project with no tests."""


@dataclass(frozen=True, kw_only=True)
class Requirement:
    name: str
    version: str
    sha256: str


@dataclass(kw_only=True)
class Receipt:
    schema_version: int = SCHEMA_VERSION
    file: str
    sha256: str
    size: int
    version: str = ""
    source: Source = field(default_factory=Source)
    engine: EngineRecord = field(default_factory=EngineRecord)
    tools: list[Tool] = field(default_factory=list)
    """The Bazel that ran, if one did."""
    gates: dict[str, GateStatus] = field(default_factory=dict)
    waived_rules: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What the gates remarked on, such as a check that could only run in part."""
    weakenings: list[Weakening] = field(default_factory=list)
    """All that weakened the run, besides the gates that were off or waived."""
    built_elsewhere: bool = False
    """True for `wheel --from`: `source` then describes the tests, not the wheel."""
    build_requirements: list[Requirement] = field(default_factory=list)
    """The Python packages that the project's own backend was run with."""
    sdist_sha256: str = ""
    """The source archive that a wheel was built from, if it was."""
    linked: list[str] | None = None
    """The hashes of those, and of the locked packages, whose code is in the artifact."""
    run: str = ""
    tfci_version: str = ""
    lock_sha256: str = ""
    toolchain_groups: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)

    @property
    def is_sdist(self) -> bool:
        """The archive of a C library has the same suffix, but its name ends in a platform."""
        return self.file.endswith(f"-{self.version}.tar.gz")


def path_for(artifact: Path) -> Path:
    return artifact.with_name(artifact.name + SUFFIX)


def save(receipt: Receipt, folder: Path) -> None:
    write_json(path_for(folder / receipt.file), asdict(receipt))


def load(path: Path) -> Receipt:
    return read_versioned(path, Receipt, what="receipt", version=SCHEMA_VERSION)
