"""Our end of the lines to the agents. Each runs one command at a time, and is then used again."""

from __future__ import annotations

import contextlib
import json
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfci.base import cancel
from tfci.base.errors import MachineError
from tfci.base.process import last_lines
from tfci.runner import agent

_PATIENCE_SECONDS = agent.GRACE_SECONDS + 1


class Sessions:
    """Starts an agent whenever all are busy, and keeps it, as each `docker exec` costs time."""

    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str], *, abort: Callable[[], None]
    ) -> None:
        """`abort` ends an agent's whole environment, should it not stop when told to."""
        self._argv, self._env, self._abort = argv, env, abort
        self._idle: list[_Session] = []
        self._started = 0
        self._lock = threading.Lock()

    def ask(
        self, request: Mapping[str, Any], on_output: Callable[[bytes], None] = lambda _: None
    ) -> dict[str, Any]:
        """Return the agent's answer. Any exception, a signal's included, stops the command."""
        with self._lock:
            session = self._idle.pop() if self._idle else None
        session = session or self._start()
        try:
            with cancel.stopped_by(session.hang_up):
                answer = session.ask(request, on_output)
        except BaseException:
            session.stop()
            raise
        if answer is None:
            raise MachineError(
                f"The build environment ended: {session.stop() or 'it was killed'}",
                hint="If the kernel killed it for memory, give the build more, or fewer jobs.",
            )
        with self._lock:
            self._idle.append(session)
        return answer

    def add_spare(self) -> None:
        """Start a second agent, ahead of the command that will need it."""
        if self._started >= 2:
            return
        spare = self._start()
        with self._lock:
            self._idle.insert(0, spare)

    def close(self) -> None:
        """Let the idle agents go, without waiting for the engine to tidy up."""
        with self._lock:
            while self._idle:
                self._idle.pop().release()

    def _start(self) -> _Session:
        with self._lock:
            self._started += 1
        return _Session(self._argv, self._env, self._abort)


class _Session:
    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str], abort: Callable[[], None]
    ) -> None:
        self._abort = abort
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._unexpected = b""
        self._deadline = threading.Timer(_PATIENCE_SECONDS, self._kill)
        self._deadline.daemon = True
        # Its own session keeps Ctrl-C from killing the engine's client before the command.
        self._process = subprocess.Popen(
            argv,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._requests, self._frames = self._process.stdin, self._process.stdout

    def ask(
        self, request: Mapping[str, Any], on_output: Callable[[bytes], None]
    ) -> dict[str, Any] | None:
        """Return the answer, or None if the agent has gone."""
        with contextlib.suppress(BrokenPipeError, ValueError):  # It has gone, or we have hung up.
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
        while (header := self._frames.read(5))[:1] in (agent.OUTPUT, agent.RESULT):
            size = int.from_bytes(header[1:], "big")
            if size > 1 << 20:  # Not a frame: the engine's own complaint.
                break
            payload = self._frames.read(size)
            if len(payload) < size:
                return None
            if header[:1] == agent.RESULT:
                result: dict[str, Any] = json.loads(payload)
                return result
            on_output(payload)
        self._unexpected = header
        return None

    def hang_up(self) -> None:
        """Tell the agent to end its command and itself. Any thread may call this."""
        with contextlib.suppress(OSError):
            self._requests.close()
        with contextlib.suppress(RuntimeError):  # We had hung up before.
            self._deadline.start()

    def stop(self) -> str:
        """End the agent, wait for that, and return its last words."""
        self.hang_up()
        said = self._unexpected
        while block := self._frames.read(1 << 16):
            said = (said + block)[-4096:]
        self._process.wait()
        self._deadline.cancel()
        self._errors.seek(0)
        said += self._errors.read()
        self.release()
        return last_lines(said.decode(errors="replace"))

    def release(self) -> None:
        for stream in (self._requests, self._frames, self._errors):
            with contextlib.suppress(OSError):
                stream.close()

    def _kill(self) -> None:
        self._abort()
        self._process.kill()
