"""The filtered suites: what `pycpp` and `any` share."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence

from tfci.cli.context import Context
from tfci.pipelines import add_pipeline_arguments, launch, make_layout


def add_suite_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.add_argument(
        "--list", action="store_true", help="show each test as selected or left out, and run none"
    )
    parser.add_argument(
        "--changed-since", type=_ref, metavar="REF", help="only the tests that changes can affect"
    )
    parser.add_argument("--failed", action="store_true", help="only the tests that last failed")
    parser.add_argument("--shard", type=_shard, metavar="I/N", help="only part I of N, from 1")


def _ref(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("it is empty; give a commit, branch or tag")
    return text


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def launch_suite(
    pipeline: str,
    verb: str,
    arguments: Sequence[str],
    args: argparse.Namespace,
    context: Context,
    *,
    config: str = "",
) -> int:
    from tfci.backends.bazel.suite import Suite
    from tfci.pipelines.platforms import need_python
    from tfci.pipelines.suite.changes import resolve_ref
    from tfci.pipelines.suite.steps import SuiteSteps

    layout = make_layout(context, bazel_args=arguments)
    settings = layout.settings
    if verb != "build" or config:
        need_python(layout, "way to run Bazel's tests or programs")
    if args.changed_since:
        resolve_ref(settings, context.environ, args.changed_since)
    afresh = verb == "test" and (args.force or settings.on("TFCI_RELEASE_ENABLE"))
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    words = [*arguments[:cut], *(["--nocache_test_results"] if afresh else []), *arguments[cut:]]
    steps = SuiteSteps(Suite(settings, verb, words, config=config), args)
    if args.list and not args.dry_run:
        from tfci.pipelines.aside import run_aside

        run_aside([steps.select], layout, context)
        return 0
    chosen = [steps.select] if args.list else [steps.select, steps.run]
    return launch(pipeline, chosen, layout, args, context)
