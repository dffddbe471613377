"""Lists a wheel's archive and refuses one that is damaged or too large. Standard library only."""

from __future__ import annotations

import struct
import zipfile
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.sizes import format_size
from tfci.base.text import one_line

MAX_MEMBERS = 200_000
MAX_EXPANDED = 32 * 1024**3
MAX_RATIO = 100
ANY_RATIO_UP_TO = 256 * 1024**2
LOCAL_HEADER = struct.Struct("<4s22xHH")


def damaged(path: Path, cause: str) -> UsageError:
    return UsageError(
        one_line(f"{path.name} is not a readable wheel: {cause}."),
        hint="The file is truncated or damaged. Download or build it again.",
    )


def require_file(path: Path) -> None:
    if not path.is_file():
        state = "is not a file" if path.exists() else "does not exist"
        raise UsageError(one_line(f"{path} {state}."), hint="Give the path of a .whl file.")


def expansion_limit(path: Path) -> int:
    return min(MAX_EXPANDED, max(ANY_RATIO_UP_TO, MAX_RATIO * path.stat().st_size))


def list_members(path: Path) -> list[zipfile.ZipInfo]:
    """Return every entry of the central directory, folders and repeated names included."""
    require_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except PermissionError as error:
        raise UsageError(
            one_line(f"{path} may not be read."), hint="Check its permissions."
        ) from error
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError, struct.error) as error:
        raise damaged(path, f"it is no complete zip archive ({error})") from error
    _check_limits(path, members)
    _check_layout(path, members)
    return members


def _check_limits(path: Path, members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MAX_MEMBERS:
        raise UsageError(
            one_line(f"{path.name} has {len(members):,} members; the limit is {MAX_MEMBERS:,}."),
            hint="Split the wheel, or pack its small files together.",
        )
    expanded = sum(member.file_size for member in members)
    limit = expansion_limit(path)
    if expanded > limit:
        largest = max(members, key=lambda member: member.file_size)
        raise UsageError(
            one_line(
                f"{path.name} expands to {format_size(expanded)}, past the limit of "
                f"{format_size(limit)}. Its largest member is {largest.filename}."
            ),
            hint=f"A wheel may expand to {format_size(ANY_RATIO_UP_TO)} or to {MAX_RATIO} times "
            f"its size, and never past {format_size(MAX_EXPANDED)}. Shrink that member.",
        )


def _check_layout(path: Path, members: list[zipfile.ZipInfo]) -> None:
    size = path.stat().st_size
    end = 0
    for member in sorted(members, key=lambda member: member.header_offset):
        if member.header_offset < end:
            raise damaged(path, f"{member.filename} overlaps another member")
        end = member.header_offset + LOCAL_HEADER.size + member.compress_size
        if end > size:
            raise damaged(path, f"{member.filename} reaches past the end of the file")
