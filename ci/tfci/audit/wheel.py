"""A wheel's own account of itself: its file name and its `.dist-info` folder."""

from __future__ import annotations

import re
from dataclasses import dataclass

from packaging.metadata import RawMetadata
from packaging.tags import Tag
from packaging.utils import canonicalize_name, canonicalize_version, parse_wheel_filename
from packaging.version import Version

from tfci.audit.archive import Archive
from tfci.audit.index.fields import Fields
from tfci.base.errors import UsageError
from tfci.base.text import one_line

_DATA_FOLDER = re.compile(r"[^/]+\.data/([^/]+)/(.*)", re.DOTALL)
SITE_PACKAGES = "/lib/python/site-packages"
SCHEMES = {
    "purelib": SITE_PACKAGES,
    "platlib": SITE_PACKAGES,
    "scripts": "/bin",
    "headers": "/include/python",
    "data": "",
}


@dataclass(frozen=True, kw_only=True)
class Wheel:
    file: str
    name: str
    version: Version
    tags: frozenset[Tag]
    platforms: list[str]
    """In the order of the file name."""
    dist_infos: list[str]
    """The folder that fits the file name comes first."""
    texts: dict[str, bytes]
    """METADATA, WHEEL, RECORD and entry_points.txt, where the first folder has them."""
    fields: Fields

    @property
    def metadata(self) -> RawMetadata:
        return self.fields.raw

    def owns(self, folder: str) -> bool:
        """Whether a .dist-info folder has this wheel's name and version, however they are spelled."""
        name, version = split_folder(folder)
        return canonicalize_name(name) == self.name and is_version(version, self.version)

    def info_path(self, name: str) -> str:
        return f"{self.dist_infos[0]}/{name}" if self.dist_infos else name


def read_wheel(archive: Archive) -> Wheel:
    file = archive.path.name
    try:
        name, version, _, tags = parse_wheel_filename(file)
    except ValueError as error:
        raise UsageError(
            one_line(f"{file} is not named like a wheel: {error}."),
            hint="An installer needs NAME-VERSION-PYTHON-ABI-PLATFORM.whl.",
        ) from error
    entries = {entry.orig_filename: entry for entry in archive.entries}
    tops = {path.partition("/")[0] for path in entries if "/" in path}
    dist_infos = sorted(
        (top for top in tops if top.endswith(".dist-info")),
        key=lambda top: (canonicalize_name(split_folder(top)[0]) != name, top),
    )
    texts = {
        text: archive.read(entries[f"{folder}/{text}"])
        for folder in dist_infos[:1]
        for text in ("METADATA", "WHEEL", "RECORD", "entry_points.txt")
        if f"{folder}/{text}" in entries
    }
    return Wheel(
        file=file,
        name=name,
        version=version,
        tags=tags,
        platforms=file.removesuffix(".whl").rpartition("-")[2].lower().split("."),
        dist_infos=dist_infos,
        texts=texts,
        fields=Fields.parse(texts.get("METADATA", b"")),
    )


def is_version(text: str, version: Version) -> bool:
    try:
        return canonicalize_version(text) == canonicalize_version(version)
    except ValueError:  # A number with thousands of digits.
        return False


def split_folder(folder: str) -> tuple[str, str]:
    """Return the name and the version in `NAME-VERSION.dist-info` or `NAME-VERSION.data`."""
    name, _, version = folder.rpartition(".")[0].rpartition("-")
    return name, version


def scheme_of(path: str) -> str:
    """Return the folder of `NAME.data` that a member lies in, or "" for an ordinary member."""
    match = _DATA_FOLDER.fullmatch(path)
    return match[1] if match else ""


def installed_path(path: str) -> str:
    """Return where a member lands in a virtual environment whose root is `/`."""
    match = _DATA_FOLDER.fullmatch(path)
    if match and match[1] in SCHEMES:
        return f"{SCHEMES[match[1]]}/{match[2]}"
    return f"{SITE_PACKAGES}/{path}"
