"""Gathers a release from output folders, and checks the whole set by its receipts."""

from __future__ import annotations

import fnmatch
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from tfci.audit import audit_release
from tfci.audit.rules import RULES, apply_waivers
from tfci.base.errors import UsageError
from tfci.base.files import sha256_file
from tfci.base.findings import Finding, errors
from tfci.release import provenance, receipts, sbom
from tfci.release.files import ReleaseFiles, read_entries
from tfci.release.latest import check_latest_run
from tfci.release.receipts import Receipt

_ARCHIVES = (".whl", ".tar.gz", ".tgz", ".tar.xz", ".tar.zst", ".zip", ".jar")
_REBUILD = "Build it again from a clean checkout of the release's commit."
_ONE_OF_A_NAME = (
    "Keep only one. Build the Pythons that one wheel serves in one run, "
    "as `tfci matrix --together` does."
)


@dataclass(frozen=True)
class Artifact:
    path: Path
    receipt: Receipt


@dataclass
class Release:
    """Nothing but `findings` may be used if any of them is an error."""

    artifacts: list[Artifact] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    files: ReleaseFiles = field(default_factory=ReleaseFiles)

    @property
    def version(self) -> Version:
        return Version(self.artifacts[0].receipt.version)

    @property
    def commit(self) -> str:
        return self.artifacts[0].receipt.source.commit

    @property
    def wheels(self) -> list[Artifact]:
        return [artifact for artifact in self.artifacts if artifact.path.suffix == ".whl"]

    @property
    def sdists(self) -> list[Artifact]:
        return [artifact for artifact in self.artifacts if artifact.receipt.is_sdist]


def is_artifact(name: str) -> bool:
    return name.endswith(_ARCHIVES) and not name.startswith(".")


def gather(
    folders: Sequence[Path], *, matrix: Sequence[str], expected: Mapping[Path, str] | None = None
) -> Release:
    """`expected` has the commit that is checked out, for each folder that the checkout builds into."""
    release = Release()
    found = [artifact for folder in folders for artifact in _scan(folder, release.findings)]
    release.findings += [finding for folder in folders for finding in check_latest_run(folder)]
    by_name: dict[str, Artifact] = {}
    for artifact in found:
        release.findings += _check(artifact)
        release.findings += _check_run(artifact, (expected or {}).get(artifact.path.parent, ""))
        first = by_name.setdefault(artifact.path.name, artifact)
        if first.receipt.sha256 != artifact.receipt.sha256:
            message = f"{first.path} has the same name and another hash."
            release.findings.append(_error("same-name", artifact.path, message, _ONE_OF_A_NAME))
    release.artifacts = [by_name[name] for name in sorted(by_name)]
    release.findings += _mixed("commit", found, lambda receipt: receipt.source.commit)
    release.findings += _mixed("version", found, lambda receipt: _version(receipt.version))
    release.findings += _check_sdists(release)
    for pattern in matrix:
        if not any(fnmatch.fnmatchcase(name, pattern) for name in by_name):
            message = f"No artifact matches {pattern}, which TFCI_RELEASE_MATRIX asks for."
            fix = "Build it, and name its folder too."
            release.findings.append(_error("missing-member", "", message, fix))
    if not errors(release.findings):
        findings = audit_release([each.path for each in [*release.wheels, *release.sdists]])
        waived = {rule for artifact in found for rule in artifact.receipt.waived_rules}
        release.findings += apply_waivers(findings, waived & RULES.keys())
        _describe(release, [entry for folder in folders for entry in read_entries(folder)])
    return release


def _error(rule: str, path: Path | str, message: str, fix: str) -> Finding:
    return Finding(rule=rule, path=str(path), message=message, fix=fix)


def _warning(rule: str, path: Path, message: str) -> Finding:
    return Finding(rule=rule, path=str(path), message=message, severity="warning")


def _version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None


def _scan(folder: Path, findings: list[Finding]) -> Iterator[Artifact]:
    if not folder.is_dir():
        hint = "Name the output folder of a build, such as that of `tfci wheel`."
        raise UsageError(f"{folder} is not a folder.", hint=hint)
    names = {
        path.name.removesuffix(receipts.SUFFIX)
        for path in folder.iterdir()
        if is_artifact(path.name) or (path.name.endswith(receipts.SUFFIX) and path.name[0] != ".")
    }
    if not names:
        hint = "Run `tfci wheel` first. Only what passed lies directly in the output folder."
        raise UsageError(f"{folder} holds no artifact.", hint=hint)
    for path in (folder / name for name in sorted(names)):
        if not receipts.path_for(path).exists():
            fix = "Copy its receipt too, check it with `tfci wheel --from`, or take it out."
            findings.append(_error("no-receipt", path, "It has no receipt.", fix))
        elif not path.is_file():
            fix = "Copy the whole output folder, or take the receipt out."
            findings.append(_error("missing-file", path, "Only its receipt is there.", fix))
        else:
            yield Artifact(path, receipts.load(receipts.path_for(path)))


