"""The files that go with every release: checksums, a bill of materials and provenance."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.files import write_text
from tfci.release import provenance, receipts, sbom
from tfci.release.sbom import Component

__all__ = ["PROVENANCE", "SBOM", "SUMS", "Component", "ReleaseFiles", "write_release_files"]

SUMS = "SHA256SUMS"
SBOM = "sbom.cdx.json"
PROVENANCE = "provenance.jsonl"


@dataclass
class ReleaseFiles:
    """What the three files say, by the artifacts' file names."""

    statements: dict[str, provenance.Statement] = field(default_factory=dict)
    entries: dict[str, sbom.Entry] = field(default_factory=dict)

    def merged(self, other: ReleaseFiles) -> ReleaseFiles:
        """Return both. Where both describe an artifact, the account in `self` stays."""
        return ReleaseFiles(other.statements | self.statements, other.entries | self.entries)

    def sums(self) -> list[str]:
        return [f"{self.statements[name].sha256}  {name}" for name in sorted(self.statements)]

    def render(self) -> dict[str, str]:
        """Return the text of each file, in the order in which to write them.

        Provenance is last because it tells a later upload which files are ours.
        """
        return {
            SUMS: "".join(f"{line}\n" for line in self.sums()),
            SBOM: sbom.render(self.entries),
            PROVENANCE: provenance.render(self.statements),
        }


def write_release_files(folder: Path, *, components: list[Component]) -> None:
    """Describe each artifact in `folder` that has a receipt. With none, remove the files.

    An artifact is given those of `components` whose group its receipt names. One that is already
    described keeps its entry, since it may come from an earlier run with another lock.
    """
    known = read_entries(folder)
    files = ReleaseFiles()
    for path in sorted(folder.glob(f"*{receipts.SUFFIX}")):
        artifact = path.with_name(path.name.removesuffix(receipts.SUFFIX))
        try:
            receipt = receipts.load(path)
        except UsageError:
            continue  # A damaged leftover must not fail every later build. `upload` refuses it.
        if receipt.file == artifact.name and artifact.is_file():
            entry = next((entry for entry in known if entry.describes(receipt)), None)
            files.entries[receipt.file] = entry or sbom.describe(artifact, receipt, components)
            files.statements[receipt.file] = provenance.describe(receipt)
    for name, text in files.render().items():
        if files.statements:
            write_text(folder / name, text)
        else:
            (folder / name).unlink(missing_ok=True)


def is_sbom(name: str) -> bool:
    """Whether this is a folder's bill, or one of those that several machines staged together."""
    return name.startswith("sbom.") and name.endswith(".cdx.json")


def read_entries(folder: Path) -> list[sbom.Entry]:
    entries: list[sbom.Entry] = []
    for path in sorted(folder.glob("*.json")):
        if is_sbom(path.name):
            with contextlib.suppress(ValueError):
                entries += sbom.parse(path.read_bytes()).values()
    return entries
