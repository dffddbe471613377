"""Writes a wheel that holds nothing but another wheel's metadata, and a dependency on it."""

from __future__ import annotations

import csv
import hashlib
import io
import itertools
import re
import stat
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.files import replacing
from tfci.base.licenses import is_license
from tfci.base.names import file_stem
from tfci.base.sizes import format_size
from tfci.base.wheel_record import record_hash

MAX_METADATA = 16 << 20
_TIMESTAMP = (2000, 1, 1, 0, 0, 0)
# What only the real distribution can say of itself.
_DROPPED = frozenset(
    {"requires-dist", "provides-dist", "obsoletes-dist", "import-name", "import-namespace"}
)


def make_installer(real: Path, name: str, tag: str, folder: Path) -> tuple[Path, str]:
    """Return the new wheel, and its requirement. The same input gives the same bytes."""
    metadata, licenses = _read(real)
    header, _, description = metadata.replace("\r\n", "\n").partition("\n\n")
    # Fields are kept as text: the email package would fold and encode them anew.
    fields = [
        (field.partition(":")[0].lower(), field)
        for field in re.split(r"\n(?![ \t])", header.strip())
    ]

    def values(key: str) -> list[str]:
        return [field.partition(":")[2].strip() for found, field in fields if found == key]

    if len(values("name")) != 1 or len(values("version")) != 1:
        raise _unreadable(real, "its METADATA does not give one name and one version")
    (real_name,), (version,) = values("name"), values("version")
    if real.name.split("-")[1] != version:
        raise _unreadable(real, f"its METADATA gives another version, {version[:100]!r}")
    if file_stem(real_name) == file_stem(name):
        raise UsageError(
            f"The installer {name} has the real wheel's name, so it would depend on itself.",
            hint="Change TFCI_INSTALLER_WHL_PROJECT_NAME, or the real wheel's WHEEL_NAME.",
        )
    requirement = f"{real_name}=={version}"
    lines = [f"Name: {name}" if key == "name" else f for key, f in fields if key not in _DROPPED]
    lines.append(f"Requires-Dist: {requirement}")
    lines += [
        f'Requires-Dist: {real_name}[{extra}]=={version}; extra == "{extra}"'
        for extra in values("provides-extra")
    ]
    files = {
        **licenses,
        "METADATA": "\n".join([*lines, "", description]).encode(),
        "WHEEL": _wheel_file(tag).encode(),
    }
    stem = f"{file_stem(name)}-{version}"
    _write(folder / f"{stem}-{tag}.whl", f"{stem}.dist-info", files)
    return folder / f"{stem}-{tag}.whl", requirement


def _unreadable(wheel: Path, cause: object) -> UsageError:
    return UsageError(
        f"Cannot take the metadata from {wheel.name}: {cause}.",
        hint="`tfci audit` says more about that wheel.",
    )


def _read(wheel: Path) -> tuple[str, dict[str, bytes]]:
    """Return METADATA, and the licence files by their paths in the .dist-info folder."""
    try:
        with zipfile.ZipFile(wheel) as archive:
            entries = [
                (match[1], entry)
                for entry in archive.infolist()
                if (match := re.fullmatch(r"[^/]+\.dist-info/(.*[^/])", entry.filename))
                and (match[1] == "METADATA" or is_license(match[1]))
            ]
            if [path for path, _ in entries].count("METADATA") != 1:
                raise ValueError("it does not have one METADATA file")
            if sum(entry.file_size for _, entry in entries) > MAX_METADATA:
                raise ValueError(f"that is past the limit of {format_size(MAX_METADATA)}")
            files = {path: archive.read(entry) for path, entry in entries}
        return files.pop("METADATA").decode("utf-8-sig"), files
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise _unreadable(wheel, error) from error


def _wheel_file(tag: str) -> str:
    tags = itertools.product(*(part.split(".") for part in tag.split("-")))
    head = "Wheel-Version: 1.0\nGenerator: tfci\nRoot-Is-Purelib: true\n"
    return head + "".join(f"Tag: {'-'.join(parts)}\n" for parts in tags)


def _write(path: Path, dist_info: str, files: Mapping[str, bytes]) -> None:
    members = {f"{dist_info}/{name}": files[name] for name in sorted(files)}
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    for name, content in members.items():
        rows.writerow([name, record_hash(hashlib.sha256(content).digest()), len(content)])
    rows.writerow([f"{dist_info}/RECORD", "", ""])
    members[f"{dist_info}/RECORD"] = record.getvalue().encode()
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name, _TIMESTAMP)
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, content)  # Stored, as deflated bytes depend on the zlib.
