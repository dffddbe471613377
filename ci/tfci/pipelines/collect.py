"""The last step of a pipeline that makes something: the artifact and its receipt go out."""

from __future__ import annotations

import shutil
import zipfile
from pathlib import Path

from tfci import __version__
from tfci.base.errors import CheckError
from tfci.base.files import replacing, sha256_file
from tfci.engine import output
from tfci.engine.job import Job, Run
from tfci.engine.record import ArtifactRecord, StepRecord
from tfci.release import receipts
from tfci.release.files import Component, write_release_files
from tfci.settings import Settings


def collect(
    job: Job,
    artifact: Path,
    settings: Settings,
    *,
    sha256: str,
    version: str,
    gates: dict[str, receipts.GateStatus],
    built_elsewhere: bool = False,
) -> None:
    """Copy out the file that had hash `sha256` when the gates saw it."""
    run, out = job.run, settings.output_dir
    findings = [finding for step in lane_records(job) for finding in step.findings]
    receipt = receipts.Receipt(
        file=artifact.name,
        sha256=sha256,
        size=artifact.stat().st_size,
        version=version,
        source=run.record.source,
        engine=run.record.engine,
        gates=gates,
        waived_rules=sorted({finding.rule for finding in findings if finding.waived}),
        warnings=[settings.mask(str(finding)) for finding in findings if not finding.waived],
        built_elsewhere=built_elsewhere,
        run=run.record.id,
        tfci_version=__version__,
        lock_sha256=run.layout.toolchain.lock.sha256(),
        toolchain_groups=run.layout.groups_for(settings.text("TFCI_PYTHON_VERSION")),
        settings=settings.shown(),
    )
    with replacing(out / artifact.name) as partial:
        shutil.copyfile(artifact, partial)
        if sha256_file(partial) != sha256:
            raise CheckError(f"{artifact} changed after its gates ran.", hint="Run again.")
        receipts.save(receipt, out)
    twin = out / output.PREVIOUS / artifact.name
    if twin.is_file() and sha256_file(twin) == sha256:
        twin.unlink()
        receipts.path_for(twin).unlink(missing_ok=True)
    members = {}
    if artifact.suffix == ".whl":
        with zipfile.ZipFile(artifact) as archive:
            members = {e.filename: e.compress_size for e in archive.infolist() if not e.is_dir()}
    run.record.artifacts.append(
        ArtifactRecord(file=artifact.name, sha256=sha256, size=receipt.size, members=members)
    )
    refresh_release_files(run)


def lane_records(job: Job) -> list[StepRecord]:
    suffix = f" ({job.step.lane})" if job.step.lane else ""
    return [record for record in job.run.record.steps if record.name.endswith(suffix)]


def refresh_release_files(run: Run) -> None:
    """Make SHA256SUMS, the SBOM and the provenance speak of just what now lies in the folder."""
    lock = run.layout.toolchain.lock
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
    write_release_files(run.settings.output_dir, components=components)
