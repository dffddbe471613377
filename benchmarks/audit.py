"""Times `tfci audit` beside `auditwheel show`, each as a whole process on the same wheel.

    python benchmarks/audit.py [jaxlib] [tensorflow-cpu]

auditwheel takes about three minutes on tensorflow-cpu. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

TOOLKIT = Path(__file__).resolve().parents[1] / "ci"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tfci-tests")
PLATFORM = "manylinux_2_27_x86_64"
MOST_MEGABYTES = 300


class Case(NamedTuple):
    version: str
    speedup: float
    peer_runs: int


CASES = {"jaxlib": Case("0.10.2", 3, 3), "tensorflow-cpu": Case("2.22.0", 20, 1)}


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    output: Any


def fetch(name: str, version: str) -> Path:
    wheel = CACHE / "wheels" / f"{name.replace('-', '_')}-{version}-cp311-cp311-{PLATFORM}.whl"
    if not wheel.exists():
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        target = ["--only-binary=:all:", "--python-version=3.11", f"--platform={PLATFORM}"]
        subprocess.run([*pip, *target, f"--dest={wheel.parent}", f"{name}=={version}"], check=True)
    return wheel


def measure(arguments: list[str], runs: int) -> Measure:
    """Return the median time and the highest resident memory of a Python module's runs."""
    times, peak = [], 0
    environment = {**os.environ, "PYTHONPATH": str(TOOLKIT)}
    for _ in range(runs):
        with tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            child = subprocess.Popen(
                [sys.executable, "-m", *arguments], stdout=output, env=environment
            )
            _, status, usage = os.wait4(child.pid, 0)
            times.append(time.perf_counter() - start)
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode:
                sys.exit(f"{' '.join(arguments)} ended with status {child.returncode}")
            peak = max(peak, usage.ru_maxrss)
            output.seek(0)
            said = json.load(output)
    return Measure(statistics.median(times), peak * 1024 / 1e6, said)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WHEEL", help=f"some of {', '.join(CASES)}")
    names = parser.parse_args().names or list(CASES)
    if unknown := set(names) - CASES.keys():
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    print(f"{len(os.sched_getaffinity(0))} cores; neither tool caches a result\n")
    print("| Wheel | `tfci audit` | `auditwheel show` | Speed-up | Target | |")
    print("|---|---|---|---|---|---|")
    all_met = True
    for name in names:
        case = CASES[name]
        wheel = str(fetch(name, case.version))
        ours = measure(["tfci", "audit", "--json", "--size-limit=1G", wheel], runs=3)
        peer = measure(["auditwheel", "show", "--json", wheel], runs=case.peer_runs)
        if ours.output["wheels"][0]["platform_tag"] != peer.output["overall_tag"]:
            sys.exit(f"The two tools give {name} different tags.")
        speedup = peer.seconds / ours.seconds
        met = speedup >= case.speedup and ours.megabytes <= MOST_MEGABYTES
        all_met &= met
        cells = [f"{m.seconds:.2f} s, {m.megabytes:.0f} MB" for m in (ours, peer)]
        print(
            f"| {name} {case.version} | {' | '.join(cells)} | {speedup:.1f}x "
            f"| {case.speedup}x in {MOST_MEGABYTES} MB | {'met' if met else 'MISSED'} |",
            flush=True,
        )
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
