"""The last step of a pipeline that makes something: the artifact and its receipt go out."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci import __version__
from tfci.backends import Backend
from tfci.base.errors import CheckError
from tfci.base.files import replacing
from tfci.engine.graph import Output
from tfci.engine.output import PREVIOUS, masked
from tfci.engine.plan import Plan
from tfci.engine.record import ArtifactRecord, StepRecord
from tfci.engine.step import Needs, Work
from tfci.engine.store import Blob
from tfci.pipelines import weakenings
from tfci.pipelines.start import Pipeline
from tfci.release import owned, receipts
from tfci.release.files import Component, write_release_files
from tfci.release.linked import linked_packages
from tfci.release.receipts import GateStatus, Receipt, Requirement
from tfci.runner.layout import Layout
from tfci.settings import Settings
from tfci.settings.published import published
from tfci.settings.variables import Gates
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
    root: Path
    settings: Mapping[str, str]
    groups: Sequence[str]
    is_release: bool
    built_with: Sequence[str]
    """Those of the groups that hold the target's compiler and libraries."""

    @classmethod
    def of(cls, layout: Layout, settings: Settings) -> Outlet:
        groups = layout.groups_for(settings.general.python)
        built_with = map(layout.for_target, layout.wanted.built_with)
        return cls(
            folder=settings.output_dir,
            root=layout.root,
            settings=published(settings.shown()),
            groups=groups,
            is_release=settings.general.release,
            built_with=[group for group in built_with if group in groups],
        )

    def deliver(
        self,
        work: Work,
        artifact: Blob,
        *,
        version: str,
        gates: Mapping[str, GateStatus],
        built_elsewhere: bool = False,
        build_requirements: Sequence[Requirement] = (),
        sdist_sha256: str = "",
        other_steps: Sequence[StepRecord] = (),
    ) -> None:
        """Copy out the very file that the gates saw. Its receipt is there before it is.

        `other_steps` have judged it too, though this step does not require them.
        """
        run, lock = work.run.record, work.runner.toolchain.lock
        self._check_source(work)
        steps = [*work.upstream.values(), *other_steps]
        findings = [finding for step in steps for finding in step.findings]
        warnings = dict.fromkeys(str(finding) for finding in findings if not finding.waived)
        weakened = weakenings.of_run(run, self.root, work.runner.toolchain.environ)
        receipt = Receipt(
            file=artifact.name,
            sha256=artifact.sha256,
            size=artifact.size,
            version=version,
            source=masked(run.source, work.mask),
            engine=run.engine,
            tools=list(run.tools),
            gates=dict(gates),
            waived_rules=sorted({finding.rule for finding in findings if finding.waived}),
            warnings=[work.mask(warning) for warning in [*warnings, *work.account.remarks]],
            weakenings=[masked(each, work.mask) for each in weakened],
            built_elsewhere=built_elsewhere,
            build_requirements=list(build_requirements),
            sdist_sha256=sdist_sha256,
            run=run.id,
            tfci_version=__version__,
            lock_sha256=lock.sha256(),
            toolchain_groups=list(self.groups),
            settings=dict(self.settings),
        )
        has_our_code = not built_elsewhere and not receipt.is_sdist
        receipt.linked = self._linked(work, artifact, build_requirements) if has_our_code else []
        path = self.folder / artifact.name
        owned.check_free(path, same_as=artifact.sha256)
        owned.check_release_files(self.folder)
        with replacing(path) as partial:
            work.run.store.copy_out(artifact, partial)
            path.unlink(missing_ok=True)  # Another Python's build must not get this receipt.
            receipts.save(receipt, self.folder)
        twin = self.folder / PREVIOUS / artifact.name
        if (earlier := owned.receipt_of(twin)) and earlier.sha256 == artifact.sha256:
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
        work.account.remarks += [
            f"`upload` will refuse this run, which may have left tests out. {each.detail}"
            for each in receipt.weakenings
            if each.narrows
        ]

    def _check_source(self, work: Work) -> None:
        watch = work.run.watch
        assert watch is not None, "the plan must say that it makes artifacts"
        watch.look_again()
        if self.is_release and watch.source.dirty:
            raise CheckError(
                f"The release is no longer its commit: {'; '.join(watch.source.reasons)}.",
                hint="Keep the build and the tests from writing to the source tree.",
            )

    def _linked(self, work: Work, artifact: Blob, requirements: Sequence[Requirement]) -> list[str]:
        store = work.run.store
        wheels = {each.sha256: store.peek(each.sha256) for each in requirements}
        file = store.peek(artifact.sha256)
        return linked_packages(artifact.name, file, work.runner.toolchain, self.built_with, wheels)


def requirement_of(wheel: Blob) -> Requirement:
    name, version = wheel.name.split("-")[:2]
    return Requirement(name=name, version=version, sha256=wheel.sha256)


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


def replace_earlier(
    pipeline: Pipeline[Backend], pattern: str, is_replaced: Callable[[Receipt], bool]
) -> None:
    """Make the plan one that makes artifacts, in place of those that `is_replaced` picks.

    These move to previous/ before the build, so that not even a killed run leaves an old file to
    pass for new.
    """
    plan, settings = pipeline.plan, pipeline.layout.settings
    folder, earlier_preparation = settings.output_dir, plan.prepare

    earlier_check = plan.check_output
    replaced: list[Path] = []  # To find them, each artifact is hashed, so that is done once.

    def check_output() -> None:
        earlier_check()
        owned.check_release_files(folder)
        replaced[:] = owned.replaced(folder, pattern, is_replaced)
        owned.check_movable(replaced)
        baseline = settings.gates.baseline
        if baseline in [*replaced, *(folder / PREVIOUS / path.name for path in replaced)]:
            raise settings.refusal(
                Gates.baseline,
                f"is {baseline}, which this run would replace",
                hint="Copy the baseline out of the output folder, and name the copy.",
            )

    def prepare() -> None:
        earlier_preparation()
        owned.move_aside(replaced)
        owned.drop_lone_receipts(folder)
        refresh_release_files(folder, pipeline.layout.toolchain.lock)

    plan.makes_artifacts, plan.check_output, plan.prepare = True, check_output, prepare
