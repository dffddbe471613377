"""The slow gates that a release asks for: old systems, and a second build."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tfci.backends import WheelJob
from tfci.base.errors import CheckError, MachineError
from tfci.engine.graph import Output
from tfci.engine.step import Needs, Reuse, Step, Work
from tfci.engine.store import Blob
from tfci.release.compare import differences
from tfci.verify import Check, VerifyOptions, has_older_python, verify_wheel


def add_verify(job: WheelJob, wheel: Output[Blob], *, after: Output[object]) -> Output[None]:
    gates = job.settings.gates
    options = VerifyOptions(
        python=job.python,
        imports=gates.import_names,
        skip=gates.verify_skip,
        code=gates.import_code,
        pip_args=gates.pip_args,
    )
    does = "on the host, import every module, and try an old Python, glibc, CPU and NumPy"
    return job.lane.add("verify", does, VerifyWheel(wheel, options), after=[after])


@dataclass(frozen=True)
class VerifyWheel(Step[None]):
    reuse = Reuse.NEVER  # The newest NumPy changes from day to day.
    needs = Needs(queue="toolchain")  # It installs old systems.

    wheel: Output[Blob]
    options: VerifyOptions

    def run(self, work: Work) -> None:
        wheel, toolchain = work.take(work[self.wheel]), work.runner.toolchain

        def tell(check: Check) -> None:
            work.log.say(f"{check.name}: {check.status}: {check.summary}")

        checks = verify_wheel(wheel, self.options, toolchain, on_check=tell).checks
        # An abi3 or pure wheel also promises Pythons older than the one that built it.
        if has_older_python(wheel, toolchain, than=self.options.python):
            options = replace(self.options, python="", checks=())
            (oldest,) = verify_wheel(wheel, options, toolchain).checks
            checks.append(replace(oldest, name="oldest Python"))
            tell(checks[-1])
        work.account.note = ", ".join(f"{check.name} {check.status}" for check in checks)
        work.report(dict.fromkeys(finding for check in checks for finding in check.findings))
        for check in checks:
            if check.status in ("failed", "not run"):
                error = CheckError if check.status == "failed" else MachineError
                fix = next((finding.fix for finding in check.findings), "")
                raise error(f"The {check.name} check: {check.status}: {check.summary}.", hint=fix)


def add_comparison(job: WheelJob, first: Output[Blob], second: Output[Blob]) -> Output[None]:
    return job.lane.add("reproducible", "compare the two wheels", CompareWheels(first, second))


@dataclass(frozen=True)
class CompareWheels(Step[None]):
    first: Output[Blob]
    second: Output[Blob]

    def run(self, work: Work) -> None:
        first = work.take(work[self.first], work.scratch / "first")
        second = work.take(work[self.second], work.scratch / "second")
        work.report(differences(first, second))
        work.account.note = "a second build gave the same bytes"
