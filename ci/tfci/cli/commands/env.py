"""`tfci env`: each setting, with the file and line that set it."""

from __future__ import annotations

import argparse
import json
import shlex
import sys
from pathlib import Path

from tfci.base.text import printable
from tfci.cli.context import Context


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--envs-dir", type=Path, metavar="D", help="the folder of env files")


def run(args: argparse.Namespace, context: Context) -> int:
    context.envs_dir = args.envs_dir
    # ci/official also has lines without a Python or a platform, for drivers that build nothing.
    settings = context.settings(complete=not context.project().official)
    shown = settings.shown()
    warnings = [settings.mask(warning) for warning in settings.warnings]
    notes = [settings.mask(note) for note in settings.notes]
    for kind, lines in (("warning", warnings), ("note", notes)):
        for line in lines:
            print(f"tfci: {kind}: {printable(line)}", file=sys.stderr)
    if args.json:
        variables = {
            name: {"value": shown[name], "origin": value.origin, "overrides": value.overrides}
            for name, value in settings.values.items()
        }
        print(json.dumps({"variables": variables, "warnings": [*warnings, *notes]}, indent=2))
        return 0
    for name, value in settings.values.items():
        assignment = f"{name}={shlex.quote(shown[name]) if shown[name] else ''}"
        origin = f"{value.origin}, over {value.overrides}" if value.overrides else value.origin
        print(printable(f"{assignment:<68}  # {origin}"))
    return 0
