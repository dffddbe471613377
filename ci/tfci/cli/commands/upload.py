"""`tfci upload`: publish the artifacts that passed, by their receipts."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.release.destinations import read_destinations


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        metavar="FOLDER",
        help="an output folder, or the URI of a staging folder (default: TFCI_OUTPUT_DIR)",
    )
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="check the set and read the destinations, but change nothing",
    )
    parser.add_argument(
        "--attest", action="store_true", help="send the index a PEP 740 attestation with each file"
    )


def run(args: argparse.Namespace, context: Context) -> int:

    settings = context.settings(complete=False)
    destinations = read_destinations(settings)
    sources = [name if "://" in name else str(context.cwd / name) for name in args.folders]
    context.need_packages()
    from tfci.release.publish import publish

    environ = {**context.environ, **settings.extra}
    sources = sources or [str(settings.output_dir)]
    publish(sources, destinations, settings, environ, dry_run=args.dry_run, attest=args.attest)
    return 0
