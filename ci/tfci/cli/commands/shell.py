"""`tfci shell`: a shell, or one command, in the build environment."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace

from tfci.backends.bazel import compile_commands
from tfci.backends.pep517 import Pep517
from tfci.base.text import one_line
from tfci.cli.aside import run_aside
from tfci.cli.context import Context
from tfci.cli.launch import make_request
from tfci.pipelines.start import start, start_bazel

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--compile-commands",
        action="store_true",
        help="write compile_commands.json, and start no shell; what follows -- goes to Bazel",
    )
    parser.epilog = "What follows -- is run in place of bash."


def run(args: argparse.Namespace, context: Context) -> int:
    request = make_request(args, context)
    if args.compile_commands:
        pipeline = start_bazel(request, purpose="shell")
        compile_commands.add_step(pipeline.plan.lane(), pipeline.backend.workspace)
        with run_aside(pipeline):
            return 0
    # The words after `--` are a command. Only Bazel's may name a folder that must be mounted.
    if request.settings.build.backend != "bazel":
        request = replace(request, arguments=())
    set_up = start(request, purpose="shell")
    with run_aside(set_up) as done:
        assert done.runner is not None
        if done.runner.engine == "host":
            for name, cause in done.record.engine.failures.items():
                print(f"tfci: on the host, since {name} failed: {one_line(cause)}", file=sys.stderr)
        cwd, root = context.cwd.resolve(), request.settings.root
        argv = args.passed_on or ["bash", "--norc"]
        if isinstance(set_up.backend, Pep517):
            argv = done.resources.enter_context(set_up.backend.with_tools(argv))
        return done.runner.enter(argv, cwd if cwd.is_relative_to(root) else root)
