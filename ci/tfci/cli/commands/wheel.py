"""`tfci wheel`: the main job."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.cli import selection
from tfci.cli.context import Context
from tfci.cli.launch import add_pipeline_arguments, launch, make_request
from tfci.cli.release import source_of_run
from tfci.cli.selection import for_python
from tfci.pipelines.wheel import WheelOptions, plan_wheel
from tfci.platforms import pythons
from tfci.settings import Settings
from tfci.settings.variables import Build

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.add_argument("--python", metavar="3.13,3.14t", help="build a wheel for each of these")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--from", dest="given", type=Path, metavar="FILE", help="check a wheel built elsewhere"
    )
    source.add_argument(
        "--check-reproducible", action="store_true", help="build twice, and compare"
    )


def run(args: argparse.Namespace, context: Context) -> int:
    versions = list(dict.fromkeys((args.python or "").replace(",", " ").split()))
    warnings = []
    if not versions and not args.given and selection.is_left_to_project(context):
        versions, warnings = selection.default_pythons(context), selection.missing_pythons(context)
    with source_of_run(for_python(context, versions[0]) if versions else context) as inner:
        return _run(args, inner, versions, warnings)


def _run(
    args: argparse.Namespace, context: Context, versions: list[str], warnings: list[str]
) -> int:
    named = [for_python(context, version) for version in versions] or [context]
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
        for_sdist=None if args.given else _settings_for_sdist(contexts[0]),
    )
    pipeline = plan_wheel(make_request(args, contexts[0]), options)
    pipeline.plan.warnings += [*warnings, *left_out]
    return launch(pipeline, args, contexts[0])


def _settings_for_sdist(context: Context) -> Settings | None:
    settings = context.settings()
    if settings.general.release and settings.build.backend == "pep517" and settings.build.sdist:
        return selection.for_sdist(context).settings()
    return None


def _why_left_out(context: Context) -> str:
    settings = context.settings()
    origin = settings.origin(Build.skip)
    return f"Python {settings.general.python} is left out by {origin} ({Build.skip}=1)."


def _fix(context: Context) -> str:
    known = pythons.named_by(context.project().env_names())
    selected = [each for each in known if not for_python(context, each).settings().build.skip]
    anyway = f"{Build.skip}=0 builds it all the same."
    return f"The project selects --python {','.join(selected)}. {anyway}" if selected else anyway
