"""What the "import" check hands on to the checks that repeat it under other conditions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.toolchain import Toolchain
from tfci.verify.causes import Judge
from tfci.verify.environment import Environment
from tfci.verify.report import VerifyOptions
from tfci.verify.subject import Subject
from tfci.verify.targets import Target
from tfci.verify.trial import Trial, run_trial


@dataclass(frozen=True, kw_only=True)
class Session:
    """A wheel that installs and imports on this machine."""

    subject: Subject
    options: VerifyOptions
    toolchain: Toolchain
    environment: Environment
    work: Path
    main: list[str]
    native: list[str]
    """The few further targets that load the rest of the wheel's native code."""
    loaded: list[Target]
    """All that loaded, besides the main modules."""
    glibc: str

    def judge(self, program: Path) -> Judge:
        """`program` is the Python of one of the environments."""
        environment = self.environment
        return Judge(
            subject=self.subject, python=environment.python, site=environment.site(program)
        )

    def repeat(
        self, launcher: Sequence[str | Path], variables: Mapping[str, str] | None = None
    ) -> Trial:
        return run_trial(
            launcher,
            self.work,
            imports=self.main + self.native,
            code=self.options.code,
            variables=variables,
            timeout=self.options.timeout,
        )
