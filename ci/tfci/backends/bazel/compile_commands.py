"""Writes compile_commands.json from Bazel's action graph, with paths that work on the host."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from pathlib import Path

from tfci.backends.bazel import events
from tfci.backends.bazel.invoke import bazel_command, explain_failure, run_bazel
from tfci.base.errors import CheckError
from tfci.base.files import write_json
from tfci.base.text import count
from tfci.engine import Step
from tfci.engine.job import Job
from tfci.runner.layout import Layout

FILE = "compile_commands.json"
_BAZEL_PATH = re.compile(r"^(-I|-B|-isystem|-iquote|--sysroot=)?(external|bazel-out)/")
_UNKNOWN_TO_CLANG = ("-fno-canonical-system-headers",)


def step(layout: Layout) -> Step:
    settings, options = layout.settings, layout.bazel_args
    inputs = ["//...", "--output_groups=compilation_prerequisites_INTERNAL_", *options]
    generate = bazel_command(settings, "build", inputs)
    query = ["mnemonic(CppCompile, //...)", "--output=jsonproto", "--noinclude_artifacts", *options]
    graph = layout.work / "actions.json"
    ask = replace(bazel_command(settings, "aquery", query).without_reporting(), stdout=graph)

    def action(job: Job) -> None:
        status, build = run_bazel(job, generate)
        if status != 0 or (status := job.attempt(ask)) != 0:
            raise explain_failure(job, status, build)
        actions = json.loads(graph.read_bytes()).get("actions", [])
        graph.unlink()
        # Each build replants the links in the execution root's own `external`.
        places = {"external": job.run.runner.output_base, "bazel-out": Path(build.execution_root)}
        entries = {}
        for found in actions:
            words = [
                _BAZEL_PATH.sub(lambda m: f"{m[1] or ''}{places[m[2]] / m[2]}/", events.text(word))
                for word in found["arguments"]
                if word not in _UNKNOWN_TO_CLANG
            ]
            if "-c" in words:
                file = words[words.index("-c") + 1]
                entries[file] = {"directory": str(layout.root), "file": file, "arguments": words}
        if not entries:
            raise CheckError("No target under //... compiles C or C++.")
        write_json(layout.root / FILE, [entries[file] for file in sorted(entries)])
        job.run.live.say(f"Wrote {layout.root / FILE}: {count(len(entries), 'file')}.")

    does = f"generate headers, and write {FILE}"
    return Step(name="compile commands", does=does, commands=[generate, ask], action=action)
