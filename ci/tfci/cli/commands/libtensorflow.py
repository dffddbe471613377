"""`tfci libtensorflow`: the C library's archive."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.cli.launch import add_pipeline_arguments, launch, make_request
from tfci.cli.release import source_of_run
from tfci.pipelines.library import plan_library

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)


def run(args: argparse.Namespace, context: Context) -> int:
    with source_of_run(context) as inner:
        return launch(plan_library(make_request(args, inner)), args, inner)
