"""Gives random access to a member, which can only be inflated from its start to its end."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator

from tfci.audit.binary import Source
from tfci.base.errors import MachineError
from tfci.base.text import one_line

IN_MEMORY = 8 * 1024**2
# It lies among the unloaded parts, at a place that only the file's last bytes tell.
_IN_SECTION_NAMES = b".shstrtab"


class NotKeptError(Exception):
    """A reader has asked for bytes that were thought to be of no use."""


@contextlib.contextmanager
def stored(name: str, size: int, blocks: Iterable[bytes], *, unused: range) -> Iterator[Source]:
    """Keep the blocks in memory, or if they are many in a temporary file.

    `unused` has the offsets of an ELF file's symbol and debug tables. They can be a third of a
    library, and to write them out costs as much as to inflate them.
    """
    if size <= IN_MEMORY:
        yield Source.of_bytes(b"".join(blocks))
        return
    try:
        with tempfile.TemporaryFile(prefix="tfci-audit-", buffering=0) as file:
            holes = _write(file.fileno(), blocks, unused)

            def read(offset: int, length: int) -> bytes:
                if any(offset < hole.stop and hole.start < offset + length for hole in holes):
                    raise NotKeptError
                return os.pread(file.fileno(), length, offset)

            yield Source(os.fstat(file.fileno()).st_size, read)
    except OSError as error:
        raise MachineError(
            one_line(f"{name} cannot be put in a temporary file: {error.strerror}."),
            hint="Free some space, or set TMPDIR to a folder on a larger disk.",
        ) from error


def _write(descriptor: int, blocks: Iterable[bytes], unused: range) -> list[range]:
    """Return the parts that were left out."""
    holes: list[range] = []
    end, has_names = 0, False
    with open(descriptor, "wb", closefd=False) as stream:
        for block in blocks:
            start, end = end, end + len(block)
            is_kept = start not in unused or end not in unused
            if not is_kept and not has_names:
                is_kept = has_names = _IN_SECTION_NAMES in block
            if is_kept:
                stream.seek(start)
                stream.write(block)
            elif holes and holes[-1].stop == start:
                holes[-1] = range(holes[-1].start, end)
            else:
                holes.append(range(start, end))
        stream.truncate(end)
    return holes
