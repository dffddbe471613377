"""`tfci matrix`: the selected builds as JSON, for a CI service to spread over machines."""

from __future__ import annotations

import argparse
import json
import re
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from tfci.backends.pep517.sharing import asks_for_one_wheel
from tfci.base.errors import UsageError
from tfci.cli.context import Context
from tfci.cli.selection import default_pythons, for_python, missing_pythons
from tfci.settings import Settings
from tfci.settings.variables import General
from tfci.toolchain import python_group

SCHEMA_VERSION = 1
_PYTHON_FILE = re.compile(r"py3\d+t?")


@dataclass(frozen=True, kw_only=True)
class Job:
    """What one machine runs: `TFCI=$env_files tfci $command`."""

    name: str
    platform: str
    pythons: list[str]
    env_files: str
    command: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--python", metavar="3.10,3.11", help="in place of the project's selection")
    parser.add_argument(
        "--platform", metavar="linux_x86,linux_arm64", help="platform files, if TFCI names none"
    )
    parser.add_argument(
        "--together", action="store_true", help="build all Pythons of a platform in one job"
    )


def run(args: argparse.Namespace, context: Context) -> int:
    named, given = _items(args.python), context.settings(complete=False)
    if not named and given.origin(General.python) != "default":
        named = [given.general.python]
    add_ons = [
        item for item in given.listing.split(",") if not _PYTHON_FILE.fullmatch(item.strip())
    ]
    jobs: list[Job] = []
    for platform in _items(args.platform) or [""]:
        on_platform = context.with_variables(TFCI=_listing(platform, *add_ons))
        jobs += _jobs(on_platform, Path(platform).name, named, together=args.together)
    if not jobs:
        raise UsageError(
            f"The project leaves out Python {', '.join(named)}, so there is nothing to build.",
            hint="See `build` and `skip` in [tool.cibuildwheel].",
        )
    builds = [asdict(job) for job in jobs]
    indent = 2 if sys.stdout.isatty() else None  # A CI service takes a step's output as one line.
    print(json.dumps({"schema_version": SCHEMA_VERSION, "builds": builds}, indent=indent))
    return 0


def _items(text: str | None) -> list[str]:
    return list(dict.fromkeys((text or "").replace(",", " ").split()))


def _listing(*files: str) -> str:
    return ",".join(filter(None, files))


def _jobs(context: Context, name: str, pythons: list[str], *, together: bool) -> list[Job]:
    """Return those of one platform. Its settings are read for each, so that a mistake shows here."""
    if not pythons:
        pythons = default_pythons(context)
        for warning in missing_pythons(context):
            print(f"tfci: warning: {warning}", file=sys.stderr)
    every = [for_python(context, python).settings() for python in pythons]
    selected = [settings for settings in every if not settings.build.skip]
    if not selected:
        return []
    name = name or selected[0].target.name
    # An abi3 wheel must pass on every Python that it serves, which only one run can see to.
    # A false alarm does no harm, as any Pythons may share a job.
    if together or any(map(asks_for_one_wheel, selected)):
        return [_job(name, selected)]
    return [_job(f"{name}-{settings.general.python}", [settings]) for settings in selected]


def _job(name: str, group: list[Settings]) -> Job:
    first, pythons = group[0], [settings.general.python for settings in group]
    # A project's own file for a Python may set more than the version.
    own_file = python_group(pythons[0])
    if len(group) > 1 or own_file not in first.project.env_names():
        own_file = ""
    return Job(
        name=name,
        platform=first.target.name,
        pythons=pythons,
        env_files=_listing(own_file, first.listing),
        command=f"wheel --python {','.join(pythons)}",
    )
