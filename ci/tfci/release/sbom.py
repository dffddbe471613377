"""A CycloneDX 1.6 bill of materials, made of one entry an artifact so that bills can be merged."""

from __future__ import annotations

import base64
import csv
import hashlib
import json
import re
import urllib.parse
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tfci.base.errors import UsageError
from tfci.base.files import fingerprint
from tfci.base.names import normal_name
from tfci.base.secrets import Masker
from tfci.base.stored import with_an_item_a_line
from tfci.release.receipts import Receipt

Json = dict[str, Any]
_TOOL = {"type": "application", "name": "tfci"}
_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|dll|pyd|a)$")
_PROJECT = re.compile(r"\s*([\w.-]*)")


@dataclass(frozen=True)
class Component:
    """A locked package of the toolchain. `kind` gives it a package URL."""

    name: str
    version: str
    license: str
    sha256: str
    group: str
    kind: Literal["conda", "pypi", ""] = ""


@dataclass(frozen=True)
class Entry:
    artifact: Json
    needs: list[Json]

    def describes(self, receipt: Receipt) -> bool:
        return _identity(receipt).items() <= self.artifact.items()


def describe(path: Path, receipt: Receipt, components: Iterable[Component]) -> Entry:
    """Return the artifact with its libraries, its requirements and its toolchain."""
    # A run that finds its entries already made has no use for these.
    import tarfile
    import zipfile
    import zlib

    artifact = {"type": "file", "name": receipt.file, **_identity(receipt)}
    groups = [] if receipt.built_elsewhere else receipt.toolchain_groups
    used = [component for component in components if component.group in groups]
    used += [
        Component(r.name, r.version, "", r.sha256, "", "pypi") for r in receipt.build_requirements
    ]
    needs = [_package(component, receipt.linked) for component in used]
    libraries: dict[str, str] = {}
    try:
        if path.suffix == ".whl":
            facts, requirements, libraries = _read_wheel(path)
            artifact |= facts
            needs += map(_requirement, requirements)
        elif path.name.endswith((".tar.gz", ".tgz")):
            libraries = _read_tar(path)
    except (ValueError, EOFError, csv.Error, tarfile.TarError, zipfile.BadZipFile, zlib.error) as e:
        raise UsageError(f"Cannot list what {path} holds: {e}.", hint="Build it again.") from e
    artifact["components"] = [
        {"type": "library", "bom-ref": f"{receipt.file}/{name}", "name": name, "scope": "required"}
        | _hashes(digest)
        for name, digest in sorted(libraries.items())
    ]
    return Entry(artifact, needs)


def render(entries: Mapping[str, Entry]) -> str:
    names = sorted(entries)
    needs = {need["bom-ref"]: need for name in names for need in entries[name].needs}
    body = {
        "version": 1,
        "metadata": {"tools": {"components": [_TOOL]}},
        "components": [entries[n].artifact for n in names] + [needs[r] for r in sorted(needs)],
        "dependencies": [
            {"ref": name, "dependsOn": sorted({need["bom-ref"] for need in entries[name].needs})}
            for name in names
        ],
    }
    # A name-based UUID (RFC 9562, version 8), so that the same contents give the same bytes.
    h = hashlib.sha256(json.dumps(body).encode()).hexdigest()
    serial = f"urn:uuid:{h[:8]}-{h[8:12]}-8{h[12:15]}-8{h[15:18]}-{h[18:30]}"
    head = {"bomFormat": "CycloneDX", "specVersion": "1.6", "serialNumber": serial}
    return with_an_item_a_line(head | body)


def parse(data: bytes) -> dict[str, Entry]:
    """Undo `render`, or raise `ValueError`."""
    try:
        bom = json.loads(data)
        if _TOOL not in bom["metadata"]["tools"]["components"]:
            raise ValueError("another tool wrote it")
        by_ref = {c["bom-ref"]: c for c in bom["components"] if isinstance(c["bom-ref"], str)}
        return {
            item["ref"]: Entry(by_ref[item["ref"]], [by_ref[ref] for ref in item["dependsOn"]])
            for item in bom["dependencies"]
        }
    except (LookupError, TypeError, RecursionError) as error:
        raise ValueError("tfci did not write it") from error


