"""One verification from start to end."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from tfci.base.errors import UsageError, did_you_mean
from tfci.base.files import remove_tree
from tfci.toolchain import Toolchain
from tfci.verify.check_cpu import check_cpu
from tfci.verify.check_glibc import check_glibc
from tfci.verify.check_import import check_import
from tfci.verify.check_numpy import check_numpy
from tfci.verify.environment import Environment, NotInstalledError, install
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
    checks, version = [], ""
    # Python gives the files of modules by their real paths.
    work = Path(tempfile.mkdtemp(prefix="tfci-verify-")).resolve()
    try:
        pending: Iterable[Check]
        try:
            environment = install(subject, options, toolchain, work, siblings)
        except NotInstalledError as stop:
            version = stop.python.full_name if stop.python else ""
            pending = stopped(stop.check, options)
        else:
            version = environment.python.full_name
            pending = _checks(subject, options, toolchain, environment, work)
        for check in pending:
            checks.append(check)
            on_check(check)
    finally:
        remove_tree(work)
    return VerifyReport(file=subject.path.name, python=version, checks=checks)


def stopped(first: Check, options: VerifyOptions) -> list[Check]:
    """Return the checks of a wheel that did not get past its import."""
    summary = "it needs the import to pass first"
    return [
        first,
        *(Check(name=name, status="not run", summary=summary) for name in _asked(options)),
    ]


def _checks(
    subject: Subject,
    options: VerifyOptions,
    toolchain: Toolchain,
    environment: Environment,
    work: Path,
) -> Iterator[Check]:
    first, session = check_import(subject, options, toolchain, environment, work)
    if not session:
        yield from stopped(first, options)
        return
    yield first
    for name in _asked(options):
        yield _RUN[name](session)


def _asked(options: VerifyOptions) -> list[str]:
    return [name for name in CHECKS if name in options.checks]
