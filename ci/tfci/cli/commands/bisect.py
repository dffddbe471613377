"""`tfci bisect`: the first bad commit."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.pipelines.bisect import Bisection
from tfci.pipelines.bisect.caller import Caller
from tfci.pipelines.bisect.history import History
from tfci.pipelines.bisect.script import Script
from tfci.report.live import Live

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--good", metavar="REF", help="a commit that passes (TF_BISECT_GOOD)")
    parser.add_argument(
        "--bad", metavar="REF", help="a later one that fails (TF_BISECT_BAD); by default HEAD"
    )
    parser.add_argument(
        "--script",
        metavar="COMMAND",
        help="a script such as ci/wheel.sh, or a pipeline such as 'any //a:test' (TF_BISECT_SCRIPT)",
    )
    parser.add_argument(
        "--build-failures", action="store_true", help="count a commit that does not build as bad"
    )
    parser.add_argument("--dry-run", action="store_true", help="print the plan, and run nothing")
    parser.add_argument("-v", "--verbose", action="store_true", help="show all output as it comes")
    parser.epilog = "What follows -- is passed to the script, after a -- of its own."


def run(args: argparse.Namespace, context: Context) -> int:
    environ = context.environ
    caller = Caller(
        settings=context.settings(complete=False),
        environ=environ,
        cwd=context.cwd,
        command_line=context.command_line,
        from_checkout=context.from_checkout,
        open_toolchain=context.toolchain,
        settings_in=lambda folder, variables: Context(variables, folder).settings(complete=False),
    )
    history = History(
        caller,
        good=args.good or environ.get("TF_BISECT_GOOD", ""),
        bad=args.bad or environ.get("TF_BISECT_BAD") or "HEAD",
    )
    line = args.script or environ.get("TF_BISECT_SCRIPT", "")
    script = Script(caller, history, line, args.passed_on)
    bisection = Bisection(caller, history, script, build_failures=args.build_failures)
    if args.dry_run:
        print(bisection.describe())
        return 0
    with Live(environ, verbose=args.verbose) as live:
        return bisection.run(live)
