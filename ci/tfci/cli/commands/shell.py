"""`tfci shell`: a shell, or one command, in the build environment."""

from __future__ import annotations

import argparse
import contextlib
import sys

from tfci.cli.context import Context

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--compile-commands",
        action="store_true",
        help="write compile_commands.json, and start no shell; what follows -- goes to Bazel",
    )
    parser.epilog = "What follows -- is run in place of bash."


def run(args: argparse.Namespace, context: Context) -> int:
    from tfci.base.text import one_line
    from tfci.engine.output import create_output_dir
    from tfci.engine.record import EngineRecord
    from tfci.pipelines import make_layout
    from tfci.pipelines.preflight import check_machine
    from tfci.runner.runner import open_runner

    layout = make_layout(context, bazel_args=args.passed_on)
    if args.compile_commands:
        from tfci.backends.bazel import compile_commands
        from tfci.pipelines.aside import run_aside

        run_aside([compile_commands.step(layout)], layout, context)
        return 0
    check_machine(layout)
    create_output_dir(layout.settings.output_dir)
    engine = EngineRecord()
    with contextlib.closing(layout.toolchain):
        layout.toolchain.ensure(*layout.groups)
        with open_runner(layout, engine) as runner:
            if engine.name == "host":
                for name, cause in engine.failures.items():
                    print(
                        f"tfci: on the host, since {name} failed: {one_line(cause)}",
                        file=sys.stderr,
                    )
            cwd = context.cwd.resolve()
            return runner.enter(
                args.passed_on or ["bash", "--norc"],
                cwd if cwd.is_relative_to(layout.root) else layout.root,
            )
