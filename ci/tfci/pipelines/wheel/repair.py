"""The step that makes the final file: auditwheel grafts libraries and sets the tag."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.audit import AuditOptions
from tfci.backends import Built, WheelJob
from tfci.base.errors import CheckError
from tfci.base.findings import errors
from tfci.engine.command import SCRATCH, Command, Word
from tfci.engine.graph import Output
from tfci.engine.step import Needs, Step, Work
from tfci.engine.store import Blob
from tfci.pipelines.wheel import repack
from tfci.pipelines.wheel.gates import WHEEL, audit_findings, audit_options
from tfci.platforms import oldest_macos

_RESULTS = SCRATCH / "repaired"
_LIBRARIES = SCRATCH / "libraries"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def add_repair(
    job: WheelJob, built: Output[Built], *, is_given: bool = False, name: str = "repair"
) -> Output[Blob]:
    if not job.settings.gates.audit:
        does = "leave the wheel as built, since the audit is off"
        return job.lane.add(name, does, Leave(built, "the audit is off"))
    if job.layout.target.is_built_blind:
        # The audit then finds any library that would have had to be grafted.
        does = "leave the wheel as built, since only a Mac can graft libraries"
        return job.lane.add(name, does, Leave(built, "only a Mac can graft libraries"))
    step: Step[Blob]
    if job.layout.target.is_on_a_mac:
        step = Delocate(built=built, command=_delocate(job), target=job.layout.target.name)
    else:
        step = Repair(
            built=built, command=_auditwheel(job), audit=audit_options(job), is_given=is_given
        )
    return job.lane.add(name, "graft libraries and set the tag", step)


def _auditwheel(job: WheelJob) -> Command:
    gates, layout = job.settings.gates, job.layout
    options = [f"--plat={gates.platform_tag}", "--only-plat"]
    if layout.target.is_cross:
        options = ["--plat=auto"]  # auditwheel takes no other CPU's tag. The audit checks it.
    options += [f"--exclude={name}" for name in gates.exclude]
    if "cc" in layout.groups and not job.settings.container.image:
        # Graft from the lock alone, never from the host.
        groups = map(layout.for_target, layout.wanted.built_with)
        folders = [str(layout.toolchain.prefix(group) / "lib") for group in groups]
        options.append(f"--ldpaths={':'.join(folders)}")
    python = layout.tools / "bin" / "python3"
    return Command(
        [python, "-I", "-m", "auditwheel", "repair", *options, "--wheel-dir", _RESULTS, WHEEL],
        env={"SOURCE_DATE_EPOCH": str(repack.EPOCH), "AUDITWHEEL_LD_LIBRARY_PATH": _LIBRARIES},
        when="if the native files or the metadata changed",
    )


def _delocate(job: WheelJob) -> Command:
    gates, layout = job.settings.gates, job.layout
    options = [f"--require-archs={layout.target.machine}"]
    if oldest := oldest_macos(gates.platform_tag):
        options.append(f"--require-target-macos-version={oldest}")
    options += [f"--exclude={name}" for name in gates.exclude]
    program: list[Word] = [
        layout.tools / "bin" / "python3",
        "-I",
        "-m",
        "delocate.cmd.delocate_wheel",
    ]
    # It runs Apple's own otool, install_name_tool and codesign.
    return Command([*program, *options, "--wheel-dir", _RESULTS, WHEEL], on_host=True)


@dataclass(frozen=True)
class Leave(Step[Blob]):
    built: Output[Built]
    reason: str

    def run(self, work: Work) -> Blob:
        work.account.note = f"left as built: {self.reason}"
        return work[self.built].wheel


@dataclass(frozen=True, kw_only=True)
class Repair(Step[Blob]):
    needs = Needs(urgent=True)

    built: Output[Built]
    command: Command
    audit: AuditOptions
    is_given: bool

    def commands(self) -> Sequence[Command]:
        return [self.command]

    def run(self, work: Work) -> Blob:
        built = work[self.built].wheel
        # A wheel that was repaired elsewhere must be judged as it is, byte for byte.
        if built.name.endswith("-any.whl") or (self.is_given and "-linux_" not in built.name):
            work.account.note = "nothing to repair"
            return built
        wheel = work.view(built, work.scratch / "built")
        try:
            return self._repair(work, wheel)
        except (CheckError, *_UNREADABLE) as error:
            # auditwheel's refusal names neither the symbol nor the library. Ours does.
            work.report(errors(audit_findings(wheel, self.audit, is_given=self.is_given)))
            if isinstance(error, CheckError):
                raise
            raise CheckError(f"{wheel.name} cannot be unpacked: {error}") from error

    def _repair(self, work: Work, wheel: Path) -> Blob:
        part = work.scratch / "native.zip"
        repack.write_native_part(wheel, part)
        libraries = work[self.built].libraries
        repaired = work.include(
            RepairNativePart(work.keep(part, wheel.name), self.command, libraries)
        )
        if not work.executed:
            work.account.note = "the native files are unchanged, so their repair was reused"
        whole = work.scratch / "whole.zip"
        repack.join(wheel, work.view(repaired), whole)
        return work.keep(whole, repaired.name)


@dataclass(frozen=True)
class RepairNativePart(Step[Blob]):
    part: Blob
    command: Command
    libraries: tuple[Blob, ...] = ()

    def commands(self) -> Sequence[Command]:
        return [self.command]

    def run(self, work: Work) -> Blob:
        work.provide(WHEEL, work.take(self.part))
        for library in self.libraries:
            work.take(library, Path(work.resolve(_LIBRARIES)))
        try:
            work.execute(self.command, failure=f"auditwheel cannot repair {self.part.name}")
        except CheckError as error:
            if "no ELF executable or shared library" not in work.log.tail:
                raise
            raise CheckError(
                f"{self.part.name} is tagged for a platform, but holds no compiled code.",
                hint="See in the build's log why no extension was built, or build a pure wheel.",
            ) from error
        return _the_result(work, self.part)


@dataclass(frozen=True, kw_only=True)
class Delocate(Step[Blob]):
    """The repair of a wheel for macOS."""

    built: Output[Built]
    command: Command
    target: str

    def commands(self) -> Sequence[Command]:
        return [self.command]

    def run(self, work: Work) -> Blob:
        built = work[self.built].wheel
        if built.name.endswith("-any.whl"):
            return built
        work.provide(WHEEL, work.take(built))
        lock = f"tfci lock --group tools --target {self.target} --pypi delocate"
        hint = f"If delocate is missing, run `{lock}`."
        work.execute(self.command, failure=f"delocate cannot repair {built.name}", hint=hint)
        return _the_result(work, built)


def _the_result(work: Work, source: Blob) -> Blob:
    results = list(Path(work.resolve(_RESULTS)).glob("*.whl"))
    if len(results) != 1:
        raise CheckError(f"The repair made {len(results)} wheels from {source.name}, not one.")
    return work.keep(results[0])