def _identity(receipt: Receipt) -> Json:
    properties = {
        "tfci:lock-sha256": receipt.lock_sha256,
        "tfci:toolchain-groups": " ".join(sorted(receipt.toolchain_groups)),
        "tfci:built-elsewhere": str(receipt.built_elsewhere).lower(),
    }
    if receipt.linked is not None:
        properties["tfci:linked"] = fingerprint(receipt.linked, receipt.build_requirements)
    return {
        "bom-ref": receipt.file,
        "version": receipt.version,
        **_hashes(receipt.sha256),
        "properties": [{"name": name, "value": value} for name, value in properties.items()],
    }


def _hashes(sha256: str) -> Json:
    return {"hashes": [{"alg": "SHA-256", "content": sha256}]} if sha256 else {}


def _licenses(name: str) -> Json:
    # A name, as only some packages give a valid SPDX expression, and some give the whole text.
    return (
        {"licenses": [{"license": {"name": name.strip().splitlines()[0]}}]} if name.strip() else {}
    )


def _purl(kind: str, name: str, version: str = "") -> str:
    name = normal_name(name) if kind == "pypi" else name
    return f"pkg:{kind}/{name}" + (f"@{urllib.parse.quote(version)}" if version else "")


def _package(package: Component, linked: Sequence[str] | None) -> Json:
    """A package that is linked into one artifact and only built another is listed once for each."""
    if linked is None:  # A receipt of 0.1.0 does not tell.
        role, facts = "toolchain", {"description": "It built or tested the artifact, or is in it."}
    elif package.sha256 in linked:
        role, facts = "linked", {"description": "Its code is in the artifact.", "scope": "required"}
    else:
        role, facts = (
            "tool",
            {"description": "It only built or tested the artifact.", "scope": "excluded"},
        )
    return {
        "type": "library",
        "bom-ref": f"{role}:{package.name}@{package.version}:{package.sha256[:12]}",
        "name": package.name,
        "version": package.version,
        **facts,
        **({"purl": _purl(package.kind, package.name, package.version)} if package.kind else {}),
        **_licenses(package.license),
        **_hashes(package.sha256),
    }


def _requirement(text: str) -> Json:
    name, text = _PROJECT.findall(text)[0], Masker()(text)  # A URL may hold a password.
    return {
        "type": "library",
        "bom-ref": f"requires:{text.strip()}",
        "name": name,
        "description": f"Requires-Dist: {text}",
        "purl": _purl("pypi", name),
        "scope": "optional" if re.search(r";.*\bextra\b", text) else "required",
    }


def _read_wheel(path: Path) -> tuple[Json, list[str], dict[str, str]]:
    """Take the libraries' hashes from RECORD, which the audit has checked, and inflate none."""
    import email.parser
    import zipfile

    with zipfile.ZipFile(path) as wheel:
        names = wheel.namelist()

        def read(file: str) -> str:
            found = [name for name in names if re.fullmatch(rf"[^/]+\.dist-info/{file}", name)]
            if len(found) != 1:
                raise ValueError(f"it does not have exactly one {file} file")
            return wheel.read(found[0]).decode(errors="replace")

        metadata = email.parser.HeaderParser().parsestr(read("METADATA"))
        recorded = {row[0]: row[1] for row in csv.reader(read("RECORD").splitlines()) if row[1:]}
    libraries = {}
    for name in filter(_LIBRARY.search, names):
        algorithm, _, digest = recorded.get(name, "").partition("=")
        known = algorithm == "sha256"
        libraries[name] = base64.urlsafe_b64decode(digest + "==").hex() if known else ""
    project = metadata.get("Name", "")
    purl = _purl("pypi", project, metadata.get("Version", ""))
    facts = {
        "type": "library",
        "name": project,
        "purl": f"{purl}?file_name={urllib.parse.quote(path.name)}",
        **_licenses(metadata.get("License-Expression") or metadata.get("License", "")),
    }
    return facts, metadata.get_all("Requires-Dist", []), libraries


def _read_tar(path: Path) -> dict[str, str]:
    import tarfile

    libraries = {}
    with tarfile.open(path, "r|gz") as archive:
        for member in archive:
            wanted = member.isfile() and _LIBRARY.search(member.name)
            if wanted and (stream := archive.extractfile(member)):
                digest = hashlib.sha256()
                while block := stream.read(1 << 20):
                    digest.update(block)
                libraries[member.name.removeprefix("./")] = digest.hexdigest()
    return libraries
