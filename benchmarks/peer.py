"""Times the same workloads in this framework and in the original TensorFlow, in one run.

A benchmark is one script with functions that set a workload up and return what is to be timed:

    def matmul() -> Callable[[], object]: ...
    sys.exit(peer.main([peer.Workload(matmul, target=0.8)]))

Run it with the Python that has the wheel; TF_ORACLE_PYTHON names one that has `tensorflow-cpu`.
Each side gets a process of its own, and they take turns, so that both meet the same machine.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

# These would hold one side to fewer threads, or to the kernels of another CPU.
_OVERRIDES = ("OPENBLAS_", "GOTO_", "OMP_", "MKL_", "ONEDNN_", "DNNL_", "TF_NUM_", "TF_ENABLE_")
_TURN_SECONDS = 0.3
_ROUNDS = 5
_MOST_GROWTH = 1.1
_REPLY = "seconds: "


@dataclass(frozen=True)
class Workload:
    set_up: Callable[[], Callable[[], object]]
    target: float  # How many times as fast as the original we must be.
    label: str = ""

    @property
    def name(self) -> str:
        return self.label or self.set_up.__name__


@dataclass(frozen=True)
class Side:
    python: str
    environ: dict[str, str]


def sides(threads: int | None = None, *, onednn: bool = True) -> tuple[Side, Side]:
    """Ours and the original, each with the same number of threads."""
    original = os.environ.get("TF_ORACLE_PYTHON")
    if not original:
        sys.exit("Set TF_ORACLE_PYTHON to a Python that has tensorflow-cpu 2.22.")
    count = str(threads or len(os.sched_getaffinity(0)))
    environ = {key: value for key, value in os.environ.items() if not key.startswith(_OVERRIDES)}
    environ |= {
        "TF_NUM_INTRAOP_THREADS": count,
        "TF_NUM_INTEROP_THREADS": count,
        "TF_CPP_MIN_LOG_LEVEL": "2",
        # Otherwise the original would choose by the CPU's vendor.
        "TF_ENABLE_ONEDNN_OPTS": str(int(onednn)),
        "KERAS_BACKEND": "tensorflow",
    }
    environ.pop("PYTHONDONTWRITEBYTECODE", None)
    theirs = {key: value for key, value in environ.items() if key != "PYTHONPATH"}
    return Side(sys.executable, environ), Side(original, theirs)


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_megabytes: float


def run_process(side: Side, *arguments: str) -> Usage:
    """Runs Python from start to end."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [side.python, *arguments], env=side.environ, cwd="/", stderr=subprocess.PIPE
    )
    assert process.stderr is not None
    with process.stderr:
        errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{side.python} failed:\n{errors.decode(errors='replace')}")
    return Usage(time.perf_counter() - start, usage.ru_maxrss / 1024)


def show(name: str, ours: float, theirs: float, unit: str, target: float) -> bool:
    """Prints a row, in which less is better, and returns whether it meets its target."""
    ratio = theirs / ours
    verdict = "ok" if ratio >= target else "MISSED"
    print(
        f"{name:36} ours {ours:9.2f} {unit:2}  original {theirs:9.2f} {unit:2}  "
        f"{ratio:6.2f}x  target {target:g}x  {verdict}",
        flush=True,
    )
    return ratio >= target


def memory_is_flat(name: str, side: Side, small: Sequence[str], large: Sequence[str]) -> bool:
    """Runs Python on some data and on ten times as much, and prints a row of the two peaks."""
    first, second = (run_process(side, *arguments).peak_megabytes for arguments in (small, large))
    is_flat = second <= first * _MOST_GROWTH
    print(
        f"{name:36} peak {first:9.1f} MB  at 10x   {second:9.1f} MB  {second / first:6.2f}x  "
        f"at most {_MOST_GROWTH:g}x  {'ok' if is_flat else 'MISSED'}",
        flush=True,
    )
    return is_flat


def _serve(workloads: Sequence[Workload]) -> None:
    """Answers each name on the standard input with the median time of a call."""
    current, run = None, None
    for line in sys.stdin:
        if run is None or line != current:
            current, run = line, next(w for w in workloads if w.name == line.strip()).set_up()
            run()
        start = time.perf_counter()
        run()
        batch = max(1, int(0.001 / (time.perf_counter() - start)))
        samples: list[float] = []
        end = time.perf_counter() + _TURN_SECONDS
        while (start := time.perf_counter()) < end or not samples:
            for _ in range(batch):
                run()
            samples.append((time.perf_counter() - start) / batch)
        time.sleep(
            0.05
        )  # Threads spin for a while after their work, and would slow the other side.
        print(f"{_REPLY}{statistics.median(samples)}", flush=True)


@contextlib.contextmanager
def _server(side: Side) -> Iterator[Callable[[str], float]]:
    command = [side.python, os.path.abspath(sys.argv[0]), "--serve"]
    with subprocess.Popen(
        command, env=side.environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def measure(name: str) -> float:
            assert process.stdout is not None
            print(name, file=process.stdin, flush=True)
            for line in process.stdout:
                if line.startswith(_REPLY):
                    return float(line.removeprefix(_REPLY))
            sys.exit(f"{side.python} failed in the workload {name}.")

        yield measure


def main(workloads: Sequence[Workload], more: Callable[[Side, Side], bool] | None = None) -> int:
    """Returns the exit status: 1 if a target is missed. `more` measures what is not a call's time."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="the workloads with this in their name"
    )
    parser.add_argument("--threads", type=int, help="for each side; by default all usable CPUs")
    parser.add_argument(
        "--no-onednn",
        action="store_true",
        help="time only the calls, with the original's oneDNN off",
    )
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        _serve(workloads)
        return 0
    chosen = [workload for workload in workloads if options.only in workload.name]
    if not chosen:
        parser.error(f"no workload has {options.only!r} in its name")
    ours, theirs = sides(options.threads, onednn=not options.no_onednn)
    met = []
    with _server(ours) as time_ours, _server(theirs) as time_theirs:
        for workload in chosen:
            turns = [(time_ours(workload.name), time_theirs(workload.name)) for _ in range(_ROUNDS)]
            mine, other = (statistics.median(times) for times in zip(*turns, strict=True))
            scale, unit = (1e3, "ms") if mine > 1e-3 else (1e6, "us")
            met.append(show(workload.name, mine * scale, other * scale, unit, workload.target))
    if more is not None and not options.only and not options.no_onednn:
        met.append(more(ours, theirs))
    return 0 if all(met) else 1
