"""`tfci verify`: installs and imports any wheel, on old systems too."""

from __future__ import annotations

import argparse
import contextlib
import json
import math
import shlex
import textwrap
from dataclasses import asdict
from pathlib import Path

from tfci.base.errors import CheckError, MachineError, UsageError
from tfci.base.text import one_line
from tfci.cli.context import Context
from tfci.verify import CHECKS, Check, VerifyOptions, verify_wheel

SCHEMA_VERSION = 1
_VERDICTS = {
    "passed": "passed",
    "partial": "passed in part: not all that the wheel promises could be tried",
    "not run": "NOT VERIFIED: a check could not run",
    "failed": "FAILED",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("wheel", type=Path, metavar="WHEEL", help="the wheel; its code is run on this machine")
    add("--json", action="store_true", help="print JSON")
    add("--python", default="", metavar="3.X", help="by default the oldest that the wheel accepts")
    add(
        "--import",
        dest="imports",
        action="append",
        default=[],
        metavar="MODULE",
        help="a module to import, in place of those found in the wheel (may be repeated)",
    )
    add("--code", default="", help="Python code to run after the imports, in every check")
    add("--checks", default=",".join(CHECKS), metavar="LIST", help="some of %(default)s")
    add("--pip-args", default="", metavar="OPTIONS", help="such as --pip-args='--find-links dist'")
    add(
        "--timeout",
        type=float,
        default=VerifyOptions.timeout,
        metavar="SECONDS",
        help="for one run of the imports and the code (default: %(default)s)",
    )
    add("--strict", action="store_true", help="exit with 3 if a check could only run in part")


def run(args: argparse.Namespace, context: Context) -> int:
    if not (math.isfinite(args.timeout) and args.timeout > 0):
        raise UsageError(f"{args.timeout:g} is not a timeout.", hint="Give seconds above 0.")
    try:
        pip_args = tuple(shlex.split(args.pip_args))
    except ValueError as error:
        raise UsageError(f"--pip-args: {error}.", hint="Quote it as for a shell.") from error
    options = VerifyOptions(
        python=args.python,
        imports=tuple(args.imports),
        only_imports=bool(args.imports),
        code=args.code,
        pip_args=pip_args,
        checks=tuple(args.checks.replace(",", " ").split()),
        timeout=args.timeout,
    )

    def show(check: Check) -> None:
        if not args.json:
            print(context.mask(_as_text(check)), flush=True)

    context.need_packages()
    with contextlib.closing(context.toolchain()) as toolchain:
        report = verify_wheel(args.wheel, options, toolchain, on_check=show)
    if args.json:
        value = {"schema_version": SCHEMA_VERSION, "status": report.status, **asdict(report)}
        print(context.mask(json.dumps(value, indent=2)))
    else:
        python = f" on Python {report.python}" if report.python else ""
        left_out = [name for name in CHECKS if name not in options.checks]
        unasked = f" (not asked for: {', '.join(left_out)})" if left_out else ""
        print(f"{one_line(report.file)}{python}: {_VERDICTS[report.status]}{unasked}")
    if report.status == "failed":
        return CheckError.exit_code
    if report.status == "not run" or (args.strict and report.status == "partial"):
        return MachineError.exit_code
    return 0


def _as_text(check: Check) -> str:
    lines = [f"{check.name:<8}{check.status:<16}{one_line(check.summary)}"]
    for item in check.findings:
        first, _, rest = str(item).partition("\n")
        lines += [
            f"  {item.severity} {first}",
            textwrap.indent(rest, "    | "),
            f"    fix: {item.fix}",
        ]
    return "\n".join(filter(None, lines))
