"""Uses the wait for the build to prepare what later steps need. No result depends on it."""

from __future__ import annotations

import contextlib
import importlib
import threading
from collections.abc import Iterator

from tfci.engine import keys
from tfci.engine.plan import Plan
from tfci.engine.scheduler import Scheduler
from tfci.runner.runner import Runner

_FOR_THE_REPORT = ("tfci.report.html",)
_FOR_THE_GATES = ("tfci.audit.run", "tfci.audit.judge", "importlib.metadata")
# A build with nothing to do has ended by then, and the gates after it will be reused too.
_LONGEST_IDLE_BUILD_SECONDS = 0.5


@contextlib.contextmanager
def warming_up(
    plan: Plan, scheduler: Scheduler, runner: Runner, *, has_html: bool
) -> Iterator[None]:
    """Enter this once the set-up has passed."""
    has_ended = threading.Event()

    def warm_up() -> None:
        with contextlib.suppress(OSError):
            keys.tfci_itself()
        if has_html:
            _import(_FOR_THE_REPORT)
        if not plan.makes_artifacts or runner.cpus == 1:
            return
        while scheduler.longest_build_seconds < _LONGEST_IDLE_BUILD_SECONDS:
            if has_ended.wait(0.05):
                return
        with contextlib.suppress(OSError):
            runner.prepare_second_command()
        _import(_FOR_THE_GATES)

    thread = threading.Thread(target=warm_up, daemon=True)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()


def _import(modules: tuple[str, ...]) -> None:
    for name in modules:
        with contextlib.suppress(ImportError):  # Whatever needs the module will report that.
            importlib.import_module(name)
