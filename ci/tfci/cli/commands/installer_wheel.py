"""`tfci installer-wheel`: wheels of another name that only install the real one."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfci.cli.commands.wheel import given_wheel
from tfci.cli.context import Context
from tfci.pipelines import add_pipeline_arguments, launch, make_layout

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.add_argument(
        "--from", dest="given", type=Path, metavar="FILE", help="the real wheel, if it is built"
    )


def run(args: argparse.Namespace, context: Context) -> int:
    from tfci.pipelines.installer import Installers
    from tfci.pipelines.version import version_suffix
    from tfci.pipelines.wheel.lane import Lane

    layout = make_layout(context, bazel_args=args.passed_on)
    real = Lane(
        title="",
        settings=layout.settings,
        layout=layout,
        given=given_wheel(args.given, []) if args.given else None,
        version_suffix=version_suffix(layout.settings, context.environ),
    )
    installers = Installers(real)
    return launch(
        args.command, installers.steps(), layout, args, context, prepare=installers.clear_earlier
    )
