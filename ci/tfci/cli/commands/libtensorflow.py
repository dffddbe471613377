"""`tfci libtensorflow`: the C library's archive."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.pipelines import add_pipeline_arguments, launch, make_layout

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)


def run(args: argparse.Namespace, context: Context) -> int:
    from tfci.pipelines.library import Library, check_settings
    from tfci.pipelines.version import version_suffix

    layout = make_layout(context, bazel_args=args.passed_on)
    check_settings(layout.settings)
    library = Library(layout, version_suffix(layout.settings, context.environ))
    return launch(
        args.command, library.steps(), layout, args, context, prepare=library.clear_earlier
    )
