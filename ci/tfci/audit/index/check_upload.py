"""The rule `upload`: PyPI refuses the file, though installers and a private index take it."""

from __future__ import annotations

from collections.abc import Iterator

from packaging.metadata import RawMetadata

from tfci.audit.archive import Archive
from tfci.audit.index.framing import framing_fault
from tfci.audit.rules import finding
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding
from tfci.base.sizes import format_size

_USUAL_LIMIT = 100 * 1024**2
_HIGHEST_LIMIT = 1024**3
_ANY_RATIO_UP_TO = 64 * 1024**2
_MAX_RATIO = 50
NEWER_BACKEND = "Build with a current version of the build backend."


def refusal(path: str, message: str, fix: str) -> Finding:
    return finding("upload", path, message, fix, severity="warning")


def check_upload(wheel: Wheel, archive: Archive) -> Iterator[Finding]:
    name, version, _ = wheel.file.split("-", 2)
    normal = wheel.name.replace("-", "_")
    if name != normal:
        message = f"PyPI refuses the file's name, which must start with {normal}, not {name}."
        yield refusal(wheel.file, message, NEWER_BACKEND)
    expected = f"{name}-{version}.dist-info"
    if wheel.dist_infos and wheel.dist_infos[0] != expected and wheel.owns(wheel.dist_infos[0]):
        message = f"PyPI refuses the wheel, as it looks for this folder under the name {expected}."
        yield refusal(wheel.dist_infos[0], message, NEWER_BACKEND)
    yield from check_metadata_version(wheel.info_path("METADATA"), wheel.metadata)

    if fault := framing_fault(archive.path, archive.entries):
        message = f"{fault[1]}. PyPI refuses such an archive."
        yield refusal(fault[0], message, "Pack it again, with `wheel unpack` and `wheel pack`.")
    size = archive.path.stat().st_size
    yield from check_file_size(wheel.file, size)
    expanded = sum(entry.file_size for entry in archive.entries)
    if expanded > max(_ANY_RATIO_UP_TO, _MAX_RATIO * size):
        yield refusal(
            wheel.file,
            f"It expands to {expanded // size} times its size; PyPI takes up to {_MAX_RATIO}.",
            "Leave out or shrink the files that compress best.",
        )


def check_metadata_version(path: str, metadata: RawMetadata) -> Iterator[Finding]:
    if metadata.get("metadata_version") == "2.0":
        message = "PyPI refuses Metadata-Version 2.0, which never became a standard."
        yield refusal(path, message, NEWER_BACKEND)


def check_file_size(file: str, size: int) -> Iterator[Finding]:
    if size > _HIGHEST_LIMIT:
        message = f"It is {format_size(size)}; PyPI takes at most {format_size(_HIGHEST_LIMIT)}."
        yield refusal(file, message, "Split it, or publish it on another index.")
    elif size > _USUAL_LIMIT:
        message = f"It is {format_size(size)}; PyPI's usual limit is {format_size(_USUAL_LIMIT)}."
        yield refusal(file, message, "Shrink it, or ask PyPI for more if the project has not yet.")
