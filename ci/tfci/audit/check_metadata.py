"""Rules about METADATA and WHEEL: what PyPI, twine or an installer would refuse."""

from __future__ import annotations

import email.parser
import io
from collections.abc import Iterator
from email.message import Message

import trove_classifiers
from packaging.metadata import Metadata
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, canonicalize_version

from tfci.audit.rules import finding, some
from tfci.audit.wheel import Wheel, split_folder
from tfci.base.errors import did_you_mean
from tfci.base.findings import Finding

_MAX_SUMMARY = 512
_MAX_URL_LABEL = 32
_MAX_RENDERED = 1024**2
_BEFORE_LICENSE_FILES = ("1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "2.3")
_FIX = "Correct it in the project's build settings, and build again."


def wheel_fields(wheel: Wheel) -> Message:
    text = wheel.texts.get("WHEEL", b"").decode("utf-8-sig", "replace")
    return email.parser.HeaderParser().parsestr(text)


def requirements(wheel: Wheel) -> list[Requirement]:
    """Return those of `Requires-Dist` that parse. `check_metadata` reports the others."""
    parsed = []
    for text in wheel.metadata.get("requires_dist", []):
        try:
            parsed.append(Requirement(text))
        except (ValueError, RecursionError):
            continue
    return parsed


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
        for fault in (*_format_faults(wheel), *_index_faults(wheel, names), *_render_faults(wheel)):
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
        if not _is_version(version, wheel):
            message = f"It has the version {version!r}, but the file name has '{wheel.version}'."
            yield finding("name-version", path, message, fix)


def _is_version(text: str, wheel: Wheel) -> bool:
    try:
        return canonicalize_version(text) == canonicalize_version(wheel.version)
    except ValueError:  # A number with thousands of digits.
        return False


def _check_wheel_file(wheel: Wheel) -> Iterator[Finding]:
    path, fields = wheel.info_path("WHEEL"), wheel_fields(wheel)
    version = str(fields.get("Wheel-Version", "")).strip()
    if version.partition(".")[0] != "1":
        yield finding("metadata", path, f"Wheel-Version is {version!r}; installers read 1.x.", _FIX)
    inside = {str(line).strip().lower() for line in fields.get_all("Tag", [])}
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


def _format_faults(wheel: Wheel) -> Iterator[str]:
    try:
        wheel.texts["METADATA"].decode()
    except UnicodeDecodeError as error:
        yield f"It is not UTF-8: {error}."
    for field in wheel.unparsed:
        yield f"The field {field!r} is unknown, repeated or malformed."
    raw = wheel.metadata.copy()
    if raw.get("metadata_version") in _BEFORE_LICENSE_FILES:
        raw.pop("license_files", None)  # setuptools wrote it too early, so twine drops it.
    if raw.get("metadata_version") == "2.0":
        raw["metadata_version"] = "2.1"  # What 2.0, which was never a standard, became.
    try:
        Metadata.from_raw(raw)
    except Exception as error:  # An ExceptionGroup, which Python 3.10 does not have built in.
        causes = getattr(error, "exceptions", [error])
        yield from sorted(f"{str(cause).rstrip('.')}." for cause in causes)


def _index_faults(wheel: Wheel, names: set[str]) -> Iterator[str]:
    raw = wheel.metadata
    if len(raw.get("summary", "")) > _MAX_SUMMARY:
        yield f"Summary has {len(raw['summary'])} characters; PyPI takes {_MAX_SUMMARY}."
    unknown = [c for c in raw.get("classifiers", []) if c not in trove_classifiers.classifiers]
    for index, classifier in enumerate(unknown):
        hint = did_you_mean(classifier[:200], trove_classifiers.classifiers) if index < 5 else ""
        yield f"PyPI refuses the classifier {classifier!r}. {hint}".strip()
    for requirement in requirements(wheel):
        if requirement.url:
            yield f"Requires-Dist takes {requirement.name} from a URL, which PyPI refuses."
    for label in raw.get("project_urls", {}):
        if len(label) > _MAX_URL_LABEL:
            yield f"The Project-URL label {label!r} is over PyPI's {_MAX_URL_LABEL} characters."
    if "license" in raw and "license_expression" in raw:
        yield "It has both License and License-Expression, which PyPI refuses."
    if raw.get("metadata_version") not in _BEFORE_LICENSE_FILES:
        for file in raw.get("license_files", []):
            if wheel.info_path(f"licenses/{file}") not in names:
                yield f"License-File names {file}, which is not in {wheel.info_path('licenses')}."


def _render_faults(wheel: Wheel) -> Iterator[str]:
    description = wheel.metadata.get("description", "")
    kind = wheel.metadata.get("description_content_type", "text/x-rst").partition(";")[0]
    if kind.strip().lower() != "text/x-rst" or not description.strip():
        return
    if len(description) > _MAX_RENDERED:
        yield f"The reStructuredText description is past the limit of {_MAX_RENDERED:,} characters."
        return
    from readme_renderer import rst  # Slow to import, and most descriptions are Markdown.

    messages = io.StringIO()
    try:
        rendered = rst.render(description, stream=messages)
    except RecursionError:
        rendered = None
        messages.write("it is nested too deeply")
    # Text that is only a title renders to nothing, and does no harm.
    first = messages.getvalue().partition("\n")[0]
    if rendered is None and first and "No content rendered" not in first:
        yield (
            "The description is not valid reStructuredText, and Description-Content-Type names "
            f"no other format: {first.replace('<string>:', 'line ')}"
        )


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
        if platform.startswith("linux_"):
            yield finding(
                "metadata",
                "",
                f"PyPI refuses the platform tag {platform}.",
                "Run `auditwheel repair` if the wheel is meant for PyPI.",
                severity="warning",
            )
