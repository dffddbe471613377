"""`tfci wheel`: the main job."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfci.cli.context import Context
from tfci.cli.launch import add_pipeline_arguments, launch, make_request
from tfci.pipelines.wheel import WheelOptions, plan_wheel
from tfci.settings.variables import General

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.add_argument("--python", metavar="3.10,3.11", help="build a wheel for each of these")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--from", dest="given", type=Path, metavar="FILE", help="check a wheel built elsewhere"
    )
    source.add_argument(
        "--check-reproducible", action="store_true", help="build twice, and compare"
    )


def run(args: argparse.Namespace, context: Context) -> int:
    versions = dict.fromkeys((args.python or "").replace(",", " ").split())
    contexts = [context.with_variables(**{General.python.name: v}) for v in versions] or [context]
    options = WheelOptions(
        settings=[each.settings() for each in contexts],
        given=args.given and args.given.absolute(),
        check_reproducible=args.check_reproducible,
    )
    return launch(plan_wheel(make_request(args, contexts[0]), options), args, contexts[0])
