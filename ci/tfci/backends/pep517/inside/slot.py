"""Runs a compiler once a CPU is free for it. Usage: slot.py FOLDER COMMAND...

All builds of a run share FOLDER, whose file `limit` says how many compilers may run now. tfci's
scheduler keeps that up to date. A slot is a lock on a numbered file. Unlike the token of make's
jobserver, it comes back when its holder is killed, and it binds any build tool, whatever its -j.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would double the time to start.
import fcntl
import os
import sys
import time

_POLL_SECONDS = 0.01


def take_slot(folder: str) -> int:
    """Return a descriptor that holds a slot."""
    # Only the first in line looks for a slot. The others sleep here.
    with open(f"{folder}/line", "a") as line:
        fcntl.flock(line, fcntl.LOCK_EX)
        while True:
            with open(f"{folder}/limit") as stream:
                limit = int(stream.read())
            for number in range(limit):
                descriptor = os.open(f"{folder}/{number}", os.O_WRONLY | os.O_CREAT, 0o666)
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    return descriptor
                except BlockingIOError:
                    os.close(descriptor)
            time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    # Python has changed what these do, and the compiler would inherit that.
    for signal in (_signal.SIGINT, _signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(signal, _signal.SIG_DFL)
    os.set_inheritable(take_slot(sys.argv[1]), True)
    os.execv(sys.argv[2], sys.argv[2:])
