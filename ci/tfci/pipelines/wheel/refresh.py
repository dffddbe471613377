"""Turns the install of one wheel into that of the next, if only its plain files have changed.

An installer copies those as they are. To write just the changed ones keeps the bytecode of all the
others, and spares unpacking the dependencies again.
"""

from __future__ import annotations

import csv
import glob
import io
import shutil
import zipfile
from pathlib import Path

from tfci.base.files import replacing

_Rows = dict[str, list[str]]


def outline(wheel: Path) -> list[tuple[str, int, int | None]]:
    """Return all of a wheel that its install depends on, but for the contents of plain files."""
    with zipfile.ZipFile(wheel) as archive:
        return sorted(
            (entry.filename, entry.external_attr, entry.CRC if _is_read(entry.filename) else None)
            for entry in archive.infolist()
        )


def _is_read(name: str) -> bool:
    """Whether an installer acts on the member's content, or puts it in another place."""
    return name.partition("/")[0].endswith((".dist-info", ".data")) and not _is_record(name)


def _is_record(name: str) -> bool:
    folder, _, rest = name.partition("/")
    return folder.endswith(".dist-info") and rest == "RECORD"


def refresh(site: Path, *, installed: Path, wheel: Path) -> list[str]:
    """Return the files that it has written. The two wheels must have the same `outline`."""
    with zipfile.ZipFile(installed) as old, zipfile.ZipFile(wheel) as new:
        (record,) = filter(_is_record, new.namelist())
        old_rows, new_rows = _rows(old.read(record)), _rows(new.read(record))
        changed = [
            name
            for name in new.namelist()
            if not _is_record(name)
            and (
                new.getinfo(name).CRC != old.getinfo(name).CRC
                or new_rows.get(name) != old_rows.get(name)
            )
        ]
        for name in changed:
            _replace(site / name, new, name)
    # The installed RECORD also lists what the installer made, such as scripts.
    rows = _rows((site / record).read_bytes())
    rows |= {name: new_rows[name] for name in changed if name in new_rows}
    with (site / record).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows(rows.values())
    return changed


def _rows(record: bytes) -> _Rows:
    return {row[0]: row for row in csv.reader(io.StringIO(record.decode(), newline="")) if row}


def _replace(path: Path, archive: zipfile.ZipFile, name: str) -> None:
    with replacing(path) as partial, archive.open(name) as source, partial.open("wb") as target:
        shutil.copyfileobj(source, target)
        shutil.copymode(path, partial)
    # Python would take the old bytecode if the source had kept its size, within one second.
    for bytecode in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
        bytecode.unlink()
