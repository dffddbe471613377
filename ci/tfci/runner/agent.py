"""The program that tfci starts in the build environment. It uses only the standard library.

`serve` takes one JSON request a line on its input, and answers in frames: a type byte, a four-byte
length and a payload. Arguments and variables thus never pass a shell or an engine's command line.
The end of its input means that tfci has stopped or died, and then it ends the running command.

`idle` is a container's first process. `enter` replaces itself with an interactive command.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OUTPUT, RESULT = b"o", b"r"
GRACE_SECONDS = 2.5
_HAS_PROC = sys.platform == "linux"  # A container may lack `ps`, and a Mac has no /proc.


def limits(cgroups: Path = Path("/sys/fs/cgroup"), proc: Path = Path("/proc")) -> tuple[int, int]:
    """Return the CPUs and the bytes of memory that this process may use, under cgroup v1 or v2."""
    cpus = os.cpu_count() or 1
    if sys.platform == "linux":
        cpus = len(os.sched_getaffinity(0))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for folder in _cgroup_folders(cgroups, proc):
        for name in ("memory.max", "memory.limit_in_bytes"):
            memory = min([memory, *_numbers(folder / name)])
        v1 = _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        for quota in (v1, _numbers(folder / "cpu.max")):
            if len(quota) == 2:
                cpus = min(cpus, -(-quota[0] // quota[1]))
    return cpus, memory


def _cgroup_folders(cgroups: Path, proc: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError):
        for line in (proc / "self" / "cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            for group in (Path(path), *Path(path).parents):
                yield cgroups / controllers / group.relative_to("/")


def _numbers(path: Path) -> list[int]:
    try:
        return [int(word) for word in path.read_text().split() if word.isdigit()]
    except OSError:
        return []


def stop_daemon(pid_file: str, argument: str) -> None:
    """Kill that server with all that it started, if it has `argument`, and nothing else."""
    with contextlib.suppress(OSError, ValueError):
        server = int(Path(pid_file).read_text())
        if _has_argument(server, argument):
            for pid in _family(server):
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGKILL)


def _has_argument(pid: int, argument: str) -> bool:
    wanted = os.fsencode(argument)
    if _HAS_PROC:
        return wanted in Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
    return b" %s " % wanted in b" %s " % _ps("-ww", "-o", "args=", "-p", str(pid)).strip()


def _family(ancestor: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for pid, parent in _parents():
        children.setdefault(parent, []).append(pid)
    family = [ancestor]
    for pid in family:
        family += children.get(pid, [])
    return family


def _parents() -> Iterator[tuple[int, int]]:
    """Yield the id of each process, with that of its parent."""
    if _HAS_PROC:
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError, IndexError):
                yield int(stat.parent.name), int(stat.read_bytes().rpartition(b")")[2].split()[1])
    else:
        for line in _ps("-A", "-o", "pid=", "-o", "ppid=").splitlines():
            pid, parent = line.split()
            yield int(pid), int(parent)


def _ps(*options: str) -> bytes:
    return subprocess.run(["/bin/ps", *options], capture_output=True, check=False).stdout


def _send(kind: bytes, payload: bytes) -> None:
    sys.stdout.buffer.write(kind + len(payload).to_bytes(4, "big") + payload)
    sys.stdout.buffer.flush()


def _environment(request: dict[str, Any]) -> dict[str, str]:
    env: dict[str, str] = {**(os.environ if request["inherit"] else {}), **request["env"]}
    env["PATH"] = env["PATH"].replace("{inherited}", os.environ.get("PATH", os.defpath))
    return env


def _probe(request: dict[str, Any]) -> dict[str, Any]:
    if not os.path.exists(request["needed"]):
        return {"lacks": request["needed"]}
    for marker in map(Path, request["markers"]):
        try:
            marker.with_suffix(".reply").write_bytes(marker.read_bytes())
        except OSError as error:
            return {"error": f"{error.strerror}: {error.filename}"}
    return {"limits": limits()}


def _run(request: dict[str, Any]) -> dict[str, Any]:
    with contextlib.ExitStack() as stack:
        try:
            into = request["stdout"] and stack.enter_context(open(request["stdout"], "wb"))
            reader, writer = os.pipe()
            stack.callback(os.close, reader)
            with open(writer, "wb") as sink:
                child = subprocess.Popen(
                    request["argv"],
                    cwd=request["cwd"],
                    env=_environment(request),
                    stdin=subprocess.DEVNULL,
                    stdout=into or sink,
                    stderr=sink,
                    start_new_session=True,
                )
        except OSError as error:
            _send(OUTPUT, os.fsencode(f"cannot run {error.filename}: {error.strerror}\n"))
            return {"status": 127}
        try:
            _relay(reader, child)
        finally:
            if child.poll() is None:
                _interrupt(child, request["daemon"])
    return {"status": child.returncode}


def _relay(reader: int, child: subprocess.Popen[bytes]) -> None:
    watched = [sys.stdin.fileno(), reader]
    while True:
        ready, _, _ = select.select(watched, [], [], 0.2 if reader in watched else 0.001)
        if sys.stdin.fileno() in ready:  # tfci sends nothing while a command runs.
            raise EOFError
        if ready and (data := os.read(reader, 1 << 16)):
            _send(OUTPUT, data)
        elif child.poll() is not None:  # A daemon that it left may keep the pipe open.
            return
        elif ready:
            watched.remove(reader)


def _interrupt(child: subprocess.Popen[bytes], daemon: list[str] | None) -> None:
    os.killpg(child.pid, signal.SIGINT)
    try:
        child.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        if daemon:
            stop_daemon(*daemon)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Commands must not inherit "ignore".
    os.umask(0o022)  # Modes end up in wheels, which must not depend on who built them.
    with contextlib.suppress(EOFError, BrokenPipeError):
        while line := sys.stdin.buffer.readline():
            request = json.loads(line)
            result = _probe(request) if "markers" in request else _run(request)
            _send(RESULT, json.dumps(result).encode())


def idle(activity: Path, seconds: float) -> None:
    """Return when no tfci has held `activity` for `seconds`, or when the file is gone."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Orphans become ours; this reaps them.
    with contextlib.suppress(FileNotFoundError):
        while True:
            time.sleep(1)
            with activity.open() as stream, contextlib.suppress(BlockingIOError):
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if time.time() - activity.stat().st_mtime > seconds:
                    return


def enter(request_file: Path) -> None:
    request = json.loads(request_file.read_bytes())
    request_file.unlink()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.chdir(request["cwd"])
        os.execvpe(request["argv"][0], request["argv"], _environment(request))
    except OSError as error:
        print(f"tfci: cannot run {request['argv'][0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127)


if __name__ == "__main__":
    if sys.argv[1] == "idle":
        idle(Path(sys.argv[2]), float(sys.argv[3]))
    elif sys.argv[1] == "enter":
        enter(Path(sys.argv[2]))
    else:
        serve()
