"""Times `tfci audit`, with every rule on, beside its peers, each as a whole process.

    python benchmarks/audit.py [small] [growth] [jaxlib] [tensorflow-cpu]

auditwheel takes about three minutes on tensorflow-cpu. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import base64
import contextlib
import hashlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

TOOLKIT = Path(__file__).resolve().parents[1] / "ci"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tfci-tests")
MOST_MEGABYTES = 300
PEERS = {
    "auditwheel==6.8.2": ["auditwheel", "show"],
    "twine==7.0.0": ["twine", "check"],
    "check-wheel-contents==0.6.3": ["check-wheel-contents"],
    "pydistcheck==0.11.3": ["pydistcheck"],
    "abi3audit==0.0.26": ["abi3audit"],
    "delvewheel==1.13.2": ["delvewheel", "show"],  # It only starts, and refuses a Linux wheel.
}

Argv = Sequence[str | Path]


def fetch(name: str, version: str, platform: str) -> Path:
    pattern = f"{name.replace('-', '_')}-{version}-cp3*{platform}*.whl"
    folder = CACHE / "wheels"
    if not any(folder.glob(pattern)):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        target = ["--only-binary=:all:", "--python-version=3.11", f"--platform={platform}"]
        subprocess.run([*pip, *target, f"--dest={folder}", f"{name}=={version}"], check=True)
    return min(folder.glob(pattern))


def peer_programs() -> Path:
    venv = CACHE / f"audit-peers-{hashlib.sha256(' '.join(PEERS).encode()).hexdigest()[:12]}"
    if not (venv / "complete").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        subprocess.run([venv / "bin" / "pip", "install", "--quiet", *PEERS], check=True)
        (venv / "complete").touch()
    return venv / "bin"


def timed(argv: Argv, *, runs: int, must_pass: bool = True) -> tuple[float, str]:
    """Return the median time, and the output."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(argv, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        if done.returncode and must_pass:
            sys.exit(f"{argv} ended with status {done.returncode}: {done.stdout}{done.stderr}")
    return statistics.median(times), done.stdout


def megabytes(argv: Argv) -> float:
    """Return the sum of the peaks of a process and its children, such as ruff, in a run of its own."""
    peaks: dict[str, int] = {}
    child = subprocess.Popen(argv, stdout=subprocess.DEVNULL)
    while child.poll() is None:
        with contextlib.suppress(OSError):  # A thread or a process may end while it is read.
            lists = Path(f"/proc/{child.pid}/task").glob("*/children")
            for pid in [
                str(child.pid),
                *(pid for path in lists for pid in path.read_text().split()),
            ]:
                for line in Path(f"/proc/{pid}/status").read_text().splitlines():
                    if line.startswith("VmHWM:"):
                        peaks[pid] = int(line.split()[1])
        time.sleep(0.005)
    return sum(peaks.values()) * 1024 / 1e6


def our_command(wheel: Path) -> Argv:
    return [sys.executable, "-m", "tfci", "audit", "--json", "--size-limit=1G", wheel]


def ours(wheel: Path, *, runs: int) -> tuple[float, float, str]:
    """Return the seconds, the megabytes and the output."""
    memory = megabytes(our_command(wheel))
    seconds, output = timed(our_command(wheel), runs=runs)
    return seconds, memory, output


def row(*cells: str, met: bool) -> bool:
    print(f"| {' | '.join(cells)} | {'met' if met else 'MISSED'} |", flush=True)
    return met


