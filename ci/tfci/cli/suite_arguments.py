"""The options that `pycpp` and `any` share."""

from __future__ import annotations

import argparse
import re

from tfci.backends import Backend
from tfci.cli.aside import run_aside
from tfci.cli.context import Context
from tfci.cli.launch import add_pipeline_arguments, launch
from tfci.pipelines.start import Pipeline
from tfci.pipelines.suite import SuiteOptions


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


def suite_options(args: argparse.Namespace) -> SuiteOptions:
    return SuiteOptions(
        only_list=args.list,
        changed_since=args.changed_since or "",
        only_failed=args.failed,
        shard=args.shard,
    )


def launch_suite(pipeline: Pipeline[Backend], args: argparse.Namespace, context: Context) -> int:
    if args.list and not args.dry_run:
        with run_aside(pipeline):
            return 0
    return launch(pipeline, args, context)
