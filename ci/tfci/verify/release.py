"""Verifies several wheels as one release: each may depend on the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tfci.toolchain import Toolchain
from tfci.verify import pythons
from tfci.verify.report import Check, VerifyOptions, VerifyReport
from tfci.verify.run import require_known, stopped, verify
from tfci.verify.subject import read_subject


def verify_each(
    paths: Sequence[Path],
    options: VerifyOptions,
    toolchain: Toolchain,
    on_check: Callable[[Check], None],
) -> Iterator[VerifyReport]:
    # Bad input is refused before any of the long work.
    require_known(options.checks)
    subjects = [read_subject(path) for path in paths]
    wanted = pythons.named(toolchain.lock, options.python) if options.python else None
    for subject in subjects:
        if wanted and not pythons.accepts(subject.wheel, wanted):
            summary = f"it is not for Python {wanted}, which was asked for"
            checks = stopped(Check(name="import", status="not run", summary=summary), options)
            for check in checks:
                on_check(check)
            yield VerifyReport(file=subject.path.name, python="", checks=checks)
        else:
            siblings = [other for other in subjects if other.wheel.name != subject.wheel.name]
            yield verify(subject, options, toolchain, on_check, siblings)
