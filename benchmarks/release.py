"""Times the wheels of two real projects, beside cibuildwheel in the same Docker engine.

    ci/dev.sh benchmarks/release.py [--projects markupsafe,kiwisolver] [--rows cold,same,edit]

docs/benchmarks.md has the method. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.base.cache import Cache, default_cache_dir
from tfci.base.files import remove_tree

REPO = Path(__file__).resolve().parents[1]
IMAGE = "localhost/tfci-benchmark-manylinux:1"
PEER = "cibuildwheel==4.4.0"
PYTHONS = ["3.10", "3.11", "3.12", "3.13", "3.14"]
ONE_PYTHON = ["3.12"]
ROWS = {
    "cold": "Five Pythons, cold",
    "same": "Five Pythons, nothing changed",
    "edit": "One Python, after an edit to one native source",
}


@dataclass(frozen=True, kw_only=True)
class Project:
    url: str
    sha256: str
    tests: str
    edited: str
    targets: dict[str, float]
    """For each row, how many times as fast as cibuildwheel tfci must be."""


PROJECTS = {
    "markupsafe": Project(
        url="https://files.pythonhosted.org/packages/38/9b/"
        "e422a865e1d5d57d0e509b4e0bf1c1a70a7f6382c29a5aa428df994c8bc8/markupsafe-3.0.4.tar.gz",
        sha256="2e9ad7dd851bf45fab9f75cbff4cb493fee9979e8d8c7c9c3ee119022518edd6",
        tests="tests",
        edited="src/markupsafe/_speedups.c",
        targets={"cold": 2.5, "same": 15, "edit": 2.5},
    ),
    "kiwisolver": Project(
        url="https://files.pythonhosted.org/packages/ba/07/"
        "bd78e6a8fae171ea041ef5bba3ed21a003522fa088834b069b1909981f30/kiwisolver-1.5.1.tar.gz",
        sha256="f1303ef2eec81262a4b708c3e858afe58d7c75ad91c1c05266eda7673369859a",
        tests="py/tests",
        edited="py/src/term.cpp",
        targets={"cold": 1.8, "same": 50, "edit": 4},
    ),
}


@dataclass(frozen=True)
class Run:
    seconds: float
    passed: list[int]
    """How many tests passed on each Python."""


def timed(argv: Sequence[str | Path], cwd: Path, env: dict[str, str]) -> tuple[float, str]:
    """Return the seconds that a command took, and all that it printed."""
    began = time.monotonic()
    done = subprocess.run(
        argv, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode != 0:
        sys.exit(f"{argv} failed:\n{done.stdout[-6000:]}")
    return time.monotonic() - began, done.stdout


class Bench:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # A cache of its own, so that emptying it takes nothing from the user. Toolchains stay.
        usual = Path(os.environ.get("TFCI_CACHE_DIR") or default_cache_dir(os.environ)).resolve()
        self._cache = Cache(usual.with_name(f"{usual.name}-benchmark"))
        heeded = ("TFCI", "CIBW", "GITHUB_", "PYTEST_", "PYTHONPATH")
        self._env = {k: v for k, v in os.environ.items() if not k.startswith(heeded)}
        self._ours = self._env | {
            "TFCI_CACHE_DIR": str(self._cache.root),
            "TFCI_DOCKER_ENGINE": "docker",
            "PYTHON": os.path.realpath(sys.executable),
        }
        self._peer = folder / "peer" / "bin"

    def install(self) -> None:
        """Give both sides their programs and images, and let each build once, off the clock."""
        inspect = ["docker", "image", "inspect", IMAGE]
        if subprocess.run(inspect, capture_output=True).returncode != 0:
            print(f"Making {IMAGE}, once.", flush=True)
            timed([REPO / "benchmarks" / "release_image.sh", IMAGE, *PYTHONS], REPO, self._env)
        timed([sys.executable, "-m", "venv", self._peer.parent], REPO, self._env)
        timed([self._peer / "pip", "install", PEER], REPO, self._env)
        project = PROJECTS["markupsafe"]
        root = self.unpack(project, "warm-up")
        try:
            self.tfci(project, root, PYTHONS, must_run=False)
            self.cibuildwheel(project, root, ONE_PYTHON)
        finally:
            self.stop_container(root)

    def unpack(self, project: Project, name: str) -> Path:
        with urllib.request.urlopen(project.url, timeout=120) as response:
            content = response.read()
        if hashlib.sha256(content).hexdigest() != project.sha256:
            sys.exit(f"{project.url} does not have the SHA-256 {project.sha256}.")
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            archive.extractall(self._folder / name, filter="data")
        (root,) = (self._folder / name).iterdir()
        return root

    def empty_caches(self) -> None:
        """No result, object or fetched package is left. A new path has no state either."""
        for folder in (self._cache.store, self._cache.ccache):
            remove_tree(folder)

    def stop_container(self, root: Path) -> None:
        timed([REPO / "ci" / "tfci.sh", "clean"], root, self._ours)

    def tfci(self, project: Project, root: Path, pythons: list[str], *, must_run: bool) -> Run:
        """With `must_run`, no build and no test may come from the store."""
        env = self._ours | {
            "TFCI_WHL_TEST_REQUIRES": "pytest",
            "TFCI_WHL_TEST_COMMAND": f"python -m pytest {{project}}/{project.tests}",
            "TFCI_OUTPUT_DIR": str(root.parent / "of-tfci"),
        }
        argv: list[str | Path] = [REPO / "ci" / "tfci.sh", "wheel", f"--python={','.join(pythons)}"]
        seconds, _ = timed(argv, root, env)
        record = json.loads((root.parent / "of-tfci" / "run.json").read_bytes())
        for step in record["steps"]:
            is_main = step["name"].split()[0] in ("build", "tests")
            allowed = ("passed",) if must_run and is_main else ("passed", "cached")
            if step["status"] not in allowed:
                sys.exit(f"tfci's step {step['name']} was {step['status']}.")
        if len(record["artifacts"]) != len(pythons):
            sys.exit(f"tfci made {len(record['artifacts'])} wheels for {pythons}.")
        cases = [[case["status"] for case in target["cases"]] for target in record["tests"]]
        return Run(seconds, [statuses.count("passed") for statuses in cases])

    def cibuildwheel(self, project: Project, root: Path, pythons: list[str]) -> Run:
        builds = [f"cp{version.replace('.', '')}-manylinux_x86_64" for version in pythons]
        env = self._env | {
            "CIBW_BUILD": " ".join(builds),
            "CIBW_ARCHS": "x86_64",
            "CIBW_BUILD_FRONTEND": "build[uv]",
            "CIBW_MANYLINUX_X86_64_IMAGE": IMAGE,
            # The network that tfci's container has, too.
            "CIBW_CONTAINER_ENGINE": "docker; create_args: --network=host; disable_host_mount: true",
            "CIBW_TEST_REQUIRES": "pytest",
            "CIBW_TEST_COMMAND": f"python -m pytest {{project}}/{project.tests}",
        }
        output = f"--output-dir={root.parent / 'of-cibuildwheel'}"
        seconds, said = timed([self._peer / "cibuildwheel", output], root, env)
        return Run(seconds, [int(n) for n in re.findall(r"^=+ (\d+) passed", said, re.MULTILINE)])


def measure(bench: Bench, name: str, rows: Sequence[str]) -> Iterator[tuple[str, Run, Run]]:
    """Yield each row with tfci's run and cibuildwheel's."""
    project = PROJECTS[name]
    root = bench.unpack(project, name)
    bench.empty_caches()
    try:
        if "cold" in rows or "same" in rows:
            # cibuildwheel keeps nothing between runs, so one run of it serves both rows.
            peer = bench.cibuildwheel(project, root, PYTHONS)
            yield "cold", bench.tfci(project, root, PYTHONS, must_run=True), peer
            yield "same", bench.tfci(project, root, PYTHONS, must_run=False), peer
        else:
            bench.tfci(project, root, ONE_PYTHON, must_run=True)
        if "edit" in rows:
            with (root / project.edited).open("a") as source:
                source.write("\nint added_by_the_benchmark(int number) { return number + 1; }\n")
            ours = bench.tfci(project, root, ONE_PYTHON, must_run=True)
            yield "edit", ours, bench.cibuildwheel(project, root, ONE_PYTHON)
    finally:
        bench.stop_container(root)


def judge(name: str, row: str, ours: Run, peer: Run) -> bool:
    """Print a row of the table, and return whether its target is met."""
    if ours.passed != peer.passed or not ours.passed or 0 in ours.passed:
        sys.exit(f"{name}: tfci passed {ours.passed} tests, and cibuildwheel {peer.passed}.")
    ratio, target = peer.seconds / ours.seconds, PROJECTS[name].targets[row]
    cells = [name, ROWS[row], sum(ours.passed), f"{ours.seconds:.1f} s", f"{peer.seconds:.1f} s"]
    cells += [f"{ratio:.2f}", f"{target:g}" + ("" if ratio >= target else ", MISSED")]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
    return ratio >= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--projects", default=",".join(PROJECTS), help="default: %(default)s")
    parser.add_argument("--rows", default=",".join(ROWS), help="default: %(default)s")
    args = parser.parse_args()
    names, rows = args.projects.split(","), args.rows.split(",")
    for unknown in [*set(names) - PROJECTS.keys(), *set(rows) - ROWS.keys()]:
        parser.error(f"there is no project or row {unknown!r}")

    all_met = True
    with tempfile.TemporaryDirectory(prefix="tfci-benchmark-") as folder:
        bench = Bench(Path(folder).resolve())
        bench.install()
        print("| Project | Case | Tests passed | tfci | cibuildwheel | Times as fast | Target |")
        print("|---|---|---|---|---|---|---|", flush=True)
        for name in names:
            for row, ours, peer in measure(bench, name, rows):
                if row in rows:
                    all_met &= judge(name, row, ours, peer)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
