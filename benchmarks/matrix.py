"""Measures the Python matrix and remote builds, on the sample and on clones of this repository.

    ci/dev.sh benchmarks/matrix.py [sample] [pythons] [remote]

`sample` builds the project that `tfci init` writes. Each other part compiles what is committed once.
The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tfci.base.files import remove_tree

REPO = Path(__file__).resolve().parents[1]
PYTHONS = ["3.10", "3.11", "3.12", "3.13", "3.14"]
Row = tuple[str, str, str, bool]
"""What was measured, the figure, the target, and whether it was met."""


@dataclass
class Clone:
    root: Path
    env: dict[str, str]
    program: str = "ci/tfci.sh"

    def tfci(self, addons: str, *arguments: str) -> str:
        env = {**self.env, "TFCI": f"py311,linux_x86,{addons}".rstrip(",")}
        argv = [self.program, *arguments]
        done = subprocess.run(argv, cwd=self.root, env=env, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"{argv} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
        return done.stdout

    def run(self, addons: str, *arguments: str) -> Any:
        """Return the record of a pipeline's run."""
        self.tfci(addons, *arguments)
        return json.loads((self.root / "build_output" / "run.json").read_bytes())

    def setting(self, name: str) -> str:
        return str(json.loads(self.tfci("", "env", "--json"))["variables"][name]["value"])


@contextlib.contextmanager
def cloned(root: Path, env: dict[str, str]) -> Iterator[Clone]:
    """A new path has no Bazel state, so its first build is cold."""
    subprocess.run(["git", "clone", "--quiet", REPO, root], check=True)
    clone = Clone(root, env)
    try:
        yield clone
    finally:
        clone.tfci("", "clean")


def sample(folder: Path, env: dict[str, str]) -> Iterator[Row]:
    """Five Pythons from cold, and then three times with nothing changed."""
    project = Clone(folder / "sample", env, str(REPO / "ci" / "tfci.sh"))
    project.root.mkdir()
    project.tfci("", "init")
    who = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for words in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=Start"]):
        subprocess.run(["git", *who, *words], cwd=project.root, check=True)
    times: list[float] = []
    wheels = []
    try:
        for _ in range(4):
            began = time.perf_counter()
            record = project.run("", "wheel", f"--python={','.join(PYTHONS)}")
            (installing,) = (s["seconds"] for s in record["steps"] if s["name"] == "toolchain")
            # Installing five Pythons would flatter the ratio.
            times.append(time.perf_counter() - began - (0 if times else installing))
            wheels.append({artifact["sha256"] for artifact in record["artifacts"]})
    finally:
        project.tfci("", "clean")
    cold, unchanged = times[0], statistics.median(times[1:])
    figure = f"{unchanged:.1f} s / {cold:.0f} s = {unchanged / cold:.3f}"
    yield "The sample, unchanged against cold", figure, "at most 0.1", unchanged <= cold / 10
    same = all(each == wheels[0] for each in wheels)
    yield "Its wheels keep their bytes", str(same), "True", same


def pythons(folder: Path, env: dict[str, str]) -> Iterator[Row]:
    """The wheels are made in turn, so a run for five begins with the whole run for one."""
    with cloned(folder / "matrix", env) as clone:
        record = clone.run("", "wheel", f"--python={','.join(PYTHONS)}")
    steps = {step["name"]: step for step in record["steps"]}
    set_up = steps["toolchain"]["seconds"]  # Installing five Pythons would flatter the ratio.
    # The wheels go out together at the end, so the first is done when its tests are.
    ends = [steps[f"tests ({PYTHONS[0]})"], steps[f"collect ({PYTHONS[-1]})"]]
    one, five = (step["start"] + step["seconds"] - set_up for step in ends)
    print(f"Engine: {record['engine']['name']}")
    for version in PYTHONS:
        own = [step for name, step in steps.items() if name.endswith(f"({version})")]
        times = ", ".join(f"{step['name'].split()[0]} {step['seconds']:.1f}" for step in own)
        print(f"{version}: {own[0]['note']}; {times}")
    figure = f"{five:.0f} s / {one:.0f} s = {five / one:.2f}"
    yield "Five Pythons against one, from cold", figure, "at most 1.6", five <= 1.6 * one


