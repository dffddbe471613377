"""Pipelines turn settings into steps. This module has what they all share on the command line."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from tfci.base.text import printable
from tfci.cli.context import Context
from tfci.engine import Step, describe

if TYPE_CHECKING:
    from tfci.engine.job import Run
    from tfci.runner.layout import Layout


def add_pipeline_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="print the steps, and run nothing")
    parser.add_argument("--force", action="store_true", help="reuse no earlier gate or test result")
    parser.add_argument("-v", "--verbose", action="store_true", help="show all output as it comes")
    parser.epilog = "What follows -- is passed to Bazel."


def make_layout(
    context: Context, *, pythons: Sequence[str] = (), bazel_args: Sequence[str] = ()
) -> Layout:
    """Return the layout for the settings, having checked that the lock and Bazel fit them."""
    from tfci.pipelines.preflight import check_project
    from tfci.runner.layout import Layout

    settings = context.settings()
    versions = [*pythons] or [settings.text("TFCI_PYTHON_VERSION")]
    layout = Layout(settings, context.toolchain(), versions, [*bazel_args])
    check_project(layout, dry_run=context.dry_run)
    return layout


def launch(
    pipeline: str,
    steps: Sequence[Step],
    layout: Layout,
    args: argparse.Namespace,
    context: Context,
    *,
    prepare: Callable[[Run], None] = lambda _: None,
) -> int:
    """Run `steps` after the set-up and the preflight, or print them all for `--dry-run`."""
    from tfci.backends.bazel.remote import step as remote
    from tfci.engine.execute import execute
    from tfci.pipelines.preflight import first_steps

    steps = [*first_steps(layout), *remote.steps(layout), *steps]
    if not args.dry_run:
        return execute(
            pipeline,
            steps,
            layout,
            context,
            force=args.force,
            verbose=args.verbose,
            prepare=prepare,
        )
    mask = layout.settings.mask
    for warning in layout.settings.warnings:
        print(f"tfci: warning: {printable(mask(warning))}", file=sys.stderr)
    print(printable(mask(describe(steps))))
    return 0
