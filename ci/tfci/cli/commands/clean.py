"""`tfci clean`: shows and frees what tfci made."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.housekeeping.clean import clean
from tfci.housekeeping.sweep import Sweeper


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show the sizes, and free nothing")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument(
        "--all", action="store_true", help="also free toolchains, downloads and other checkouts"
    )
    scope.add_argument(
        "--to-limits", action="store_true", help="free only what is past the two size limits"
    )
    parser.epilog = "The artifacts that passed, the latest run, and whatever a run is using stay."


def run(args: argparse.Namespace, context: Context) -> int:
    settings = context.settings(complete=False)
    sweeper = Sweeper(settings, context.toolchain)
    clean(settings, sweeper, everything=args.all, to_limits=args.to_limits, dry_run=args.dry_run)
    return 0
