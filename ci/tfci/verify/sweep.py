"""Loads many targets in few processes, so that no target spoils the result of another.

All share one process for as long as it lives. What fails there may be the victim of an earlier
import, so it is blamed only once it has failed as the first target of a new process.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base.errors import MachineError
from tfci.verify.causes import Excuse, Fault, Judge
from tfci.verify.targets import Role, Target
from tfci.verify.trial import Failure, Trial, run_trial

_PATIENCE = 60
"""Seconds for a module other than the main ones. One that takes longer is probably a server."""
_CERTAIN = (
    Excuse.EXTRA,
    Excuse.OPTIONAL,
    Excuse.ELSEWHERE,
    Excuse.LIBRARY,
    Excuse.NO_MODULE,
    Fault.SYNTAX,
)
"""No earlier import brings these about."""


@dataclass(kw_only=True)
class Setback:
    """One cause, and all the targets that it keeps from loading."""

    failure: Failure
    verdict: Fault | Excuse
    targets: list[Target] = field(default_factory=list)


@dataclass(kw_only=True)
class Sweep:
    judge: Judge
    loaded: list[Target] = field(default_factory=list)
    setbacks: dict[Hashable, Setback] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    _failed: dict[str, Setback] = field(default_factory=dict)

    def run(self, targets: Sequence[Target], python: Path, work: Path, *, timeout: float) -> None:
        """A package must come before its modules. Each round settles at least its first target."""
        pending = [target for target in targets if not self._inherits(target)]
        while pending:
            trial = run_trial(
                [python],
                work,
                further=list(dict.fromkeys(target.name for target in pending)),
                scripts=[target.name for target in pending if target.role is Role.SCRIPT],
                skip_exit=True,  # No program ends with every module loaded at once.
                timeout=min(timeout, _PATIENCE),
            )
            if pending[0].name not in trial.outcomes:
                raise MachineError(f"The locked Python does not run here: {trial.failure}")
            self.trials.append(trial)
            first = pending[0].name
            pending = [
                target
                for target in pending
                if not self._settle(target, trial, is_alone=target.name == first)
            ]

    def blame(self, target: Target, failure: Failure) -> None:
        verdict = self.judge.verdict(target, failure)
        key = _cause(target, failure, verdict)
        setback = self.setbacks.setdefault(key, Setback(failure=failure, verdict=verdict))
        setback.targets.append(target)
        self._failed[target.name] = setback

    def _settle(self, target: Target, trial: Trial, *, is_alone: bool) -> bool:
        """Record what became of the target, unless it needs another try."""
        if target.name not in trial.outcomes:
            return self._inherits(target)
        failure = trial.outcomes[target.name]
        if failure is None:
            self.loaded.append(target)
            return True
        verdict = self.judge.verdict(target, failure)
        is_known = _cause(target, failure, verdict) in self.setbacks
        # A second wait would be long, and a hang is held against no module but the main ones.
        is_hang = trial.status is None and trial.step == target.name
        if is_alone or is_known or is_hang or verdict in _CERTAIN:
            self.blame(target, failure)
            return True
        return False

    def _inherits(self, target: Target) -> bool:
        """If a package above the target has failed, record that the target fails with it."""
        parts = target.module.split(".")
        above = (".".join(parts[:n]) for n in range(1, len(parts) + 1))
        package = next((self._failed[name] for name in above if name in self._failed), None)
        if not package:
            return False
        if target.label and isinstance(package.verdict, Excuse):
            self.blame(target, package.failure)  # More is asked of a command than of a module.
        else:
            package.targets.append(target)
        return True


def _cause(target: Target, failure: Failure, verdict: Fault | Excuse) -> Hashable:
    """Targets that fail in the same words at the same place have one cause."""
    place = (failure.file, failure.line, failure.about) if failure.kinds else target.name
    return verdict, failure.message, place
