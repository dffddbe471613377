"""Writes down what happens in the tests' processes, as lines of JSON that `watch.py` reads.

Each line is written at once, so that a crash leaves an account of how far the tests got.
"""

from __future__ import annotations

import functools
import os
import sys
import time

from . import imports

FOLDER = os.path.join(imports.HOME, "notes")

_WITHIN_TESTS = "_TFCI_WITHIN_TESTS"
_LONGEST_MESSAGE = 4000
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT
_running: list[Session] = []
_noted: set[tuple[str, str]] = set()
# Tests may replace these with fakes.
_open, _write, _close, _now, _pid = os.open, os.write, os.close, time.time_ns, os.getpid


class Notes:
    def __init__(self, kind: str) -> None:
        import json

        self._dumps = json.dumps
        self._path = os.path.join(FOLDER, f"{_now():020}-{_pid()}.{kind}")

    def add(self, **facts: object) -> None:
        # The file is not kept open, as a test may close or count the process's descriptors.
        descriptor = _open(self._path, _APPEND, 0o666)
        try:
            _write(descriptor, f"{self._dumps(facts)}\n".encode())
        finally:
            _close(descriptor)


class Session(Notes):
    """One run of a test framework."""

    def __init__(self, framework: str) -> None:
        super().__init__("session")
        self._process = _pid()
        self.add(event="start", framework=framework)
        keep_stacks()
        _running.append(self)
        os.environ[_WITHIN_TESTS] = "1"

    def case(self, name: str, status: str, seconds: float = 0.0, message: str = "") -> None:
        message = message[:_LONGEST_MESSAGE]
        self.add(event="case", name=name, status=status, seconds=seconds, message=message)

    def end(self) -> None:
        if _pid() == self._process:  # And not a child that a test has forked.
            _running.remove(self)
            os.environ.pop(_WITHIN_TESTS, None)
            note_imports()
            self.add(event="end")


@functools.cache
def keep_stacks() -> None:
    """Have the stack of each thread written down when a time limit ends this process."""
    import faulthandler
    import signal

    descriptor = _open(os.path.join(FOLDER, f"{_pid()}.stacks"), _APPEND, 0o666)
    for stop in (signal.SIGINT, signal.SIGTERM):
        faulthandler.register(stop, descriptor, chain=True)
    # A pool ends its workers so.
    os.register_at_fork(after_in_child=lambda: faulthandler.unregister(signal.SIGTERM))


def is_within_tests() -> bool:
    """A framework that a test starts may be meant to fail, and an xdist worker reports upwards."""
    return bool(_running) or _WITHIN_TESTS in os.environ


def note_imports() -> None:
    """Note whether the wheel was used, and every module that came from outside the venv."""
    used, outside = False, {}
    for name, module in list(sys.modules.items()):
        try:
            # Any plainer way to ask would set off a lazy module.
            file = object.__getattribute__(module, "__dict__").get("__file__")
        except AttributeError:
            continue
        if not isinstance(file, str) or not os.path.isabs(file) or (name, file) in _noted:
            continue
        _noted.add((name, file))  # This is called several times, and resolving a path is slow.
        if imports.is_installed(file):
            used = used or name in imports.MODULES
        else:
            outside[name] = file
    if used or outside:
        Notes("imports").add(used=used, outside=outside)
