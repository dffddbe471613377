"""`tfci wheel`: the main job."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.cli.context import Context
from tfci.pipelines import add_pipeline_arguments, launch, make_layout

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
    from tfci.pipelines import wheel
    from tfci.pipelines.version import version_suffix
    from tfci.pipelines.wheel.lane import Lane

    versions = [*dict.fromkeys((args.python or "").replace(",", " ").split())]
    contexts = [context.with_variables(TFCI_PYTHON_VERSION=v) for v in versions] or [context]
    every = [each.settings() for each in contexts]
    layout = make_layout(contexts[0], pythons=versions, bazel_args=args.passed_on)
    given = given_wheel(args.given, layout.pythons) if args.given else None
    names = (
        []
        if given
        else _extra_names(layout.settings.words("TFCI_BUILD_PIP_PACKAGE_ADDITIONAL_WHEEL_NAMES"))
    )
    suffix = version_suffix(layout.settings, context.environ)
    lanes = [
        Lane(
            title=f"{settings.text('TFCI_PYTHON_VERSION')} {name}".strip()
            if len(every) > 1 or names
            else "",
            settings=settings,
            layout=layout,
            extra_name=name,
            given=given,
            version_suffix=suffix,
            check_reproducible=args.check_reproducible,
            force=args.force or settings.on("TFCI_RELEASE_ENABLE"),
        )
        for settings in every
        for name in ["", *names]
    ]
    steps = [step for lane in lanes for step in wheel.steps(lane)]
    return launch(
        "wheel",
        steps,
        layout,
        args,
        contexts[0],
        prepare=lambda run: wheel.clear_earlier_wheels(run, lanes),
    )


def given_wheel(path: Path, pythons: list[str]) -> Path:
    if not path.is_file() or not re.fullmatch(r"[^-]+(-[^-]+){4,5}\.whl", path.name):
        raise UsageError(
            f"--from {path} is not a wheel.", hint="Give a file named NAME-VERSION-TAGS.whl."
        )
    _, python, abi, _ = path.name.rsplit("-", 3)
    for version in pythons:
        if abi.startswith("cp") and python != f"cp{version.replace('.', '')}":
            raise UsageError(
                f"{path.name} is not for Python {version}.",
                hint=f"Put py{python.removeprefix('cp')} in TFCI.",
            )
    return path.absolute()


def _extra_names(names: list[str]) -> list[str]:
    for name in names:
        if not re.fullmatch(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", name):
            raise UsageError(
                f"TFCI_BUILD_PIP_PACKAGE_ADDITIONAL_WHEEL_NAMES: {name!r} is not a distribution name.",
                hint="Use letters, digits, and - _ . between them.",
            )
    return [*dict.fromkeys(names)]
