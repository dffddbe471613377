"""Uses the wait for the build to prepare what later steps need. No result depends on it."""

from __future__ import annotations

import contextlib
import importlib
import threading
from collections.abc import Iterator

from tfci.engine.shared import Shared

_FOR_THE_REPORT = ("tfci.report.html",)
_FOR_THE_GATES = ("tfci.audit.run", "tfci.audit.judge", "importlib.metadata")
# A build with nothing to do has ended by then, and the gates after it will be reused too.
_LONGEST_IDLE_BUILD_SECONDS = 0.5


@contextlib.contextmanager
def warming_up(shared: Shared, *, has_gates: bool) -> Iterator[None]:
    """Enter this once the set-up has passed."""
    has_ended = threading.Event()
    passed_before = _passed(shared)

    def warm_up() -> None:
        _import(_FOR_THE_REPORT)
        if has_ended.wait(_LONGEST_IDLE_BUILD_SECONDS) or _passed(shared) > passed_before:
            return
        if has_gates and shared.runner and shared.runner.cpus > 1:
            with contextlib.suppress(OSError):
                shared.runner.prepare_second_command()
            _import(_FOR_THE_GATES)

    thread = threading.Thread(target=warm_up, daemon=True)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()


def _passed(shared: Shared) -> int:
    return sum(step.status in ("passed", "cached") for step in shared.record.steps)


def _import(modules: tuple[str, ...]) -> None:
    for name in modules:
        with contextlib.suppress(ImportError):  # Whatever needs the module will report that.
            importlib.import_module(name)
