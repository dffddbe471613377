"""`tfci pycpp`: the Python and C++ tests that the config PREFIX_pycpp_test selects."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.cli.launch import make_request
from tfci.cli.suite_arguments import add_suite_arguments, launch_suite, suite_options
from tfci.pipelines.suite import plan_pycpp

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite_arguments(parser)


def run(args: argparse.Namespace, context: Context) -> int:
    return launch_suite(plan_pycpp(make_request(args, context), suite_options(args)), args, context)