def _check(artifact: Artifact) -> Iterator[Finding]:
    path, receipt = artifact.path, artifact.receipt
    if receipt.file != path.name:
        yield _error("changed-file", path, f"Its receipt is for {receipt.file}.", _REBUILD)
    elif (digest := sha256_file(path)) != receipt.sha256:
        message = f"It changed after its gates: SHA-256 {digest}, not {receipt.sha256}."
        yield _error("changed-file", path, message, _REBUILD)
    if not receipt.source.commit:
        yield _error("dirty-tree", path, "It was built outside a git checkout.", _REBUILD)
    elif receipt.source.dirty:
        reasons = "".join(f" {reason}." for reason in receipt.source.reasons)
        message = f"It was built with uncommitted changes.{reasons}"
        yield _error("dirty-tree", path, message, _REBUILD)
    off = [gate for gate, status in receipt.gates.items() if status == "off"]
    if "verify" in off:  # It is off unless it is asked for, and some machines cannot run it.
        off.remove("verify")
        yield _warning("not-run", path, "verify: off. It was not tried on old systems.")
    if off or not receipt.gates:
        message = f"These gates were off: {', '.join(off)}." if off else "It went through no gate."
        yield _error("gate-off", path, message, "Build it with `release` last in TFCI.")
    if fault := _version_fault(artifact):
        yield _error("bad-version", path, fault, _REBUILD)

    waived = receipt.waived_rules or [
        g for g, status in receipt.gates.items() if status == "waived"
    ]
    if waived:
        yield _warning("waived", path, f"It passed with these waived: {', '.join(waived)}.")
    for gate, status in receipt.gates.items():
        if status in ("not run", "none"):
            yield _warning("not-run", path, f"{gate}: {status}.")
    if receipt.built_elsewhere:
        message = "It was built elsewhere, so its commit is only that of the tests."
        yield _warning("built-elsewhere", path, message)


def _check_run(artifact: Artifact, checked_out: str) -> Iterator[Finding]:
    path, receipt = artifact.path, artifact.receipt
    if checked_out and receipt.source.commit not in ("", checked_out):
        message = (
            f"It is stale: it was built from commit {receipt.source.commit[:12]}, "
            f"and {checked_out[:12]} is checked out."
        )
        yield _error("other-commit", path, message, "Build again, or check out its commit.")
    if receipt.engine.fell_back:
        message = "It was built on the host, because no container could start."
        fix = "Repair an engine and build again, or ask for the host with no_docker."
        yield _error("host-fallback", path, message, fix)
    for weakening in receipt.weakenings:
        if weakening.narrows:
            message = f"Its run was narrowed, and may have left tests out. {weakening.detail}"
            fix = "Build it again without that, or commit it in .bazelrc or an env file."
            yield _error("narrowed", path, message, fix)
        elif weakening.kind != "host":
            yield _warning("weakened", path, weakening.detail)


def _check_sdists(release: Release) -> Iterator[Finding]:
    """A wheel proves only the sdist that it was built from."""
    hashes = {sdist.receipt.sha256 for sdist in release.sdists}
    for artifact in release.wheels:
        built_from = artifact.receipt.sdist_sha256
        if hashes and built_from and built_from not in hashes:
            message = f"It was built from another sdist than the release's: SHA-256 {built_from}."
            yield _error("other-sdist", artifact.path, message, _REBUILD)


def _version_fault(artifact: Artifact) -> str:
    version = _version(artifact.receipt.version)
    if version is None:
        return f"Its receipt gives {artifact.receipt.version!r}, which is not a version."
    try:
        if (
            artifact.path.suffix == ".whl"
            and parse_wheel_filename(artifact.path.name)[1] != version
        ):
            return f"Its receipt gives another version, {version}."
    except (InvalidWheelFilename, InvalidVersion) as error:
        return f"{error}."
    return ""


def _mixed(
    what: str, artifacts: Sequence[Artifact], read: Callable[[Receipt], object]
) -> Iterator[Finding]:
    examples = {read(artifact.receipt): artifact.path for artifact in artifacts}
    if len(examples) > 1:
        listed = ", ".join(f"{value or 'none'} ({path})" for value, path in examples.items())
        fix = "Take out what is left from earlier builds, or build all from one commit."
        yield _error(f"mixed-{what}s", "", f"The set has more than one {what}: {listed}.", fix)


def _describe(release: Release, known: Sequence[sbom.Entry]) -> None:
    for artifact in release.artifacts:
        path, receipt = artifact.path, artifact.receipt
        entry = next((entry for entry in known if entry.describes(receipt)), None)
        if entry is None:
            message = (
                "Its folder's SBOM does not list it, so the release's will lack its toolchain."
            )
            release.findings.append(_warning("no-sbom", path, message))
        release.files.entries[path.name] = entry or sbom.describe(path, receipt, [])
        release.files.statements[path.name] = provenance.describe(receipt)
