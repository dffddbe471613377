"""`tfci sdist`: the source archive, with a receipt."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.cli.launch import add_pipeline_arguments, launch, make_request
from tfci.cli.release import source_of_run
from tfci.cli.selection import for_sdist
from tfci.pipelines.sdist import plan_sdist


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.epilog = None


def run(args: argparse.Namespace, context: Context) -> int:
    with source_of_run(for_sdist(context)) as inner:
        return launch(plan_sdist(make_request(args, inner)), args, inner)
