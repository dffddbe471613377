"""Writes compile_commands.json from Bazel's action graph, with paths that work on the host."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfci.backends.bazel import events
from tfci.backends.bazel.client import BazelStep
from tfci.backends.bazel.invoke import explain_failure, run_bazel
from tfci.backends.bazel.server import output_base
from tfci.backends.bazel.workspace import Workspace
from tfci.base.errors import CheckError
from tfci.base.files import write_json
from tfci.base.text import count
from tfci.engine.command import SCRATCH, Command
from tfci.engine.plan import Lane
from tfci.engine.step import Work

FILE = "compile_commands.json"
_ACTIONS = SCRATCH / "actions.json"
_BAZEL_PATH = re.compile(r"^(-I|-B|-isystem|-iquote|--sysroot=)?(external|bazel-out)/")
_UNKNOWN_TO_CLANG = ("-fno-canonical-system-headers",)


def add_step(lane: Lane, workspace: Workspace) -> None:
    client, options = workspace.client(), workspace.arguments
    inputs = ["//...", "--output_groups=compilation_prerequisites_INTERNAL_", *options]
    query = ["mnemonic(CppCompile, //...)", "--output=jsonproto", "--noinclude_artifacts", *options]
    ask = replace(client.command("aquery", query).without_reporting(), stdout=_ACTIONS)
    step = WriteCompileCommands(
        client.command("build", inputs), ask, client.root, workspace.layout.work
    )
    lane.add("compile commands", f"generate headers, and write {FILE}", step)


@dataclass(frozen=True)
class WriteCompileCommands(BazelStep[None]):
    generate: Command
    ask: Command
    root: Path
    work_folder: Path

    def commands(self) -> Sequence[Command]:
        return [self.generate, self.ask]

    def run(self, work: Work) -> None:
        status, build = run_bazel(work, self.generate)
        if status != 0 or (status := work.attempt(self.ask)) != 0:
            raise explain_failure(work, status, build)
        actions = json.loads(Path(work.resolve(_ACTIONS)).read_bytes()).get("actions", [])
        # Each build replants the links in the execution root's own `external`.
        base = output_base(self.work_folder, work.runner.engine)
        places = {"external": base, "bazel-out": Path(build.execution_root)}
        entries = {}
        for found in actions:
            words = [
                _BAZEL_PATH.sub(lambda m: f"{m[1] or ''}{places[m[2]] / m[2]}/", events.text(word))
                for word in found["arguments"]
                if word not in _UNKNOWN_TO_CLANG
            ]
            if "-c" in words:
                file = words[words.index("-c") + 1]
                entries[file] = {"directory": str(self.root), "file": file, "arguments": words}
        if not entries:
            raise CheckError("No target under //... compiles C or C++.")
        write_json(self.root / FILE, [entries[file] for file in sorted(entries)])
        work.run.observer.say(f"Wrote {self.root / FILE}: {count(len(entries), 'file')}.")
