"""The installer pipeline: from the real wheel's metadata, one small wheel for each tag."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.files import remove_tree
from tfci.engine import Step, output
from tfci.engine.job import Job, Run
from tfci.pipelines.collect import refresh_release_files
from tfci.pipelines.installer.make import file_stem, make_installer
from tfci.pipelines.wheel import build, collect_step, gates
from tfci.pipelines.wheel.lane import Lane
from tfci.settings import Settings, Value

_SWITCH, _TAGS = "TFCI_INSTALLER_WHL_ENABLE", "TFCI_INSTALLER_WHL_TAGS"
_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?")
_PART = r"[a-z0-9_]+(\.[a-z0-9_]+)*"
_TAG = re.compile(f"{_PART}-{_PART}-{_PART}")
# These describe the real wheel. An installer is held to the platform of its own tag.
_NOT_FOR_INSTALLERS = (
    "TFCI_WHL_AUDIT_PLAT",
    "TFCI_WHL_SIZE_BASELINE",
    "TFCI_WHL_SIZE_GROWTH_LIMIT",
)


class _TagLane(Lane):
    @property
    def folder(self) -> Path:
        return self.layout.work / "installers" / self.title


class Installers:
    def __init__(self, real: Lane) -> None:
        """Raise `UsageError` unless the settings give the installers a name and tags."""
        settings = real.settings
        if not settings.on(_SWITCH):
            raise _refusal(
                settings, _SWITCH, "is off", "Set it to 1, beside the name and the tags."
            )
        self._real, self._name, self._tags = real, _name(settings), _tags(settings)

    def steps(self) -> list[Step]:
        real = self._real
        cleared = dict.fromkeys(_NOT_FOR_INSTALLERS, Value("", "computed"))
        settings = replace(real.settings, values=real.settings.values | cleared)
        steps = [build.build(real)]
        for tag in self._tags:
            lane = _TagLane(title=tag, settings=settings, layout=real.layout, given=real.given)
            checks = [gates.audit(lane), gates.size(lane), gates.metadata(lane)]
            steps += [self._make(lane), *checks, collect_step(lane, checks)]
        return steps

    def clear_earlier(self, run: Run) -> None:
        """A real wheel of this name, for another platform, stays."""
        self._real.keep_given()
        output.move_aside(
            run.settings.output_dir,
            f"{file_stem(self._name)}-*.whl",
            lambda receipt: receipt.run.endswith(run.record.pipeline),
        )
        refresh_release_files(run)

    def _make(self, lane: Lane) -> Step:
        def action(job: Job) -> None:
            remove_tree(lane.folder)
            real = job.path(self._real.built)
            wheel, requirement = make_installer(real, self._name, lane.title, lane.folder)
            if (lane.settings.output_dir / wheel.name).exists():
                raise UsageError(
                    f"{wheel.name} in {lane.settings.output_dir} is a real wheel.",
                    hint=f"Take {lane.title} out of {_TAGS}, or move that wheel away.",
                )
            lane.provide_wheel(job, wheel)
            job.record.note = f"installs {requirement}"

        does = f"make a wheel named {self._name} that only depends on the real one"
        return lane.step("make", does, action=action)


def _refusal(settings: Settings, name: str, fault: str, hint: str) -> UsageError:
    return UsageError(f"{settings.values[name].origin}: {name} {fault}.", hint=hint)


def _name(settings: Settings) -> str:
    nightly = "NIGHTLY_" if settings.on("TFCI_NIGHTLY_UPDATE_VERSION_ENABLE") else ""
    variable = f"TFCI_INSTALLER_WHL_{nightly}PROJECT_NAME"
    name = settings.text(variable)
    if not _NAME.fullmatch(name):
        fault = f"is {name!r}, which is not a distribution name" if name else "is empty"
        raise _refusal(settings, variable, fault, "Use letters, digits, and - _ . between them.")
    return name


def _tags(settings: Settings) -> list[str]:
    hint = "List tags such as cp311-cp311-win_amd64 or py3-none-any."
    tags = [*dict.fromkeys(settings.words(_TAGS))]
    if not tags:
        raise _refusal(settings, _TAGS, "is empty", hint)
    for tag in tags:
        if not _TAG.fullmatch(tag):
            raise _refusal(settings, _TAGS, f"has {tag!r}, which is not PYTHON-ABI-PLATFORM", hint)
    return tags
