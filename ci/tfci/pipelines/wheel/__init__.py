"""The wheel pipeline: build, repair, gates, install, tests, and only then the output folder."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfci.backends import Backend, Built, WheelJob
from tfci.base.errors import UsageError
from tfci.engine.graph import Output
from tfci.engine.store import Blob
from tfci.pipelines import sdist
from tfci.pipelines.checks import need_python
from tfci.pipelines.collect import replace_earlier
from tfci.pipelines.machine import add_qemu_check
from tfci.pipelines.start import Pipeline, Request, start
from tfci.pipelines.version import version_suffix
from tfci.pipelines.wheel import gates, given, install, modules, packages, repair, trials
from tfci.pipelines.wheel.agreement import add_agreement
from tfci.pipelines.wheel.collect import Candidate, add_collect
from tfci.release.receipts import GateStatus, Receipt
from tfci.settings import Settings
from tfci.settings.variables import Bazel, General, Installer, Wheel
from tfci.toolchain import python_group


@dataclass(frozen=True, kw_only=True)
class WheelOptions:
    settings: Sequence[Settings]
    """Those of each Python."""
    given: Path | None = None
    """A wheel that was built elsewhere."""
    check_reproducible: bool = False
    for_sdist: Settings | None = None
    """The settings that make the source archive, if the wheels are to be built from one."""


def plan_wheel(request: Request, options: WheelOptions) -> Pipeline[Backend]:
    pythons = [settings.general.python for settings in options.settings]
    for_sdist = options.for_sdist
    programs = [python_group(for_sdist.general.python, tests=True)] if for_sdist else []
    pipeline = start(request, pythons=pythons, programs=programs)
    plan, layout = pipeline.plan, pipeline.layout
    need_python(layout, "wheel")
    add_qemu_check(plan, layout)
    for settings in options.settings[1:]:  # An override may warn of one Python alone.
        plan.warnings += [warning for warning in settings.warnings if warning not in plan.warnings]
    if options.given:
        given.check(options.given, layout.pythons)
    names = [] if options.given else _extra_names(layout.settings)
    has_lanes = len(options.settings) > 1 or names
    suffix = version_suffix(layout.settings, layout.toolchain.environ)
    archive = sdist.add_sdist(pipeline, plan.lane("sdist"), for_sdist) if for_sdist else None
    jobs = [
        WheelJob(
            lane=plan.lane(f"{settings.general.python} {name}".strip() if has_lanes else ""),
            settings=settings,
            layout=layout,
            extra_name=name,
            version_suffix=suffix,
            afresh=request.afresh,
            sdist=archive.built if archive else None,
        )
        for settings in options.settings
        for name in ["", *names]
    ]
    candidates = [_add_wheel(pipeline.backend, job, options) for job in jobs]
    agreement = add_agreement(jobs[0], [candidate.wheel for candidate in candidates])
    candidates = [replace(each, also=[*each.also, *agreement]) for each in candidates]
    collected = [
        add_collect(job, candidate, candidates, built_elsewhere=options.given is not None)
        for job, candidate in zip(jobs, candidates, strict=True)
    ]
    if archive:
        sdist.add_collect(pipeline, archive, wheels=collected)

    if options.given:
        plan.prepare = functools.partial(given.set_aside, options.given, layout)
    replace_earlier(pipeline, "*.whl", functools.partial(_is_replaced, jobs))
    return pipeline


def _add_wheel(backend: Backend, job: WheelJob, options: WheelOptions) -> Candidate:
    is_given = options.given is not None
    built: Output[Built] = (
        given.add_take(job, options.given) if options.given else backend.build(job)
    )
    wheel: Output[Blob] = repair.add_repair(job, built, is_given=is_given)
    passed = gates.add_file_gates(job, wheel, gates.audit_options(job), is_given=is_given)
    passed.append(modules.add_compile(job, wheel))
    also: list[Output[object]] = []
    is_verified = job.settings.gates.verify and job.layout.target.can_be_verified
    if job.layout.target.is_built_blind:
        passed += install.add_as_not_run(job)
    else:
        installed = install.add_install(job, wheel, is_given=is_given)
        imported = install.add_import(job, installed)
        passed += [imported, *backend.tests(job, wheel, installed, after=imported)]
        also.append(installed)
        if is_verified:
            passed.append(trials.add_verify(job, wheel, after=imported))
    if options.check_reproducible:
        second = repair.add_repair(job, backend.rebuild(job, after=wheel), name="second repair")
        passed.append(trials.add_comparison(job, wheel, second))
    left_out: dict[str, GateStatus] = {}
    if not is_verified:
        left_out["verify"] = "not run" if job.settings.gates.verify else "off"
    if not is_given:
        also.append(packages.add_packages(job, wheel, behind=also))
    return Candidate(built=built, wheel=wheel, gates=passed, also=also, left_out=left_out)


def _extra_names(settings: Settings) -> list[str]:
    for name in settings.wheel.more_names:
        if not re.fullmatch(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", name):
            raise UsageError(
                f"{Wheel.more_names}: {name!r} is not a distribution name.",
                hint="Use letters, digits, and - _ . between them.",
            )
    return [*dict.fromkeys(settings.wheel.more_names)]


def _is_replaced(jobs: Sequence[WheelJob], receipt: Receipt) -> bool:
    """Wheels for other Pythons and platforms stay: several runs may fill one folder."""
    ours = {(job.python, job.settings.bazel.config_prefix) for job in jobs}
    is_installer = receipt.settings.get(Installer.enabled.name) == "1"
    platform = receipt.settings.get(Bazel.config_prefix.name)
    served = {(python, platform) for python in _pythons_served(receipt)}
    return is_installer == jobs[0].settings.installer.enabled and not served.isdisjoint(ours)


def _pythons_served(receipt: Receipt) -> list[str]:
    """A wheel for several Pythons lists the gates of the others with their lanes: "import (3.12)"."""
    others = re.findall(r"\((\d\.\d+t?)[ )]", " ".join(receipt.gates))
    return [receipt.settings.get(General.python.name, ""), *others]
