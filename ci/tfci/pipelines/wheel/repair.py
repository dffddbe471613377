"""The step that makes the final file: auditwheel grafts libraries and sets the tag."""

from __future__ import annotations

import re
import zipfile
import zlib
from pathlib import Path

from tfci.base.errors import CheckError
from tfci.base.files import fingerprint, remove_tree, sha256_file, write_text
from tfci.base.findings import errors
from tfci.engine import Command, Ref, Step
from tfci.engine.job import Job
from tfci.engine.step_cache import surroundings
from tfci.pipelines.wheel import repack
from tfci.pipelines.wheel.gates import audit_findings
from tfci.pipelines.wheel.lane import Lane


class Repair:
    """One wheel's repair, with `folder` as its working space."""

    def __init__(self, lane: Lane, folder: Path) -> None:
        self._lane, self._folder = lane, folder
        self._part = Ref(f"native files {lane.title}".strip())
        settings, layout = lane.settings, lane.layout
        options = [f"--plat={settings.text('TFCI_WHL_AUDIT_PLAT')}", "--only-plat"]
        if layout.target.is_cross:
            options = ["--plat=auto"]  # auditwheel takes no other CPU's tag. The audit checks it.
        options += [f"--wheel-dir={folder / 'native-repaired'}"]
        options += [f"--exclude={name}" for name in settings.words("TFCI_WHL_AUDIT_EXCLUDE")]
        if "cc" in layout.groups and not settings.text("TFCI_DOCKER_IMAGE"):
            # Graft from the lock alone, never from the host.
            groups = map(layout.for_target, settings.words("TFCI_TOOLCHAIN_GROUPS"))
            prefixes = map(layout.toolchain.prefix, groups)
            options.append("--ldpaths=" + ":".join(str(prefix / "lib") for prefix in prefixes))
        self.command = Command(
            lane.tool("auditwheel", "repair", *options, self._part),
            env={"SOURCE_DATE_EPOCH": str(repack.EPOCH)},
            when="if the native files or the metadata changed",
        )

    def run(self, job: Job, wheel: Path) -> Path:
        """Return the final file."""
        lane = self._lane
        if not lane.settings.on("TFCI_WHL_AUDIT_ENABLE"):
            job.record.note = "left as built: the audit is off"
            return wheel
        # A wheel that was repaired elsewhere must be judged as it is, byte for byte.
        if wheel.name.endswith("-any.whl") or (lane.given and "-linux_" not in wheel.name):
            job.record.note = "nothing to repair"
            return wheel
        part, results = self._folder / "native" / wheel.name, self._folder / "repaired"
        for folder in (part.parent, results):
            remove_tree(folder)
            folder.mkdir(parents=True)
        try:
            repack.write_native_part(wheel, part)
            repaired = self._repair_part(job, part, wheel)
            repack.join(wheel, repaired, results / repaired.name)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            job.report(errors(audit_findings(lane, wheel)))
            raise CheckError(f"{wheel.name} cannot be unpacked: {error}") from error
        return results / repaired.name

    def _repair_part(self, job: Job, part: Path, wheel: Path) -> Path:
        folder = self._folder / "native-repaired"
        job.provide(self._part, part)
        inputs = surroundings(job), self.command.line(job.run.outputs), sha256_file(part)

        def proof(result: Path) -> Path:
            return folder / fingerprint(inputs, result.name, sha256_file(result))

        for earlier in folder.glob("*.whl"):
            if not job.run.force and proof(earlier).exists():
                job.record.note = "the native files are unchanged, so their repair was reused"
                return earlier
        remove_tree(folder)
        if job.attempt(self.command) != 0:
            job.check_disk()
            # auditwheel's refusal names neither the symbol nor the library. Ours does.
            job.report(errors(audit_findings(self._lane, wheel)))
            raise CheckError(f"auditwheel cannot repair {wheel.name}.")
        results = list(folder.glob("*.whl"))
        if len(results) != 1:
            raise CheckError(f"auditwheel made {len(results)} wheels from {wheel.name}, not one.")
        write_text(proof(results[0]), "")
        return results[0]


class Delocate:
    """The repair of a wheel for macOS."""

    def __init__(self, lane: Lane, folder: Path) -> None:
        self._lane, self._results = lane, folder / "repaired"
        self._wheel = Ref(f"wheel to repair {lane.title}".strip())
        options = [f"--require-archs={lane.layout.target.machine}", f"--wheel-dir={self._results}"]
        if oldest := re.match(r"macosx_(\d+)_(\d+)", lane.settings.text("TFCI_WHL_AUDIT_PLAT")):
            options.append(f"--require-target-macos-version={oldest[1]}.{oldest[2]}")
        options += [f"--exclude={name}" for name in lane.settings.words("TFCI_WHL_AUDIT_EXCLUDE")]
        # It runs Apple's own otool, install_name_tool and codesign.
        argv = lane.tool("delocate.cmd.delocate_wheel", *options, self._wheel)
        self.command = Command(argv, on_host=True)

    def run(self, job: Job, wheel: Path) -> Path:
        if not self._lane.settings.on("TFCI_WHL_AUDIT_ENABLE") or wheel.name.endswith("-any.whl"):
            return wheel
        remove_tree(self._results)
        job.provide(self._wheel, wheel)
        group = f"--group tools --target {self._lane.layout.target.name}"
        hint = f"If delocate is missing, run `tfci lock {group} --pypi delocate`."
        job.execute(self.command, failure=f"delocate cannot repair {wheel.name}", hint=hint)
        return next(self._results.glob("*.whl"))


def repair_for(lane: Lane, folder: Path) -> Repair | Delocate:
    return (Delocate if lane.layout.target.system == "macos" else Repair)(lane, folder)


def step(lane: Lane) -> Step:
    repair = repair_for(lane, lane.folder)

    def action(job: Job) -> None:
        lane.provide_wheel(job, repair.run(job, job.path(lane.built)))

    def inputs(job: Job) -> object:
        return str(job.path(lane.built)), sha256_file(job.path(lane.built)), bool(lane.given)

    if not lane.settings.on("TFCI_WHL_AUDIT_ENABLE"):
        return lane.step(
            "repair", "leave the wheel as built, since the audit is off", action=action
        )
    does = "graft libraries and set the tag"
    return lane.step("repair", does, repair.command, action=action, depends_on=inputs)
