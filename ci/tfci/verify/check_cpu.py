"""Runs the wheel on an emulated Nehalem: SSE4.2, and no AVX. No audit can see such instructions."""

from __future__ import annotations

import signal

from tfci.base.text import one_line
from tfci.verify.qemu import FIX, NOT_FOUND, find_qemu
from tfci.verify.report import Check, problem
from tfci.verify.session import Session

_CPU = "Nehalem"


def check_cpu(session: Session) -> Check:
    if session.subject.is_pure:
        return Check(name="cpu", status="not applicable", summary="the wheel is pure Python")
    qemu = find_qemu(session.toolchain.environ)
    if not qemu:
        return Check(name="cpu", status="not run", summary=f"{NOT_FOUND}; {FIX}")
    trial = session.repeat([qemu, "-cpu", _CPU, session.environment.program])
    if not trial.started:
        summary = f"{qemu} cannot run Python: {one_line(trial.failure)}"
        return Check(name="cpu", status="not run", summary=summary)
    if not trial.failure:
        return Check(name="cpu", status="passed", summary=f"ran on an emulated {_CPU}, with no AVX")
    fix = "It works on this machine's CPU, so look for code that assumes newer instructions."
    if trial.status == -signal.SIGILL:
        fix = "Build without -march=native or -mavx2, and choose such code at run time."
    path = session.subject.file_of(trial.step)
    return Check(
        name="cpu",
        status="failed",
        summary=f"it does not run on a {_CPU}",
        findings=[problem("old-cpu", f"On a CPU with no AVX, {trial.failure}", fix, path=path)],
    )
