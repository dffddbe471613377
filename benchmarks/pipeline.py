"""Times `ci/wheel.sh` beside a plain shell pipeline, on two fresh clones of this repository.

    ci/dev.sh benchmarks/pipeline.py

It starts from an empty cache, and measures what is committed. tfci runs in a container, as it does
by default; the peer runs on the host. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from tfci.base.files import remove_tree

REPO = Path(__file__).resolve().parents[1]
EDITED = "tensorflow/python/ops/nn_ops.py"
RUNS = 3
MOST_BEYOND = 0.1


def timed(argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str]) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=cwd, env=env, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{argv} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return time.perf_counter() - start, done.stdout


def edit(checkout: Path) -> None:
    with (checkout / EDITED).open("a") as stream:
        stream.write(f"_EDITED = {time.time_ns()}\n")


def medians(*runs: Callable[[], float]) -> list[float]:
    """The contestants take turns, so that a slow minute hits them alike."""
    rounds = [[run() for run in runs] for _ in range(RUNS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def check_same_tests(record: Any, junit: Path) -> None:
    ours = sum(len(target["cases"]) for target in record["tests"])
    theirs = len(ElementTree.parse(junit).findall(".//testcase"))
    if ours != theirs:
        sys.exit(f"tfci ran {ours} cases, and plain_pipeline.sh {theirs}. Give it the same suites.")
    print(f"Each side ran {ours} cases.")


def beyond_bazel(seconds: float, record: Any) -> float:
    """Return what a run cost besides Bazel's build and the tests, as a share of those two."""
    bazel = sum(step["seconds"] for step in record["steps"] if step["name"] in ("build", "tests"))
    return float((seconds - bazel) / bazel)


def longer_steps(record: Any) -> str:
    steps = [step for step in record["steps"] if step["seconds"] >= 0.02]
    return ", ".join(f"{step['name']} {step['seconds']:.2f}" for step in steps)


def measure(folder: Path, env: Mapping[str, str]) -> bool:
    ours, theirs = folder / "a clone", folder / "plain"
    for clone in (ours, theirs):
        subprocess.run(["git", "clone", "--quiet", REPO, clone], check=True)

    edits: list[tuple[float, Any]] = []

    def tfci(*, edited: bool = False) -> float:
        if edited:
            edit(ours)
        seconds = timed(["ci/wheel.sh"], ours, env)[0]
        record = json.loads((ours / "build_output" / "run.json").read_bytes())
        print(f"tfci, {seconds:.2f} s: {longer_steps(record)}", flush=True)
        if edited:
            edits.append((seconds, record))
        return seconds

    def plain(*, edited: bool = False) -> float:
        if edited:
            edit(theirs)
        return timed([theirs / "benchmarks" / "plain_pipeline.sh", folder / "out"], theirs, peer)[0]

    set_up = timed(["ci/tfci.sh", "doctor"], ours, env)[0]
    dump = [
        "ci/tfci.sh",
        "shell",
        "--",
        "python3",
        "-c",
        "import json, os; print(json.dumps({**os.environ}))",
    ]
    peer = json.loads(timed(dump, theirs, {**env, "TFCI_DOCKER_ENABLE": "0"})[1])
    os.sync()  # Or the first contestant would pay for writing the toolchain out.
    cold = [tfci(), plain()]
    unchanged = medians(tfci, plain)
    changed = medians(lambda: tfci(edited=True), lambda: plain(edited=True))
    (settings,) = medians(lambda: timed(["ci/tfci.sh", "env"], ours, env)[0])

    record = edits[-1][1]
    check_same_tests(record, folder / "out" / "junit.xml")
    print(f"tfci's engine: {record['engine']['name']}; {len(os.sched_getaffinity(0))} CPUs")
    ratios = {
        "Cold build": (cold, 1.0),
        "Nothing changed": (unchanged, 0.05),
        "One Python line changed": (changed, 0.55),
    }
    print("\n| Case | tfci | Plain pipeline | Ratio | Target |\n|---|---|---|---|---|")
    for case, ((mine, other), target) in ratios.items():
        print(f"| {case} | {mine:.1f} s | {other:.1f} s | {mine / other:.3f} | {target} |")
    beyond = statistics.median(beyond_bazel(*each) for each in edits)
    print(f"| An edit, beyond Bazel's build and the tests | | | {beyond:.3f} | {MOST_BEYOND} |")
    limits = {
        "Set-up and cold build, from an empty cache": (set_up + cold[0], 480),
        "Nothing changed": (unchanged[0], 5),
        "`tfci env`": (settings, 0.3),
    }
    print("\n| Case | tfci | Target |\n|---|---|---|")
    for case, (seconds, limit) in limits.items():
        print(f"| {case} | {seconds:.2f} s | {limit} s |")

    venv = folder / "out" / "venv" / "bin" / "python"
    print(flush=True)
    matmul = subprocess.run([venv, "-I", REPO / "benchmarks" / "matmul.py"]).returncode
    met = [mine / other <= target for (mine, other), target in ratios.values()]
    met.append(beyond <= MOST_BEYOND)
    return all([*met, *(seconds <= limit for seconds, limit in limits.values()), matmul == 0])


def main() -> int:
    folder = Path(tempfile.mkdtemp(prefix="tfci-benchmark-")).resolve()
    env = {name: value for name, value in os.environ.items() if not name.startswith("TFCI")}
    env |= {"TFCI": "py311,linux_x86", "TFCI_CACHE_DIR": str(folder / "cache")}
    # The script names its Pythons by their paths too. A shim such as pyenv's takes 0.1 s.
    env["PYTHON"] = os.path.realpath(sys.executable)
    try:
        return 0 if measure(folder, env) else 1
    finally:
        subprocess.run(
            [REPO / "ci" / "tfci.sh", "clean", "--all"],
            cwd=folder,
            env={**env, "TFCI": ""},
            capture_output=True,
        )
        remove_tree(folder)


if __name__ == "__main__":
    sys.exit(main())
