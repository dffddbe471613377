"""Our end of the line to one agent. It serves a whole run, as each `docker exec` costs time."""

from __future__ import annotations

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfci.base.errors import MachineError
from tfci.base.process import last_lines
from tfci.runner import agent


class Session:
    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str], *, abort: Callable[[], None]
    ) -> None:
        """`abort` ends the agent's whole environment, should it not stop when told to."""
        self._argv, self._env, self._abort = argv, env, abort
        self._process: subprocess.Popen[bytes] | None = None
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115

    def ask(
        self, request: Mapping[str, Any], on_output: Callable[[bytes], None] = lambda _: None
    ) -> dict[str, Any]:
        """Return the agent's answer. Any exception, a signal's included, stops the command."""
        if self._process is None:
            # Its own session keeps Ctrl-C from killing the engine's client before the command.
            self._process = subprocess.Popen(
                self._argv,
                env=self._env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                start_new_session=True,
            )
        requests, frames = self._process.stdin, self._process.stdout
        assert requests is not None
        assert frames is not None
        try:
            with contextlib.suppress(BrokenPipeError):
                requests.write(json.dumps(request).encode() + b"\n")
                requests.flush()
            while (header := frames.read(5))[:1] in (agent.OUTPUT, agent.RESULT):
                size = int.from_bytes(header[1:], "big")
                if size > 1 << 20:  # Not a frame: the engine's own complaint.
                    break
                payload = frames.read(size)
                if header[:1] == agent.RESULT:
                    result: dict[str, Any] = json.loads(payload)
                    return result
                on_output(payload)
        except BaseException:
            self.stop()
            raise
        said = header + self.stop()
        self._errors.seek(0)
        said += self._errors.read()
        raise MachineError(
            f"The build environment ended: {last_lines(said.decode(errors='replace')) or 'it was killed'}",
            hint="If the kernel killed it for memory, lower TFCI_BAZEL_JOBS. Then run again.",
        )

    def stop(self) -> bytes:
        """End the running command, if any, and wait for that. Return what was left unread."""
        process, self._process = self._process, None
        if process is None:
            return b""
        try:
            return process.communicate(timeout=agent.GRACE_SECONDS + 1)[0][-4096:]
        except subprocess.TimeoutExpired:
            self._abort()
            process.kill()
            process.wait()
            return b""

    def close(self) -> None:
        """Let an idle agent go, without waiting for the engine to tidy up."""
        if self._process is not None and self._process.stdin is not None:
            with contextlib.suppress(OSError):
                self._process.stdin.close()
        self._process = None
        self._errors.close()
