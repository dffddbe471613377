"""Makes Bazel's command lines."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tfci.engine.command import RUN_FOLDER, SCRATCH, Command, Word
from tfci.engine.step import Needs, Reuse, Step
from tfci.settings import Settings

_RULES_PYTHON_FLAG = "//python/config_settings:python_version"
_T_co = TypeVar("_T_co", covariant=True)
EVENTS = SCRATCH / "events.json"
"""The events hold Bazel's whole environment, so they stay out of the output folder."""


class BazelStep(Step[_T_co]):
    """Bazel is always asked, as it alone knows its inputs. Its server takes one command at a time.

    The queue also keeps one Python's build and tests together, so neither evicts the other's work.
    """

    reuse = Reuse.NEVER
    needs = Needs(cpus="all", queue="bazel")


@dataclass(frozen=True, kw_only=True)
class Client:
    """What all of a run's calls of Bazel have in common."""

    root: Path
    startup_args: Sequence[str]
    common_args: Sequence[str]
    forced_args: Sequence[str]
    """These come last, so that nothing overrides them."""
    python: str
    uses_glue: bool
    flaky_is_fatal: bool

    def command(
        self,
        verb: str,
        arguments: Sequence[Word],
        *,
        profile: str = "profile",
        startup: Sequence[Word] = (),
        env: Mapping[str, str] | None = None,
    ) -> Command:
        """Return `bazel START VERB COMMON ARGUMENTS`, with the options that `run_bazel` needs."""
        reporting: list[Word] = [
            EVENTS.within("--build_event_json_file={}"),
            "--nobuild_event_json_file_path_conversion",
            (RUN_FOLDER / f"{profile}.json.gz").within("--profile={}"),
        ]
        start = ["bazel", *self.startup_args, *startup, verb, *self.common_args]
        argv = [*start, *with_options(arguments, [*self.forced_args, *reporting])]
        return Command(argv, env=env or {}, reporting=reporting)


def with_options(arguments: Sequence[Word], options: Sequence[Word]) -> list[Word]:
    """What follows a `--` is a target, or belongs to the program that `bazel run` starts."""
    cut = list(arguments).index("--") if "--" in arguments else len(arguments)
    return [*arguments[:cut], *options, *arguments[cut:]]


def python_options(settings: Settings) -> list[str]:
    """Return the options that tell a workspace's own rules which Python to build for."""
    flag, python = settings.bazel.python_flag, settings.general.python
    if not flag:
        return []
    if python.endswith("t") and flag.endswith(_RULES_PYTHON_FLAG):
        # For rules_python, a free-threaded build is no version, but a flag of its own.
        package = flag.rpartition(":")[0]
        return [f"--{flag}={python.removesuffix('t')}", f"--{package}:py_freethreaded=yes"]
    return [f"--{flag}={python}"]


def version_options(suffix: str) -> list[str]:
    """The suffix reaches the build as an option, so no run edits a tracked file."""
    return [f"--repo_env=WHEEL_VERSION_SUFFIX={suffix}"] if suffix else []
