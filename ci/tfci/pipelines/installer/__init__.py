"""The installer pipeline: from the real wheel's metadata, one small wheel for each tag."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, replace
from pathlib import Path

from tfci.backends import Backend, Built, WheelJob
from tfci.base.errors import UsageError
from tfci.base.names import file_stem
from tfci.engine.graph import Output
from tfci.engine.step import Reuse, Step, Work
from tfci.engine.store import Blob
from tfci.pipelines.collect import replace_earlier
from tfci.pipelines.installer.make import make_installer
from tfci.pipelines.start import Pipeline, Request, start
from tfci.pipelines.version import version_suffix
from tfci.pipelines.wheel import gates, given
from tfci.pipelines.wheel.collect import Candidate, add_collect
from tfci.settings import Settings
from tfci.settings.variables import Installer

_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?")
_PART = r"[a-z0-9_]+(\.[a-z0-9_]+)*"
_TAG = re.compile(f"{_PART}-{_PART}-{_PART}")


def plan_installers(request: Request, real_wheel: Path | None) -> Pipeline[Backend]:
    """`real_wheel` is the real one, if it is built."""
    pipeline, settings = start(request), request.settings
    plan, layout = pipeline.plan, pipeline.layout
    if real_wheel:
        given.check(real_wheel, [])
    if not settings.installer.enabled:
        hint = "Set it to 1, beside the name and the tags."
        raise settings.refusal(Installer.enabled, "is off", hint=hint)
    name, tags = _name(settings), _tags(settings)
    suffix = version_suffix(settings, layout.toolchain.environ)
    real = WheelJob(lane=plan.lane(), settings=settings, layout=layout, version_suffix=suffix)
    built = given.add_take(real, real_wheel) if real_wheel else pipeline.backend.build(real)
    is_given = real_wheel is not None
    for tag in tags:
        job = replace(real, lane=plan.lane(tag))
        does = f"make a wheel named {name} that only depends on the real one"
        wheel = job.lane.add("make", does, MakeInstaller(built, name, tag, settings.output_dir))
        # The platform and the baseline describe the real wheel. An installer is held to its own tag,
        # and is empty on purpose.
        options = gates.audit_options(job)
        options = replace(options, plat="", waive=(*options.waive, "no-code"))
        passed = gates.add_file_gates(job, wheel, options, is_given=is_given, with_baseline=False)
        candidate = Candidate(built=built, wheel=wheel, gates=passed)
        add_collect(job, candidate, [candidate], built_elsewhere=is_given)

    if real_wheel:
        plan.prepare = functools.partial(given.set_aside, real_wheel, layout)
    # A real wheel of this name, for another platform, stays.
    pattern = f"{file_stem(name)}-*.whl"
    replace_earlier(pipeline, pattern, lambda receipt: receipt.run.endswith(plan.name))
    return pipeline


@dataclass(frozen=True)
class MakeInstaller(Step[Blob]):
    reuse = Reuse.NEVER  # It looks at the output folder.

    real: Output[Built]
    name: str
    tag: str
    output_dir: Path

    def run(self, work: Work) -> Blob:
        real = work.take(work[self.real].wheel)
        wheel, requirement = make_installer(real, self.name, self.tag, work.scratch / "made")
        if (self.output_dir / wheel.name).exists():
            raise UsageError(
                f"{wheel.name} in {self.output_dir} is a real wheel.",
                hint=f"Take {self.tag} out of {Installer.tags}, or move that wheel away.",
            )
        work.account.note = f"installs {requirement}"
        return work.keep(wheel)


def _name(settings: Settings) -> str:
    variable = Installer.nightly_project if settings.wheel.nightly else Installer.project
    name = settings.text(variable)
    if not _NAME.fullmatch(name):
        fault = f"is {name!r}, which is not a distribution name" if name else "is empty"
        raise settings.refusal(variable, fault, hint="Use letters, digits, and - _ . between them.")
    return name


def _tags(settings: Settings) -> list[str]:
    hint = "List tags such as cp311-cp311-win_amd64 or py3-none-any."
    tags = [*dict.fromkeys(settings.installer.tags)]
    if not tags:
        raise settings.refusal(Installer.tags, "is empty", hint=hint)
    for tag in tags:
        if not _TAG.fullmatch(tag):
            fault = f"has {tag!r}, which is not PYTHON-ABI-PLATFORM"
            raise settings.refusal(Installer.tags, fault, hint=hint)
    return tags
