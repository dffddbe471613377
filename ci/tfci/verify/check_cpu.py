"""Runs the wheel on an emulated Nehalem: SSE4.2, and no AVX. No audit can see such instructions."""

from __future__ import annotations

import os
import shutil
import signal

from tfci.base.text import one_line
from tfci.verify.report import Check, problem
from tfci.verify.session import Session

_EMULATORS = ("qemu-x86_64-static", "qemu-x86_64")
_CPU = "Nehalem"


def check_cpu(session: Session) -> Check:
    if session.subject.is_pure:
        return Check(name="cpu", status="not applicable", summary="the wheel is pure Python")
    path = session.toolchain.environ.get("PATH", "")
    qemu = next(filter(None, (shutil.which(name, path=path) for name in _EMULATORS)), None)
    if not qemu:
        summary = f"{_EMULATORS[0]} is not on PATH; install the package qemu-user-static"
        return Check(name="cpu", status="not run", summary=summary)
    trial = session.repeat([os.path.abspath(qemu), "-cpu", _CPU, session.python])
    if not trial.started:
        summary = f"{qemu} cannot run Python: {one_line(trial.failure)}"
        return Check(name="cpu", status="not run", summary=summary)
    if not trial.failure:
        return Check(name="cpu", status="passed", summary=f"ran on an emulated {_CPU}, with no AVX")
    fix = "It works on this machine's CPU, so look for code that assumes newer instructions."
    if trial.status == -signal.SIGILL:
        fix = "Build without -march=native or -mavx2, and choose such code at run time."
    return Check(
        name="cpu",
        status="failed",
        summary=f"it does not run on a {_CPU}",
        findings=[problem("old-cpu", f"On a CPU with no AVX, {trial.failure}", fix)],
    )
