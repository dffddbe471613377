"""`tfci pycpp`: the Python and C++ tests that the config PREFIX_pycpp_test selects."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context
from tfci.pipelines.suite import add_suite_arguments, launch_suite
from tfci.settings.official import facts
from tfci.settings.variables import PLATFORM

PASSES_ON = True
_TESTS_ONLY = "--build_tests_only"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite_arguments(parser)


def run(args: argparse.Namespace, context: Context) -> int:
    settings = context.settings()
    config = f"{settings.text(PLATFORM)}_pycpp_test"
    verb = "build" if settings.on("TFCI_PYCPP_SWAP_TO_BUILD_ENABLE") else "test"
    arguments = [*facts(settings.project).pycpp_options, f"--config={config}"]
    if verb == "build" and _TESTS_ONLY not in settings.words("TFCI_BAZEL_COMMON_ARGS"):
        arguments.append(_TESTS_ONLY)  # Without it, `bazel build` ignores the test filters.
    return launch_suite("pycpp", verb, [*arguments, *args.passed_on], args, context, config=config)
