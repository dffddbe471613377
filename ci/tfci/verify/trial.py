"""One run of the probe in a clean process, and what came of it."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.base import cancel
from tfci.base.errors import MachineError
from tfci.base.process import last_lines

_PROBE = Path(__file__).with_name("probe.py")
_OUTPUT_KEPT = 64 * 1024


@dataclass(frozen=True, kw_only=True)
class Trial:
    failure: str
    """Empty if all went well; else the step, how it ended, and its last output."""
    status: int | None
    notes: Mapping[str, list[str]]
    """By the keys that `probe.py` writes."""

    @property
    def started(self) -> bool:
        """Whether Python itself came up. If not, the wheel is not to blame."""
        return bool(self.notes["glibc"])

    @property
    def glibc(self) -> str:
        return "".join(self.notes["glibc"][:1])


def run_trial(
    launcher: Sequence[str | Path],
    work: Path,
    *,
    imports: Sequence[str],
    code: str = "",
    optional: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
    timeout: float,
) -> Trial:
    """`launcher` starts Python. It gets an empty working folder and none of our environment."""
    folder = Path(tempfile.mkdtemp(prefix="trial-", dir=work))
    home, log, request = folder / "home", folder / "log", folder / "request.json"
    home.mkdir()
    log.touch()
    request.write_text(
        json.dumps({"log": str(log), "imports": imports, "code": code, "optional": optional})
    )
    environment = {"PATH": os.defpath, "HOME": str(home), "TMPDIR": str(home), **(variables or {})}
    flags = ["-I", "-X", "utf8", "-X", f"pycache_prefix={work / 'bytecode'}"]
    argv = [str(word) for word in (*launcher, *flags, _PROBE, request)]
    status, output = _run(argv, environment, home, timeout)
    notes: dict[str, list[str]] = defaultdict(list)
    for line in log.read_text(errors="replace").splitlines():
        with contextlib.suppress(ValueError):  # A crash may cut the last line short.
            key, value = json.loads(line)
            notes[key].append(str(value))
    failure = ""
    if status != 0 or not notes["finished"]:
        step = notes["step"][-1] if notes["step"] else "Python's start"
        failure = f"{step} {_ending(status, timeout)}.\n{_excerpt(output)}".strip()
    return Trial(failure=failure, status=status, notes=notes)


def _run(
    argv: list[str], environment: Mapping[str, str], cwd: Path, timeout: float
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
                status = child.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)  # Whatever the wheel started goes as well.
            child.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
        return status, output.read().decode(errors="replace")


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
    kept = [
        line
        for line in output.splitlines()
        if not any(part in line for part in noise) and line.strip(" ^~") not in ("", "_main()")
    ]
    return last_lines("\n".join(kept), 10)
