"""Which artifacts and release files in an output folder are tfci's to move, replace or delete."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.files import sha256_file
from tfci.engine.output import PREVIOUS, clash
from tfci.release import provenance, receipts, sbom
from tfci.release.files import PROVENANCE, SBOM, SUMS
from tfci.release.receipts import Receipt


def receipt_of(artifact: Path) -> Receipt | None:
    """Return the receipt beside the file, if it vouches for these very bytes."""
    with contextlib.suppress(UsageError):
        receipt = receipts.load(receipts.path_for(artifact))
        is_plain = artifact.is_file() and not artifact.is_symlink()
        if is_plain and (receipt.file, receipt.sha256) == (artifact.name, sha256_file(artifact)):
            return receipt
    return None


def check_free(artifact: Path, *, same_as: str = "") -> None:
    """Refuse to put an artifact where a file of the user's is, unless it has the hash `same_as`."""
    is_users = os.path.lexists(artifact) and receipt_of(artifact) is None
    if is_users and not (artifact.is_file() and sha256_file(artifact) == same_as):
        raise clash(artifact)
    if os.path.lexists(receipt := receipts.path_for(artifact)):
        try:
            receipts.load(receipt)
        except UsageError:
            raise clash(receipt) from None


def replaced(folder: Path, pattern: str, is_replaced: Callable[[Receipt], bool]) -> list[Path]:
    """Return our artifacts that a run is about to replace."""
    ours = {path: receipt_of(path) for path in sorted(folder.glob(pattern))}
    return [path for path, receipt in ours.items() if receipt and is_replaced(receipt)]


def check_movable(artifacts: list[Path]) -> None:
    for artifact in artifacts:
        previous = artifact.parent / PREVIOUS
        if os.path.lexists(previous) and not previous.is_dir():
            raise clash(previous)
        check_free(previous / artifact.name)


def move_aside(artifacts: list[Path]) -> None:
    """Move them to previous/. Each has its receipt beside it at every moment."""
    check_movable(artifacts)
    for artifact in artifacts:
        target = artifact.parent / PREVIOUS / artifact.name
        target.parent.mkdir(exist_ok=True)
        target.unlink(missing_ok=True)
        receipts.path_for(target).write_bytes(receipts.path_for(artifact).read_bytes())
        artifact.replace(target)
        receipts.path_for(artifact).unlink()


def drop_lone_receipts(folder: Path) -> None:
    for path, receipt in _receipts(folder):
        if not os.path.lexists(folder / receipt.file):
            path.unlink()


def check_release_files(folder: Path) -> None:
    """Refuse a folder in which the checksums, the bill or the provenance say what we did not."""
    known = {f"{receipt.sha256}  {receipt.file}" for _, receipt in _receipts(folder)}
    for path in (folder / PROVENANCE, folder / SBOM, folder / SUMS):
        if not os.path.lexists(path):
            continue
        data = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
        try:
            if path.name == PROVENANCE:
                known |= {f"{s.sha256}  {s.file}" for s in provenance.parse(data).values()}
            elif path.name == SBOM:
                sbom.parse(data)
            elif not known.issuperset(data.decode().splitlines()):
                raise clash(path)
        except ValueError:
            raise clash(path) from None
        if not data:  # We write no empty one.
            raise clash(path)


def _receipts(folder: Path) -> Iterator[tuple[Path, Receipt]]:
    for path in sorted(folder.glob(f"*{receipts.SUFFIX}")):
        with contextlib.suppress(UsageError):
            receipt = receipts.load(path)
            if path.name == receipt.file + receipts.SUFFIX:
                yield path, receipt