@contextlib.contextmanager
def server(env: dict[str, str]) -> Iterator[dict[str, str]]:
    """Yield `env` with the settings that lead to a new, empty server."""
    argv = [str(REPO / "ci" / "tfci.sh"), "remote-server"]
    with subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            words = process.stdout.readline().split()[1:] or sys.exit("The server did not start.")
            yield env | dict(word.split("=", 1) for word in words)
        finally:
            process.terminate()


def sees(clone: Clone, addons: str, path: str) -> bool:
    """Tell whether an action finds `path`."""
    command = f"(test -e {shlex.quote(path)} && echo yes || echo no) >$@ # {addons}"
    rule = f'genrule(name = "look", outs = ["seen"], cmd = {json.dumps(command)})\n'
    (clone.root / "look").mkdir(exist_ok=True)
    (clone.root / "look" / "BUILD").write_text(rule)
    clone.tfci(addons, "shell", "--", "bazel", "build", "//look")
    return (clone.root / "bazel-bin" / "look" / "seen").read_text() == "yes\n"


def remote(folder: Path, env: dict[str, str]) -> Iterator[Row]:
    """One clone builds on the worker, which fills the cache that the other then reads."""
    # A wheel's tests read that machine's own install, so they always run and are not counted.
    env = env | {"TFCI_WHL_BAZEL_TEST_ENABLE": "0"}
    with server(env) as env, contextlib.ExitStack() as stack:
        first = stack.enter_context(cloned(folder / "first", env))
        only_remote = ["--strategy=CppCompile=remote"]
        built = first.run("rbe,remote_cache_push", "wheel", "--", *only_remote)
        query = f"mnemonic(CppCompile, deps({first.setting('TFCI_WHL_TARGET')}))"
        sources = first.tfci(
            "rbe", "shell", "--", "bazel", "aquery", "--noinclude_artifacts", query
        )
        toolchains = f"{first.setting('TFCI_CACHE_DIR')}/toolchains"
        here, there = (sees(first, addons, toolchains) for addons in ("", "rbe"))
        yield "A local action sees the client's cache", str(here), "True", here
        yield "An action on the worker sees it", str(there), "False", not there

        elsewhere = env | {"TFCI_CACHE_DIR": str(folder / "another cache")}
        second = stack.enter_context(cloned(folder / "a second" / "checkout", elsewhere))
        reused = second.run("remote_cache", "wheel")
        yield from _judge(built, reused, sources.count("Mnemonic: CppCompile"))


def _judge(built: Any, reused: Any, compiles: int) -> Iterator[Row]:
    executed = built["build"]["remote_executed"]
    hits = reused["build"]["remote_hits"]
    total = hits + reused["build"]["executed"]
    same = built["artifacts"][0]["sha256"] == reused["artifacts"][0]["sha256"]
    for name, record in (("On the worker", built), ("From the cache", reused)):
        (step,) = (step for step in record["steps"] if step["name"] == "build")
        print(f"{name}, engine {record['engine']['name']}: {step['seconds']:.0f} s; {step['note']}")
    yield (
        "Actions on the worker",
        str(executed),
        f"over {compiles} compiles",
        executed > compiles > 0,
    )
    yield "Remote hits, second checkout", f"{hits} of {total}", "95%", hits >= 0.95 * total > 0
    yield "Its wheel has the same bytes", str(same), "True", same


def main() -> int:
    parts = {"sample": sample, "pythons": pythons, "remote": remote}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; by default all"
    )
    parser.add_argument("--host", action="store_true", help="use no container")
    args = parser.parse_args()
    if unknown := set(args.parts) - parts.keys():
        parser.error(f"there is no part {unknown.pop()!r}")
    env = {k: v for k, v in os.environ.items() if not k.startswith("TFCI") or k == "TFCI_CACHE_DIR"}
    env |= {"TFCI_DOCKER_ENABLE": "0"} if args.host else {}
    folder = Path(tempfile.mkdtemp(prefix="tfci-benchmark-")).resolve()
    status = 0
    try:
        for name in args.parts or parts:
            for case, figure, target, met in parts[name](folder, env):
                print(
                    f"{'met' if met else 'MISSED':<7} {case}: {figure} (target: {target})",
                    flush=True,
                )
                status |= not met
    finally:
        remove_tree(folder)
    return status


if __name__ == "__main__":
    sys.exit(main())
