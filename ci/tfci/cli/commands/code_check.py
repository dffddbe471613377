"""`tfci code-check`: the linters, and the build's hygiene."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.pipelines import add_pipeline_arguments, launch, make_layout

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.add_argument(
        "--changed",
        nargs="?",
        const="",
        metavar="REF",
        help="lint only what changed since the branch left REF, by default the main branch",
    )


def run(args: argparse.Namespace, context: Context) -> int:
    from tfci.pipelines.code_check import files, hygiene, linters

    layout = make_layout(context, bazel_args=args.passed_on)
    every = files.project_files(layout.settings, context.environ)
    changed = None
    if args.changed is not None:
        changed = files.changed_files(layout.settings, context.environ, args.changed)
    steps = [
        *linters.steps(layout, every, changed),
        *hygiene.steps(layout, every, with_bazel=changed is None),
    ]
    return launch(args.command, steps, layout, args, context)
