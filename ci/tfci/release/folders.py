"""Plans for the three folder destinations: staging, a version's folder, and latest.

A file there counts as ours only if the provenance beside it lists its name and hash. No other
file is replaced or removed.
"""

from __future__ import annotations

import functools
import hashlib
import json
import tempfile
from pathlib import Path

from packaging.version import Version

from tfci.base.files import sha256_file, write_json, write_text
from tfci.base.findings import Finding
from tfci.release import provenance, receipts, sbom
from tfci.release.artifacts import Release
from tfci.release.delivery import Plan
from tfci.release.files import PROVENANCE, SBOM, SUMS, ReleaseFiles
from tfci.release.store import Store
from tfci.settings.published import published


def plan_staging(store: Store, release: Release, scratch: Path) -> Plan:
    """Stage what `upload` needs to publish from there. Several machines may do so at once."""
    plan = Plan("Staging", store)
    for artifact in release.artifacts:
        plan.add(artifact.path, artifact.receipt.sha256)
        receipt = receipts.path_for(artifact.path)
        # A second build of the same bytes differs only in its receipt's run.
        if _vouches_for(store.read(receipt.name), artifact.receipt):
            plan.done.append(receipt.name)
        else:
            receipt = _publishable(receipt, artifact.receipt, scratch)
            plan.add(receipt, sha256_file(receipt), last=True)
    text = sbom.render(release.files.entries)
    name = f"sbom.{hashlib.sha256(text.encode()).hexdigest()[:12]}.cdx.json"
    _add_text(plan, name, text, scratch)
    return plan


def _publishable(path: Path, receipt: receipts.Receipt, scratch: Path) -> Path:
    """A receipt of 0.1.0 lists every setting, so a copy with only the harmless ones goes out."""
    settings = published(receipt.settings)
    if settings == receipt.settings:
        return path
    copy = Path(tempfile.mkdtemp(dir=scratch)) / path.name
    write_json(copy, json.loads(path.read_bytes()) | {"settings": settings})
    return copy


def plan_final(store: Store, release: Release, scratch: Path) -> Plan:
    """Add the release to its version's folder, which may hold an earlier part of it."""
    plan = Plan("Final", store)
    _publish(plan, store, release, scratch, mirror=False)
    return plan


def plan_latest(store: Store, release: Release, scratch: Path) -> Plan:
    """Put the release in the place of an older one. A newer one stays."""
    plan = Plan("Latest", store)
    _publish(plan, store, release, scratch, mirror=True)
    return plan


def _publish(plan: Plan, store: Store, release: Release, scratch: Path, *, mirror: bool) -> None:
    texts = {name: store.read(name) for name in (SUMS, SBOM, PROVENANCE)}
    there, versions = ReleaseFiles(), []
    name = SBOM
    try:
        there.entries = sbom.parse(data) if (data := texts[name]) is not None else {}
        name = PROVENANCE
        there.statements = provenance.parse(texts[name] or b"")
        versions = [Version(statement.version) for statement in there.statements.values()]
        name = SUMS
        if set((texts[name] or b"").decode().splitlines()) - {*there.sums(), *release.files.sums()}:
            raise ValueError("it lists files that are not ours")
    except ValueError:
        plan.refuse(name, f"{store.address} holds one that tfci did not write.")
        return

    newest = max(versions, default=release.version)
    if mirror and newest > release.version:
        message = f"{store.address} stays as it is: it holds {newest}, which is newer."
        plan.findings.append(Finding(rule="newer-latest", message=message, severity="warning"))
        return
    older: dict[str, str] = {}
    if mirror and newest < release.version:
        older = {name: statement.sha256 for name, statement in there.statements.items()}
        there = ReleaseFiles()
    if commits := {statement.commit for statement in there.statements.values()} - {release.commit}:
        message = f"{store.address} holds a release from commit {min(commits)}."
        plan.refuse("", message, rule="mixed-commits")

    for artifact in release.artifacts:
        plan.add(artifact.path, artifact.receipt.sha256, ours=older.pop(artifact.path.name, None))
    for name, sha256 in older.items():
        if store.stored(name) == sha256:
            plan.stale[name] = functools.partial(store.remove, name, sha256)
    for name, text in there.merged(release.files).render().items():
        _add_text(plan, name, text, scratch, replacing=texts[name])


def _add_text(
    plan: Plan, name: str, text: str, scratch: Path, *, replacing: bytes | None = None
) -> None:
    path = Path(tempfile.mkdtemp(dir=scratch), name)
    write_text(path, text)
    ours = None if replacing is None else hashlib.sha256(replacing).hexdigest()
    plan.add(path, sha256_file(path), ours=ours, last=True)


def _vouches_for(stored: bytes | None, receipt: receipts.Receipt) -> bool:
    try:
        data = json.loads(stored or b"")
        return (data["sha256"], data["source"]["commit"]) == (receipt.sha256, receipt.source.commit)
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