def beside_auditwheel(name: str, version: str, *, target: int, rounds: int) -> bool:
    wheel = fetch(name, version, "manylinux_2_27_x86_64")
    memory = megabytes(our_command(wheel))
    peer_command: Argv = [peer_programs() / "auditwheel", "show", "--json", wheel]
    our_times, peer_times = [], []
    for _ in range(rounds):  # They take turns, so that a slow minute of the machine hits both.
        seconds, output = timed(our_command(wheel), runs=3)
        peer, said = timed(peer_command, runs=1)
        our_times.append(seconds)
        peer_times.append(peer)
    seconds, peer = statistics.median(our_times), statistics.median(peer_times)
    if json.loads(output)["wheels"][0]["platform_tag"] != json.loads(said)["overall_tag"]:
        sys.exit(f"The two tools give {name} different tags.")
    return row(
        f"{name} {version}",
        f"{seconds:.2f} s, {memory:.0f} MB",
        f"`auditwheel show`: {peer:.2f} s",
        f"{peer / seconds:.1f}x",
        f"{target}x in {MOST_MEGABYTES} MB",
        met=peer / seconds >= target and memory <= MOST_MEGABYTES,
    )


def small() -> bool:
    wheel = fetch("pynacl", "1.6.2", "manylinux2014_x86_64")
    seconds, memory, _ = ours(wheel, runs=5)
    programs = peer_programs()
    # A peer that has a complaint has done its work too.
    peers = sum(
        timed([programs / program, *arguments, wheel], runs=3, must_pass=False)[0]
        for program, *arguments in PEERS.values()
    )
    return row(
        f"pynacl 1.6.2 ({wheel.stat().st_size / 1e6:.1f} MB)",
        f"{seconds:.2f} s, {memory:.0f} MB",
        f"all six in turn: {peers:.2f} s",
        f"{peers / seconds:.1f}x",
        "3x",
        met=peers / seconds >= 3,
    )


def write_chain(folder: Path, modules: int) -> Path:
    """Write a wheel whose modules import each other in one chain, so that all of them are parsed.

    The last one imports a package that the wheel may lack. That is a warning, and has the audit
    follow the whole chain. Each module has a data file beside it.
    """
    functions = "".join(f"def f{n}(x):\n    return [x + {n} for _ in 'ab']\n" for n in range(50))
    info = "chain-1.0.dist-info"
    files = {
        "chain/__init__.py": "from . import m0\n",
        **{
            f"chain/m{n}.py": f"import os\nfrom . import m{n + 1}\n{functions}"
            for n in range(modules)
        },
        **{f"chain/m{n}.json": json.dumps([n] * 500) for n in range(modules)},
        f"chain/m{modules}.py": "import undeclared\n",
        f"{info}/METADATA": "Metadata-Version: 2.4\nName: chain\nVersion: 1.0\nRequires-Dist: other\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{info}/RECORD,,\n"
    path = folder / "chain-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
            digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode()
            record += f"{name},sha256={digest.rstrip('=')},{len(text)}\n"
        archive.writestr(f"{info}/RECORD", record)
    return path


def growth() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        few_seconds, few_memory, _ = ours(write_chain(Path(folder), 500), runs=3)
        seconds, memory, output = ours(write_chain(Path(folder), 5000), runs=3)
    if "`import chain` fails" not in output:
        sys.exit("The audit did not follow the chain of imports.")
    return row(
        "10,000 made-up files",
        f"{seconds:.2f} s, {memory:.0f} MB",
        f"1,000 files: {few_seconds:.2f} s, {few_memory:.0f} MB",
        f"{seconds / few_seconds:.1f}x the time, {memory / few_memory:.1f}x the memory",
        "at most 10x",
        met=seconds <= 10 * few_seconds and memory <= 10 * few_memory,
    )


CASES: dict[str, Callable[[], bool]] = {
    "small": small,
    "growth": growth,
    "jaxlib": lambda: beside_auditwheel("jaxlib", "0.10.2", target=4, rounds=5),
    "tensorflow-cpu": lambda: beside_auditwheel("tensorflow-cpu", "2.22.0", target=20, rounds=1),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help=f"some of {', '.join(CASES)}")
    names = parser.parse_args().names or list(CASES)
    if unknown := set(names) - CASES.keys():
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    os.environ["PYTHONPATH"] = str(TOOLKIT)
    print(f"{len(os.sched_getaffinity(0))} cores; no tool caches a result\n")
    print("| Wheel | `tfci audit` | Beside | Ratio | Target | |")
    print("|---|---|---|---|---|---|")
    results = [CASES[name]() for name in names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
