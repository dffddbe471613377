"""One run of the probe in a clean process, and what came of it."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tfci.base import cancel
from tfci.base.errors import MachineError
from tfci.base.process import last_lines

_PROBE = Path(__file__).with_name("probe.py")
_OUTPUT_KEPT = 64 * 1024


@dataclass(frozen=True, kw_only=True)
class Failure:
    """Why one target did not load: an exception, or the end of the process."""

    message: str
    kinds: list[str] = field(default_factory=list)
    """The exception's class and its bases. Empty if the process ended or hung."""
    trace: str = ""
    file: str = ""
    """With `line`, the innermost Python code that was running."""
    line: int = 0
    about: str = ""
    """The file that the exception itself names."""
    missing: str = ""
    """A module that was not found, by this exception or one that led to it."""
    is_raised: bool = False
    """Whether it came from a `raise` or `assert` at `line`."""
    is_crash: bool = False


class Event(NamedTuple):
    """Something that happened in a step, and the library or module behind it, if that is known."""

    step: str
    source: str


@dataclass(frozen=True, kw_only=True)
class Trial:
    failure: str
    """Empty if the process ended well; else the step, how it ended, and its last output."""
    status: int | None
    step: str
    """The last that began."""
    glibc: str
    outcomes: dict[str, Failure | None]
    """Of the further targets that were reached, and of an import that failed."""
    libraries: list[Event]
    flush_to_zero: list[Event]
    gil: list[Event]
    mapped: list[str]

    @property
    def started(self) -> bool:
        """Whether Python itself came up. If not, the wheel is not to blame."""
        return bool(self.glibc)


def run_trial(
    launcher: Sequence[str | Path],
    work: Path,
    *,
    imports: Sequence[str] = (),
    code: str = "",
    further: Sequence[str] = (),
    scripts: Sequence[str] = (),
    skip_exit: bool = False,
    variables: Mapping[str, str] | None = None,
    timeout: float,
) -> Trial:
    """`launcher` starts Python. It gets an empty working folder and none of our environment.

    `scripts` are the targets that must be callable. `timeout` is for each step.
    """
    folder = Path(tempfile.mkdtemp(prefix="trial-", dir=work))
    home, log, request = folder / "home", folder / "log", folder / "request.json"
    home.mkdir()
    log.touch()
    asked = {"imports": imports, "code": code, "further": further, "scripts": scripts}
    places = {"log": str(log), "bytecode": str(work / "bytecode")}
    request.write_text(json.dumps({"skip_exit": skip_exit, **asked, **places}))
    environment = {"PATH": os.defpath, "HOME": str(home), "TMPDIR": str(home), **(variables or {})}
    flags = ["-I", "-B", "-X", "utf8"]
    argv = [str(word) for word in (*launcher, *flags, _PROBE, request)]
    status, output = _run(argv, environment, home, log, timeout)

    notes: dict[str, list[Any]] = defaultdict(list)
    for line in log.read_text(errors="replace").splitlines():
        with contextlib.suppress(ValueError):  # A crash may cut the last line short.
            key, value = json.loads(line)
            notes[key].append(value)
    outcomes = {target: Failure(**how) if how else None for target, how in notes["outcome"]}
    step = notes["step"][-1] if notes["step"] else "Python's start"
    failure = ""
    if status != 0 or not notes["mapped"]:
        ending, excerpt = _ending(status, timeout), _excerpt(output)
        failure = f"{describe(step)} {ending}.\n{excerpt}".strip()
        if step in (*imports, *further) and not outcomes.get(step):
            is_crash = status is not None and status < 0
            outcomes[step] = Failure(message=f"It {ending}.", trace=excerpt, is_crash=is_crash)
    return Trial(
        failure=failure,
        status=status,
        step=step,
        glibc="".join(notes["glibc"][:1]),
        outcomes=outcomes,
        libraries=[Event(*note) for note in notes["library"]],
        flush_to_zero=[Event(*note) for note in notes["flush"]],
        gil=[Event(*note) for note in notes["gil"]],
        mapped=[path for paths in notes["mapped"] for path in paths],
    )


def describe(step: str) -> str:
    """A step is a target, or else a phrase."""
    if " " in step:
        return step
    return f"loading {step}" if ":" in step else f"import {step}"


def _run(
    argv: list[str], environment: Mapping[str, str], cwd: Path, log: Path, timeout: float
) -> tuple[int | None, str]:
    with tempfile.TemporaryFile(dir=cwd.parent) as output:
        try:
            child = subprocess.Popen(
                argv,
                env=environment,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise MachineError(
                f"Cannot run {argv[0]}: {error.strerror}.",
                hint="If TMPDIR is mounted noexec, point it at another folder.",
            ) from error
        try:
            with cancel.stopped_by(child.kill):
                status = _wait(child, log, timeout)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)  # Whatever the wheel started goes as well.
            child.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
        return status, output.read().decode(errors="replace")


def _wait(child: subprocess.Popen[bytes], log: Path, timeout: float) -> int | None:
    """Return the exit status, or None once one step has taken longer than `timeout`."""
    deadline = time.monotonic() + timeout
    with log.open("rb") as notes:
        while time.monotonic() < deadline:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return child.wait(0.2)
            if b'["step"' in notes.read():
                deadline = time.monotonic() + timeout
    return None


def _ending(status: int | None, timeout: float) -> str:
    if status is None:
        return f"did not finish in {timeout:g} s"
    if status >= 0:
        return "failed" if status else "ended the process early"
    names = {number.value: number.name for number in signal.Signals}
    return f"died of {names.get(-status, f'signal {-status}')}"


def _excerpt(output: str) -> str:
    """Drop the frames of the probe and of importlib, which say nothing about the wheel."""
    noise = ("<frozen importlib", str(_PROBE), "importlib/__init__.py", "import_module(", "_gcd_")
    own_lines = ("", "_main()", "_load(name)", "__import__(name)")
    kept = [
        line
        for line in output.splitlines()
        if not any(part in line for part in noise) and line.strip(" ^~") not in own_lines
    ]
    return last_lines("\n".join(kept), 10)
