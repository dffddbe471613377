"""`tfci matrix`: the selected builds as JSON, for a CI service to spread over machines."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.cli.context import Context
from tfci.settings import Settings
from tfci.settings.variables import General

SCHEMA_VERSION = 1
_PYTHON_FILE = re.compile(r"py3\d+t?")
# How setuptools, scikit-build-core, meson-python and maturin are told to use the stable ABI.
_STABLE_ABI = re.compile(rb"abi3|limited[-_]api|py[-_]api", re.IGNORECASE)
_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "meson.build", "Cargo.toml")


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
    jobs: list[Job] = []
    for platform in _items(args.platform) or [""]:
        selected = _selected(context, platform, _items(args.python))
        if selected:
            jobs += _jobs(selected, platform, together=args.together)
    if not jobs:
        raise UsageError(
            "The project selects no build.",
            hint="See requires-python, and `build` and `skip` in [tool.cibuildwheel].",
        )
    builds = [asdict(job) for job in jobs]
    # A CI service takes a step's output as one line.
    indent = 2 if sys.stdout.isatty() else None
    print(json.dumps({"schema_version": SCHEMA_VERSION, "builds": builds}, indent=indent))
    return 0


def _items(text: str | None) -> list[str]:
    return list(dict.fromkeys((text or "").replace(",", " ").split()))


def _selected(context: Context, platform: str, pythons: Sequence[str]) -> list[Settings]:
    """Return each Python's settings as its job will find them, so that a mistake shows here."""
    pythons = pythons or default_pythons(context)
    listed = [item.strip() for item in context.environ.get("TFCI", "").split(",")]
    add_ons = [item for item in listed if not _PYTHON_FILE.fullmatch(item)]
    selected = []
    for python in pythons:
        # A project's own file for this Python may set more than its version.
        own_file = f"py{python.replace('.', '')}"
        first = [own_file] if own_file in context.project().env_names() else []
        listing = ",".join(filter(None, [*first, platform, *add_ons]))
        settings = context.with_variables(TFCI=listing, **{General.python.name: python}).settings()
        if not settings.build.skip:
            selected.append(settings)
    return selected


def default_pythons(context: Context) -> list[str]:
    return ["3.11", "3.12"]


def _jobs(selected: list[Settings], platform: str, *, together: bool) -> list[Job]:
    stem = Path(platform).name or selected[0].target.name
    if together or _may_share_a_wheel(selected[0]):
        groups = {stem: selected}
    else:
        groups = {f"{stem}-{settings.general.python}": [settings] for settings in selected}
    jobs = []
    for name, group in groups.items():
        pythons = [settings.general.python for settings in group]
        job = Job(
            name=name,
            platform=group[0].target.name,
            pythons=pythons,
            env_files=group[0].listing,
            command=f"wheel --python {','.join(pythons)}",
        )
        jobs.append(job)
    return jobs


def _may_share_a_wheel(settings: Settings) -> bool:
    """An abi3 wheel must pass on every Python that it serves, which only one run can see to.

    A false alarm does no harm, as any Pythons may share a job.
    """
    files = [settings.root / name for name in _BUILD_FILES]
    texts = [file.read_bytes() for file in files if file.is_file()]
    texts.append(" ".join([*settings.build.config_settings, settings.build.environment]).encode())
    return any(_STABLE_ABI.search(text) for text in texts)
