"""The last step of a pipeline that makes something: the artifact and its receipt go out."""

from __future__ import annotations

import contextlib
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci import __version__
from tfci.base.errors import UsageError
from tfci.base.files import replacing, sha256_file
from tfci.engine.graph import Output
from tfci.engine.output import PREVIOUS
from tfci.engine.plan import Plan
from tfci.engine.record import ArtifactRecord, StepRecord
from tfci.engine.step import Needs, Work
from tfci.engine.store import Blob
from tfci.release import receipts
from tfci.release.files import Component, write_release_files
from tfci.release.receipts import GateStatus, Receipt, Requirement
from tfci.runner.layout import Layout
from tfci.settings import Settings
from tfci.toolchain.lock import Lock

COLLECTING = Needs(queue="output folder")


@dataclass(frozen=True)
class Gate:
    """A step that a receipt names."""

    output: Output[object]
    left_out_as: GateStatus | None

    @classmethod
    def all_of(cls, plan: Plan, outputs: Sequence[Output[object]]) -> list[Gate]:
        nodes = map(plan.node, outputs)
        return [cls(node.output, node.off_as if node.off else None) for node in nodes]

    def status(self, record: StepRecord) -> GateStatus:
        if self.left_out_as:
            return self.left_out_as
        if any(finding.waived for finding in record.findings):
            return "waived"
        return "passed"


@dataclass(frozen=True, kw_only=True)
class Outlet:
    """Where artifacts go, and what their receipts say of the settings."""

    folder: Path
    settings: Mapping[str, str]
    groups: Sequence[str]

    @classmethod
    def of(cls, layout: Layout, settings: Settings) -> Outlet:
        groups = layout.groups_for(settings.general.python)
        return cls(folder=settings.output_dir, settings=settings.shown(), groups=groups)

    def deliver(
        self,
        work: Work,
        artifact: Blob,
        *,
        version: str,
        gates: Mapping[str, GateStatus],
        built_elsewhere: bool = False,
        build_requirements: Sequence[Requirement] = (),
        other_steps: Sequence[StepRecord] = (),
    ) -> None:
        """Copy out the very file that the gates saw. Its receipt is there before it is.

        `other_steps` have judged it too, though this step does not require them.
        """
        run, lock = work.run.record, work.runner.toolchain.lock
        steps = [*work.upstream.values(), *other_steps]
        findings = [finding for step in steps for finding in step.findings]
        warnings = dict.fromkeys(str(finding) for finding in findings if not finding.waived)
        receipt = Receipt(
            file=artifact.name,
            sha256=artifact.sha256,
            size=artifact.size,
            version=version,
            source=run.source,
            engine=run.engine,
            gates=dict(gates),
            waived_rules=sorted({finding.rule for finding in findings if finding.waived}),
            warnings=[work.mask(warning) for warning in [*warnings, *work.account.remarks]],
            built_elsewhere=built_elsewhere,
            build_requirements=list(build_requirements),
            run=run.id,
            tfci_version=__version__,
            lock_sha256=lock.sha256(),
            toolchain_groups=list(self.groups),
            settings=dict(self.settings),
        )
        path = self.folder / artifact.name
        with replacing(path) as partial:
            work.run.store.copy_out(artifact, partial)
            path.unlink(missing_ok=True)  # Another Python's build must not get this receipt.
            receipts.save(receipt, self.folder)
        twin = self.folder / PREVIOUS / artifact.name
        if twin.is_file() and sha256_file(twin) == artifact.sha256:
            twin.unlink()
            receipts.path_for(twin).unlink(missing_ok=True)
        work.artifacts.append(
            ArtifactRecord(
                file=artifact.name,
                sha256=artifact.sha256,
                size=artifact.size,
                members=_members(path),
            )
        )
        refresh_release_files(self.folder, lock)


def _members(artifact: Path) -> dict[str, int]:
    if artifact.suffix != ".whl":
        return {}
    with zipfile.ZipFile(artifact) as archive:
        return {e.filename: e.compress_size for e in archive.infolist() if not e.is_dir()}


def refresh_release_files(folder: Path, lock: Lock) -> None:
    """Make SHA256SUMS, the SBOM and the provenance speak of just what now lies in the folder."""
    components = [
        Component(p.name, p.version, p.license, p.sha256, name, "conda")
        for name in lock.groups
        for p in lock.group(name).packages
    ]
    components += [
        Component(p.name, p.version, p.license, p.sha256, name, "pypi")
        for name in lock.groups
        for p in (*lock.group(name).pypi, *lock.group(name).sources)
    ]
    write_release_files(folder, components=components)


def move_aside(folder: Path, pattern: str, is_replaced: Callable[[Receipt], bool]) -> None:
    """Move to previous/ the artifacts that this run is about to replace, and any without a receipt.

    It happens before the build, so that not even a killed run leaves an old file to pass for new.
    """
    for artifact in sorted(folder.glob(pattern)):
        receipt = receipts.path_for(artifact)
        with contextlib.suppress(UsageError):
            if not is_replaced(receipts.load(receipt)):
                continue
        (folder / PREVIOUS).mkdir(exist_ok=True)
        for path in (artifact, receipt):
            with contextlib.suppress(FileNotFoundError):
                path.replace(folder / PREVIOUS / path.name)
    for receipt in folder.glob(pattern + receipts.SUFFIX):
        if not receipt.with_name(receipt.name.removesuffix(receipts.SUFFIX)).exists():
            receipt.unlink()
