"""`tfci upload`: check the set, plan every destination, and only then send."""

from __future__ import annotations

import functools
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tfci.base.errors import CheckError, TfciError, UsageError
from tfci.base.findings import Finding, errors
from tfci.base.secrets import Masker
from tfci.base.text import count, printable
from tfci.release import folders, receipts
from tfci.release.artifacts import Release, gather, is_artifact
from tfci.release.delivery import Plan, Retry, carry_out
from tfci.release.destinations import Destinations
from tfci.release.files import is_sbom
from tfci.release.index import Index, distributions
from tfci.release.latest import checked_out_for
from tfci.release.store import Store
from tfci.settings import Settings
from tfci.settings.variables import Upload


def publish(
    sources: Sequence[str],
    to: Destinations,
    settings: Settings,
    environ: Mapping[str, str],
    *,
    dry_run: bool,
    attest: bool,
) -> None:
    """`sources` are absolute paths, or URIs of staging folders."""
    if attest and not to.index:
        hint = f"Turn {Upload.to_index} on, or leave --attest out."
        raise UsageError("--attest is for a package index, and none is turned on.", hint=hint)
    index = Index(settings, environ, dry_run=dry_run, attest=attest) if to.index else None
    # A password from .pypirc or a keyring is not among those that the settings know.
    mask_login = index.mask if index else Masker()

    def say(text: str) -> None:
        print(printable(settings.mask(mask_login(text))), flush=True)

    for warning in (*settings.warnings, *settings.notes):
        say(f"warning: {warning}")
    retry = Retry(settings.upload.retries, say)
    try:
        with tempfile.TemporaryDirectory(prefix="tfci-upload-") as scratch:
            local = [_local(source, Path(scratch), retry) for source in dict.fromkeys(sources)]
            expected = checked_out_for(local, settings, environ)
            release = gather(local, matrix=settings.upload.matrix, expected=expected)
            plans = _plan(release, to, index, Path(scratch), retry)
            for plan in plans:  # Signing may fail, so it comes before any destination gets a file.
                if index and plan.place is index and not dry_run:
                    index.attest(plan, Path(scratch))
            for plan in plans:
                carry_out(plan, retry, dry_run=dry_run)
    except TfciError as error:
        error.message, error.hint = mask_login(error.message), mask_login(error.hint)
        raise
    sent = count(sum(len(plan.transfers) + len(plan.last) for plan in plans), "file")
    done = f"{sum(len(plan.done) for plan in plans):,} already there"
    say(f"Dry run: {sent} to send, {done}." if dry_run else f"Done: {sent} stored, {done}.")


def _plan(
    release: Release, to: Destinations, index: Index | None, scratch: Path, retry: Retry
) -> list[Plan]:
    _judge(release.findings, retry.say)
    if not (distributions(release) or to.staging or to.final):
        hint = "Turn TFCI_ARTIFACT_FINAL_GCS_ENABLE on to publish other artifacts."
        raise UsageError("There is no wheel or sdist, and an index takes nothing else.", hint=hint)
    artifacts = count(len(release.artifacts), "artifact")
    retry.say(f"Checked {artifacts} of version {release.version}, commit {release.commit[:12]}.")

    final = f"{to.final.rstrip('/')}/{release.version}"
    plans = []
    if to.staging:
        plans.append(retry(lambda: folders.plan_staging(Store(to.staging), release, scratch)))
    store = functools.partial(Store, key_file=to.key_file)
    if to.final:
        plans.append(retry(lambda: folders.plan_final(store(final), release, scratch)))
    if index and distributions(release):
        plans.append(retry(lambda: index.plan(release)))
    if to.latest:  # Last, so that it never shows a release that stopped half-way.
        plans.append(retry(lambda: folders.plan_latest(store(to.latest), release, scratch)))
    _judge([finding for plan in plans for finding in plan.findings], retry.say)
    return plans


def _local(source: str, scratch: Path, retry: Retry) -> Path:
    def wanted(name: str) -> bool:
        return is_artifact(name) or is_sbom(name) or name.endswith(receipts.SUFFIX)

    if "://" not in source:
        return Path(source)
    folder = Path(tempfile.mkdtemp(prefix="fetched-", dir=scratch))
    retry.say(f"Fetching {source} to {folder}.")
    retry(lambda: Store(source).fetch(folder, wanted))
    return folder


def _judge(findings: Sequence[Finding], say: Callable[[str], None]) -> None:
    for finding in findings:
        if finding.severity == "warning":
            say(f"warning: {finding}")
    if found := errors(findings):
        raise CheckError(
            f"Nothing was uploaded: the release has {count(len(found), 'fault')}.",
            hint="\n".join(f"{finding}\n  {finding.fix}" for finding in found),
        )
