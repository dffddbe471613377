"""`tfci installer-wheel`: wheels of another name that only install the real one."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfci.cli.context import Context
from tfci.cli.launch import add_pipeline_arguments, launch, make_request
from tfci.cli.release import source_of_run
from tfci.pipelines.installer import plan_installers

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.add_argument(
        "--from", dest="given", type=Path, metavar="FILE", help="the real wheel, if it is built"
    )


def run(args: argparse.Namespace, context: Context) -> int:
    real_wheel = args.given and args.given.absolute()
    with source_of_run(context) as inner:
        return launch(plan_installers(make_request(args, inner), real_wheel), args, inner)
