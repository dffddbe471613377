"""One verification from start to end."""

from __future__ import annotations

import platform
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from tfci.base.errors import UsageError, did_you_mean
from tfci.base.files import remove_tree
from tfci.toolchain import Toolchain
from tfci.verify.check_cpu import check_cpu
from tfci.verify.check_glibc import check_glibc
from tfci.verify.check_numpy import check_numpy
from tfci.verify.report import CHECKS, Check, VerifyOptions, VerifyReport
from tfci.verify.session import check_import
from tfci.verify.subject import Subject, read_subject

_RUN = {"glibc": check_glibc, "cpu": check_cpu, "numpy": check_numpy}


def verify(
    path: Path, options: VerifyOptions, toolchain: Toolchain, on_check: Callable[[Check], None]
) -> VerifyReport:
    for name in options.checks:
        if name not in CHECKS:
            hint = did_you_mean(name, CHECKS, otherwise=f"The checks are {', '.join(CHECKS)}.")
            raise UsageError(f"There is no check named {name!r}.", hint=hint)
    subject = read_subject(path)
    version = subject.python(toolchain.lock, options.python)
    checks = []
    work = Path(tempfile.mkdtemp(prefix="tfci-verify-"))
    try:
        for check in _checks(subject, options, toolchain, work, version):
            checks.append(check)
            on_check(check)
    finally:
        remove_tree(work)
    return VerifyReport(file=path.name, python=version, checks=checks)


def _checks(
    subject: Subject, options: VerifyOptions, toolchain: Toolchain, work: Path, version: str
) -> Iterator[Check]:
    session = None
    if obstacle := _obstacle(subject, version):
        yield Check(name="import", status="not run", summary=obstacle)
    else:
        first, session = check_import(subject, options, toolchain, work, version=version)
        yield first
    for name in (name for name in CHECKS if name in options.checks):
        if session:
            yield _RUN[name](session)
        else:
            yield Check(name=name, status="not run", summary="it needs the import to pass first")


def _obstacle(subject: Subject, version: str) -> str:
    libc, libc_version = platform.libc_ver()
    if (platform.system(), platform.machine(), libc) != ("Linux", "x86_64", "glibc"):
        return "this machine is not x86-64 Linux with glibc"
    if not subject.is_pure and not subject.platforms:
        return f"a wheel for {subject.wheel.platforms[0]} cannot run on x86-64 Linux with glibc"
    if subject.promise and subject.promise.version > tuple(map(int, libc_version.split(".")[:2])):
        return f"{subject.promise} needs a newer glibc than this machine's {libc_version}"
    return "" if version else "the toolchain lock has no Python that the wheel accepts"
