"""`tfci wheel`: the main job."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.cli.context import Context
from tfci.cli.launch import add_pipeline_arguments, launch, make_request
from tfci.cli.release import source_of_run
from tfci.pipelines.wheel import WheelOptions, plan_wheel
from tfci.settings.variables import Build, General

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.add_argument("--python", metavar="3.10,3.11", help="build a wheel for each of these")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--from", dest="given", type=Path, metavar="FILE", help="check a wheel built elsewhere"
    )
    source.add_argument(
        "--check-reproducible", action="store_true", help="build twice, and compare"
    )


def run(args: argparse.Namespace, context: Context) -> int:
    first = (args.python or "").replace(",", " ").split()[:1]
    with source_of_run(_for_python(context, *first) if first else context) as inner:
        return _run(args, inner)


def _run(args: argparse.Namespace, context: Context) -> int:
    versions = dict.fromkeys((args.python or "").replace(",", " ").split())
    named = [_for_python(context, version) for version in versions] or [context]
    # A wheel that is there already is checked, whether or not the project would build it.
    contexts = [each for each in named if args.given or not each.settings().build.skip]
    left_out = [_why_left_out(each) for each in named if each not in contexts]
    if not contexts:
        raise UsageError(" ".join([*left_out, "Nothing is left to build."]), hint=_fix(context))
    for each in contexts[1:]:  # The run has one masker, and each Python may have its own secrets.
        contexts[0].settings().mask.add(each.settings().mask)
    options = WheelOptions(
        settings=[each.settings() for each in contexts],
        given=args.given and args.given.absolute(),
        check_reproducible=args.check_reproducible,
    )
    pipeline = plan_wheel(make_request(args, contexts[0]), options)
    pipeline.plan.warnings += left_out
    return launch(pipeline, args, contexts[0])


def _for_python(context: Context, version: str) -> Context:
    return context.with_variables(**{General.python.name: version})


def _why_left_out(context: Context) -> str:
    settings = context.settings()
    origin = settings.origin(Build.skip)
    return f"Python {settings.general.python} is left out by {origin} ({Build.skip}=1)."


def _fix(context: Context) -> str:
    names = context.project().env_names()
    known = [f"3.{name.removeprefix('py3')}" for name in names if re.fullmatch(r"py3\d+", name)]
    selected = [each for each in known if not _for_python(context, each).settings().build.skip]
    anyway = f"{Build.skip}=0 builds it all the same."
    return f"The project selects --python {','.join(selected)}. {anyway}" if selected else anyway
