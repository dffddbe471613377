"""One verification from start to end."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from tfci.base.errors import UsageError, did_you_mean
from tfci.base.files import remove_tree
from tfci.toolchain import Toolchain
from tfci.verify.check_cpu import check_cpu
from tfci.verify.check_glibc import check_glibc
from tfci.verify.check_import import check_import
from tfci.verify.check_numpy import check_numpy
from tfci.verify.environment import NotInstalledError, install
from tfci.verify.report import CHECKS, Check, VerifyOptions, VerifyReport
from tfci.verify.subject import Subject

_RUN = {"glibc": check_glibc, "cpu": check_cpu, "numpy": check_numpy}


def require_known(checks: Sequence[str]) -> None:
    for name in checks:
        if name not in CHECKS:
            hint = did_you_mean(name, CHECKS, otherwise=f"The checks are {', '.join(CHECKS)}.")
            raise UsageError(f"There is no check named {name!r}.", hint=hint)


def verify(
    subject: Subject,
    options: VerifyOptions,
    toolchain: Toolchain,
    on_check: Callable[[Check], None],
    siblings: Sequence[Subject] = (),
) -> VerifyReport:
    require_known(options.checks)
    checks: list[Check] = []

    def add(check: Check) -> None:
        checks.append(check)
        on_check(check)

    # Python gives the files of modules by their real paths.
    work = Path(tempfile.mkdtemp(prefix="tfci-verify-")).resolve()
    try:
        try:
            environment = install(subject, options, toolchain, work, siblings)
        except NotInstalledError as stop:
            python, first, session = stop.python, stop.check, None
        else:
            python = environment.python
            first, session = check_import(subject, options, toolchain, environment, work)
        add(first)
        for name in (name for name in CHECKS if name in options.checks):
            if session:
                add(_RUN[name](session))
            else:
                add(Check(name=name, status="not run", summary="it needs the import to pass first"))
    finally:
        remove_tree(work)
    return VerifyReport(
        file=subject.path.name, python=python.full_name if python else "", checks=checks
    )
