"""Rules about METADATA and WHEEL: what PyPI, twine or an installer would refuse."""

from __future__ import annotations

import email.parser
from collections.abc import Iterator
from email.message import Message
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tfci.audit.archive import Archive
from tfci.audit.index import fields
from tfci.audit.rules import finding, some
from tfci.audit.wheel import Wheel, is_version, read_wheel, split_folder
from tfci.base.findings import Finding

_PLAIN_LINUX_ON_PYPI = ("linux_armv6l", "linux_armv7l")
_FIX = "Correct it in the project's build settings, and build again."


def wheel_fields(wheel: Wheel) -> Message:
    text = wheel.texts.get("WHEEL", b"").decode("utf-8-sig", "replace")
    return email.parser.HeaderParser().parsestr(text)


def requirements(wheel: Wheel) -> list[Requirement]:
    """Return those of `Requires-Dist` that parse. `check_metadata` reports the others."""
    return fields.parse_requirements(wheel.metadata.get("requires_dist", []))


def check_metadata(wheel: Wheel, names: set[str]) -> Iterator[Finding]:
    if len(wheel.dist_infos) != 1:
        count = f"several: {some(wheel.dist_infos)}" if wheel.dist_infos else "none"
        yield finding("metadata", "", f"A wheel has one .dist-info folder; this has {count}.", _FIX)
    if not wheel.dist_infos:
        return
    for text in ("METADATA", "WHEEL"):
        if text not in wheel.texts:
            yield finding("metadata", wheel.info_path(text), "The file is missing.", _FIX)
    yield from _check_identity(wheel)
    if "WHEEL" in wheel.texts:
        yield from _check_wheel_file(wheel)
    if "METADATA" in wheel.texts:
        path = wheel.info_path("METADATA")
        for fault in (*fields.all_faults(wheel.fields), *_license_faults(wheel, names)):
            yield finding("metadata", path, fault, _FIX)
        yield from _check_public_index(wheel)


def _check_identity(wheel: Wheel) -> Iterator[Finding]:
    claims = [(wheel.dist_infos[0], *split_folder(wheel.dist_infos[0]))]
    name, version = wheel.metadata.get("name"), wheel.metadata.get("version")
    claims.append((wheel.info_path("METADATA"), name or wheel.name, version or str(wheel.version)))
    fix = "Set it in the build. Renaming a wheel's file changes nothing inside it."
    for path, name, version in claims:
        if canonicalize_name(name) != wheel.name:
            message = f"It has the name {name!r}, but the file name has {wheel.name!r}."
            yield finding("name-version", path, message, fix)
        if not is_version(version, wheel.version):
            message = f"It has the version {version!r}, but the file name has '{wheel.version}'."
            yield finding("name-version", path, message, fix)


def _check_wheel_file(wheel: Wheel) -> Iterator[Finding]:
    path, header = wheel.info_path("WHEEL"), wheel_fields(wheel)
    version = str(header.get("Wheel-Version", "")).strip()
    if version.partition(".")[0] != "1":
        yield finding("metadata", path, f"Wheel-Version is {version!r}; installers read 1.x.", _FIX)
    inside = {str(line).strip().lower() for line in header.get_all("Tag", [])}
    outside = {str(tag) for tag in wheel.tags}
    if inside != outside and inside != {wheel.file.removesuffix(".whl").split("-", 2)[2]}:
        yield finding(
            "metadata",
            path,
            f"Its tags are {some(sorted(inside)) or 'missing'}, but the file name has "
            f"{some(sorted(outside))}.",
            "Change tags with `wheel tags`, not by renaming the file.",
            severity="warning",
        )


def _license_faults(wheel: Wheel, names: set[str]) -> Iterator[str]:
    for file in wheel.fields.license_files:
        if wheel.info_path(f"licenses/{file}") not in names:
            yield f"License-File names {file}, which is not in {wheel.info_path('licenses')}."


def _check_public_index(wheel: Wheel) -> Iterator[Finding]:
    """These wheels are at home on a private index, so they get warnings."""
    if wheel.version.local:
        yield finding(
            "metadata",
            wheel.info_path("METADATA"),
            f"PyPI refuses the local version +{wheel.version.local}.",
            "Drop that part if the wheel is meant for PyPI.",
            severity="warning",
        )
    for platform in wheel.platforms:
        if platform.startswith("linux_") and platform not in _PLAIN_LINUX_ON_PYPI:
            yield finding(
                "metadata",
                "",
                f"PyPI refuses the platform tag {platform}.",
                "Run `auditwheel repair` if the wheel is meant for PyPI.",
                severity="warning",
            )


def check_description(path: Path, *, strict: bool) -> Iterator[Finding]:
    """Find what `twine check` finds, which is a part of the rule `metadata`, and its warnings."""
    with Archive(path) as archive:
        wheel = read_wheel(archive)
    place = wheel.info_path("METADATA")
    for fault in (*fields.format_faults(wheel.fields), *fields.render_faults(wheel.fields)):
        yield finding("metadata", place, fault, _FIX)
    missing = []
    if not wheel.fields.description:
        missing.append("`long_description` missing, so the project's page on an index is empty.")
    if "description_content_type" not in wheel.metadata:
        missing.append("`long_description_content_type` missing, so an index takes it for RST.")
    for message in missing:
        yield Finding(
            rule="description",
            message=message,
            fix="Name a `readme` in pyproject.toml, or a `description_file` in py_wheel.",
            severity="error" if strict else "warning",
        )
