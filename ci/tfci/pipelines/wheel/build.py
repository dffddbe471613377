"""Bazel's build of the wheel, and the second build that shows it to be reproducible."""

from __future__ import annotations

import re

from tfci.backends.bazel.invoke import bazel_command, build_one_file
from tfci.base.errors import CheckError
from tfci.base.files import remove_tree
from tfci.engine import Command, Step
from tfci.engine.job import Job
from tfci.pipelines.wheel.lane import Lane
from tfci.pipelines.wheel.repair import repair_for
from tfci.settings.official import facts


def _build_command(lane: Lane, *extra: str, profile: str, startup: tuple[str, ...] = ()) -> Command:
    settings = lane.settings
    arguments = [
        *facts(settings.project).wheel_options,
        settings.text("TFCI_WHL_TARGET"),
        *lane.bazel_options,
        "--verbose_failures",
    ]
    arguments += [*lane.layout.bazel_args, *extra]
    return bazel_command(
        settings, "build", arguments, profile=profile, startup=startup, env=lane.bazel_env
    )


def build(lane: Lane) -> Step:
    if given := lane.given:

        def take(job: Job) -> None:
            job.provide(lane.built, lane.folder / "given" / given.name)
            job.record.note = f"not built here: {given}"

        return lane.step("take", f"take {given}", action=take)

    command = _build_command(lane, profile=lane.profile("profile"))

    def action(job: Job) -> None:
        wheel = build_one_file(job, command, ".whl", "TFCI_WHL_TARGET")
        _check_name(lane, wheel.name)
        job.provide(lane.built, lane.keep(wheel, "built"))

    return lane.step("build", "build the wheel with Bazel", command, action=action)


def _check_name(lane: Lane, file_name: str) -> None:
    """A workspace with rules of its own may ignore what we asked for."""
    parts, name = file_name.split("-"), lane.renamed(lane.extra_name)
    wrong = ""
    if len(parts) not in (5, 6):
        wrong = "is not NAME-VERSION-PYTHON-ABI-PLATFORM.whl"
    elif parts[-2].startswith("cp") and parts[-3] != f"cp{lane.python.replace('.', '')}":
        wrong = f"is not for Python {lane.python}"
    elif not parts[1].endswith(lane.version_suffix):
        wrong = f"lacks the version suffix {lane.version_suffix}"
    elif name and parts[0].lower() != re.sub(r"[-_.]+", "_", name.lower()):
        wrong = f"is not named {name}"
    if wrong:
        raise CheckError(
            f"Bazel built {file_name}, which {wrong}.",
            hint="The wheel's rule must honour HERMETIC_PYTHON_VERSION, WHEEL_NAME and WHEEL_VERSION_SUFFIX.",
        )


def reproducible(lane: Lane) -> list[Step]:
    if not lane.check_reproducible:
        return []
    scratch = lane.folder / "second"
    no_caches = [
        "--disk_cache=",
        "--noremote_accept_cached",
        "--experimental_convenience_symlinks=ignore",
    ]
    startup = ("--batch", f"--output_base={scratch / 'bazel'}")
    rebuild = _build_command(
        lane, *no_caches, profile=lane.profile("profile-second"), startup=startup
    )
    repair = repair_for(lane, scratch)

    def action(job: Job) -> None:
        from tfci.release.compare import differences

        remove_tree(scratch)
        try:
            second = repair.run(job, build_one_file(job, rebuild, ".whl", "TFCI_WHL_TARGET"))
            job.reproduce = ""
            job.report(differences(job.path(lane.wheel), second))
            job.record.note = "a second build gave the same bytes"
        finally:
            remove_tree(scratch)

    does = "build again in a new folder, with no cache, and compare"
    return [lane.step("reproducible", does, rebuild, repair.command, action=action)]
