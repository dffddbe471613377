"""The steps that make the final file: Bazel's build, auditwheel's repair, and a second build."""

from __future__ import annotations

import re
from pathlib import Path

from tfci._bazel.invoke import bazel_command, build_one_file
from tfci._errors import CheckError
from tfci._files import remove_tree, sha256_file
from tfci._findings import errors
from tfci._pipelines.wheel.gates import audit_findings
from tfci._pipelines.wheel.lane import Lane
from tfci._plan import Command, Ref, Step
from tfci._plan.job import Job
from tfci._settings.official import facts

# The date of every file in a wheel. A constant, unlike the commit's date, lets a commit that
# changes nothing in the wheel give the same bytes.
_EPOCH = "946684800"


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


def _repair_command(lane: Lane, wheel: Ref, folder: Path) -> Command:
    settings, layout = lane.settings, lane.layout
    options = [
        f"--plat={settings.text('TFCI_WHL_AUDIT_PLAT')}",
        "--only-plat",
        f"--wheel-dir={folder}",
    ]
    options += [f"--exclude={name}" for name in settings.words("TFCI_WHL_AUDIT_EXCLUDE")]
    env = {"SOURCE_DATE_EPOCH": _EPOCH}
    if "cc" in layout.groups and not settings.text("TFCI_DOCKER_IMAGE"):
        # Graft from the lock alone, never from the host.
        groups = settings.words("TFCI_TOOLCHAIN_GROUPS")
        options.append(
            "--ldpaths=" + ":".join(str(layout.toolchain.prefix(g) / "lib") for g in groups)
        )
    return Command(
        lane.tool("auditwheel", "repair", *options, wheel), env=env, when="unless it is pure Python"
    )


def _repaired(lane: Lane, job: Job, command: Command, wheel: Path, folder: Path) -> Path:
    if not lane.settings.on("TFCI_WHL_AUDIT_ENABLE"):
        job.record.note = "left as built: the audit is off"
        return wheel
    # A wheel that was repaired elsewhere must be judged as it is, byte for byte.
    if wheel.name.endswith("-any.whl") or (lane.given and "-linux_" not in wheel.name):
        job.record.note = "nothing to repair"
        return wheel
    remove_tree(folder)
    if job.attempt(command) != 0:
        job.check_disk()
        # auditwheel's refusal names neither the symbol nor the library. Ours does.
        job.report(errors(audit_findings(lane, wheel)))
        raise CheckError(f"auditwheel cannot repair {wheel.name}.")
    results = list(folder.glob("*.whl"))
    if len(results) != 1:
        raise CheckError(f"auditwheel made {len(results)} wheels from {wheel.name}, not one.")
    return results[0]


def repair(lane: Lane) -> Step:
    folder = lane.folder / "repaired"
    command = _repair_command(lane, lane.built, folder)

    def action(job: Job) -> None:
        lane.provide_wheel(job, _repaired(lane, job, command, job.path(lane.built), folder))

    def inputs(job: Job) -> object:
        return str(job.path(lane.built)), sha256_file(job.path(lane.built)), bool(lane.given)

    if not lane.settings.on("TFCI_WHL_AUDIT_ENABLE"):
        return lane.step(
            "repair", "leave the wheel as built, since the audit is off", action=action
        )
    return lane.step(
        "repair", "graft libraries and set the tag", command, action=action, depends_on=inputs
    )


def reproducible(lane: Lane) -> list[Step]:
    if not lane.check_reproducible:
        return []
    scratch, again = lane.folder / "second", Ref(f"second wheel {lane.title}".strip())
    no_caches = [
        "--disk_cache=",
        "--noremote_accept_cached",
        "--experimental_convenience_symlinks=ignore",
    ]
    startup = ("--batch", f"--output_base={scratch / 'bazel'}")
    rebuild = _build_command(
        lane, *no_caches, profile=lane.profile("profile-second"), startup=startup
    )
    repair_again = _repair_command(lane, again, scratch / "repaired")

    def action(job: Job) -> None:
        from tfci._release.compare import differences

        remove_tree(scratch)
        try:
            job.provide(again, build_one_file(job, rebuild, ".whl", "TFCI_WHL_TARGET"))
            second = _repaired(lane, job, repair_again, job.path(again), scratch / "repaired")
            job.reproduce = ""
            job.report(differences(job.path(lane.wheel), second))
            job.record.note = "a second build gave the same bytes"
        finally:
            remove_tree(scratch)

    does = "build again in a new folder, with no cache, and compare"
    return [lane.step("reproducible", does, rebuild, repair_again, action=action)]
