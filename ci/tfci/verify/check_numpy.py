"""Runs the wheel with the oldest and the newest NumPy that it allows and that have wheels."""

from __future__ import annotations

import bisect
import functools
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from tfci.verify.findings import faults
from tfci.verify.installer import UnresolvedError, version_among
from tfci.verify.report import Check, Status, problem
from tfci.verify.session import Session
from tfci.verify.sweep import Sweep


def check_numpy(session: Session) -> Check:
    ranges = [
        r.specifier
        for r in session.environment.requirements
        if canonicalize_name(r.name) == "numpy"
    ]
    if not ranges:
        return Check(name="numpy", status="not applicable", summary="it does not depend on NumPy")
    installer = session.environment.installer
    allowed = [v for v in installer.releases("numpy") if all(v in r for r in ranges)]
    # The "import" check has just passed with this version, which is the one that pip prefers.
    usual = version_among(session.environment.wheels, "numpy")
    if not usual:
        return Check(name="numpy", status="not run", summary="pip did not fetch NumPy")

    @functools.cache
    def resolve(pin: str) -> list[Path]:
        try:
            return installer.resolve(pin)
        except UnresolvedError:
            return []

    def extreme(candidates: list[Version], bound: str) -> list[Path]:
        """Return the wheels with the first candidate that the other dependencies permit too."""
        if not candidates:
            return []
        if wheels := resolve(f"numpy{bound}{candidates[0]}"):
            return wheels
        index = bisect.bisect_left(
            candidates, True, key=lambda v: bool(resolve(f"numpy{bound}{v}"))
        )
        return resolve(f"numpy{bound}{candidates[index]}") if index < len(candidates) else []

    findings, tried = [], {}
    for end, wheels in (
        ("oldest", extreme([v for v in allowed if v < usual], "<=")),
        ("newest", extreme([v for v in reversed(allowed) if v > usual], ">=")),
    ):
        tried[end] = version_among(wheels, "numpy") or usual
        for path, failure in _failures(session, installer.install(wheels)) if wheels else []:
            message = f"With NumPy {tried[end]}, the {end} that it allows, {failure}"
            fix = "Narrow the range in Requires-Dist, or build against NumPy 2, which serves both."
            findings.append(problem(f"{end}-numpy", message, fix, path=path))
    versions = " and ".join(dict.fromkeys(map(str, tried.values())))
    summary = f"{'tried' if findings else 'ran with'} NumPy {versions}"
    if allowed and (allowed[0] < tried["oldest"] or tried["newest"] < allowed[-1]):
        summary += f"; its other dependencies rule out the rest of {allowed[0]} to {allowed[-1]}"
    status: Status = "failed" if findings else "passed"
    return Check(name="numpy", status=status, summary=summary, findings=findings)


def _failures(session: Session, program: Path) -> list[tuple[str, str]]:
    """Load again all that loaded before. Return the file and the words for each failure."""
    trial = session.repeat([program])
    if trial.failure:
        return [(session.subject.file_of(trial.step), trial.failure)]
    judge = session.judge(program)
    sweep = Sweep(judge=judge)
    sweep.run(session.loaded, program, session.work, timeout=session.options.timeout)
    return [(item.path, item.message) for item in faults(sweep.setbacks.values(), judge, lead="")]
