"""`tfci code-check`: the linters, and the build's hygiene."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.cli.launch import add_pipeline_arguments, launch, make_request
from tfci.pipelines.code_check import plan_code_check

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
    pipeline = plan_code_check(make_request(args, context), changed_since=args.changed)
    return launch(pipeline, args, context)
