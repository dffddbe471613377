"""Turns the install of one wheel into that of the next, if only its plain files have changed.

An installer copies those as they are. To write just the changed ones keeps the bytecode of all the
others, and spares unpacking the dependencies again.
"""

from __future__ import annotations

import glob
import shutil
import zipfile
from pathlib import Path

from tfci.base.files import replacing
from tfci.base.wheel_record import format_rows, is_record, read_rows


def outline(wheel: Path) -> list[tuple[str, int, int | None]]:
    """Return all of a wheel that its install depends on, but for the contents of plain files."""
    with zipfile.ZipFile(wheel) as archive:
        return sorted(
            (entry.filename, entry.external_attr, entry.CRC if _is_read(entry.filename) else None)
            for entry in archive.infolist()
        )


def _is_read(name: str) -> bool:
    """Whether an installer acts on the member's content, or puts it in another place."""
    return name.partition("/")[0].endswith((".dist-info", ".data")) and not is_record(name)


def refresh(site: Path, *, installed: Path, wheel: Path) -> list[str]:
    """Return the files that it has written. The two wheels must have the same `outline`."""
    with zipfile.ZipFile(installed) as old, zipfile.ZipFile(wheel) as new:
        (record,) = filter(is_record, new.namelist())
        old_rows, new_rows = read_rows(old.read(record)), read_rows(new.read(record))
        changed = [
            name
            for name in new.namelist()
            if not is_record(name)
            and (
                new.getinfo(name).CRC != old.getinfo(name).CRC
                or new_rows.get(name) != old_rows.get(name)
            )
        ]
        for name in changed:
            _replace(site / name, new, name)
    # The installed RECORD also lists what the installer made, such as scripts.
    rows = read_rows((site / record).read_bytes())
    rows |= {name: new_rows[name] for name in changed if name in new_rows}
    (site / record).write_bytes(format_rows(rows.values()))
    return changed


def _replace(path: Path, archive: zipfile.ZipFile, name: str) -> None:
    with replacing(path) as partial, archive.open(name) as source, partial.open("wb") as target:
        shutil.copyfileobj(source, target)
        shutil.copymode(path, partial)
    # Python would take the old bytecode if the source had kept its size, within one second.
    for bytecode in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
        bytecode.unlink()
