"""The lock format: names, versions and hashes, and no URLs, so that any mirror can serve it."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from tfci.base import resources
from tfci.base.errors import UsageError, did_you_mean
from tfci.base.files import fingerprint, write_text
from tfci.base.stored import read_versioned
from tfci.platforms import Target, split_variant

SCHEMA_VERSION = 1
GROUP_NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")
NPM_NAME = re.compile(r"(?:@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*")
_WORD = re.compile(r"\w[\w.+!-]*")
_SHA256 = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True, kw_only=True)
class CondaPackage:
    name: str
    version: str
    build: str
    subdir: str
    sha256: str
    size: int = 0
    format: Literal["conda", "tar.bz2"] = "conda"
    noarch: Literal["", "generic", "python"] = ""
    license: str = ""

    @property
    def stem(self) -> str:
        return f"{self.name}-{self.version}-{self.build}"


@dataclass(frozen=True, kw_only=True)
class PypiPackage:
    name: str
    version: str
    sha256: str
    license: str = ""


@dataclass(frozen=True, kw_only=True)
class NpmPackage:
    name: str
    version: str
    sha256: str
    license: str = ""


@dataclass(frozen=True, kw_only=True)
class Group:
    """What was asked for (`specs`, `pypi_specs`), and what that resolved to."""

    extends: str = ""
    """A group whose conda packages this one starts from."""
    platform: str = "linux-64"
    glibc: str = "2.17"
    dependencies: bool = True
    """False keeps only the named packages: for headers and static libraries."""
    specs: list[str] = field(default_factory=list)
    pypi_specs: list[str] = field(default_factory=list)
    packages: list[CondaPackage] = field(default_factory=list)
    pypi: list[PypiPackage] = field(default_factory=list)
    sources: list[PypiPackage] = field(default_factory=list)
    """Source archives from PyPI, each unpacked as src/NAME."""
    npm: list[NpmPackage] = field(default_factory=list)
    """Packages from npm, without their dependencies, each unpacked as npm/NAME."""


@dataclass(frozen=True, kw_only=True)
class Lock:
    schema_version: int = SCHEMA_VERSION
    groups: dict[str, Group] = field(default_factory=dict)

    def group(self, name: str) -> Group:
        """Return the group, with the packages of the one that it extends."""
        group = self._declared(name)
        if not group.extends:
            return group
        return replace(group, packages=[*self._declared(group.extends).packages, *group.packages])

    def _declared(self, name: str) -> Group:
        if name not in self.groups:
            add = f"Add it with `tfci lock --group {name} PACKAGE`."
            raise UsageError(
                f"The toolchain lock has no group {name!r}. It has: {', '.join(self.groups)}.",
                hint=f"{did_you_mean(name, self.groups)} {add}".strip(),
            )
        return self.groups[name]

    def installer(self, name: str) -> str:
        """Return the group whose Python completes the install of `name`, which may be its own."""
        group, (base, _) = self.group(name), split_variant(name)
        if all(package.name != "pip" for package in group.packages):
            return "tools" if group.sources or group.npm else name
        return (
            base if base in self.groups and self.groups[base].platform != group.platform else name
        )

    def for_host(self, host: Target) -> Lock:
        """Return the lock for a machine of another kind, where each variant replaces its group."""
        found = {name: self.groups.get(host.variant(name)) for name in self.groups}
        return Lock(groups=self.groups | {name: group for name, group in found.items() if group})

    def digest(self, name: str) -> str:
        group = self.group(name)
        return fingerprint(
            [package.sha256 for package in group.packages],
            [package.sha256 for package in (*group.pypi, *group.sources)]
            + [package.sha256 for package in group.npm],
        )[:12]

    def sha256(self) -> str:
        """Return a hash of everything pinned, which line endings and layout do not affect."""
        pinned = {name: self.digest(name) for name in self.groups}
        return hashlib.sha256(json.dumps(pinned, sort_keys=True).encode()).hexdigest()

    def version_of(self, group: str, package: str) -> str:
        return next((p.version for p in self.group(group).packages if p.name == package), "")


def read(path: Path) -> Lock:
    lock = read_versioned(path, Lock, what="toolchain lock", version=SCHEMA_VERSION)
    for name, group in lock.groups.items():
        # These words become paths, URLs and lines of a requirements file.
        words = [(name, GROUP_NAME)]
        for conda in group.packages:
            words += [(conda.stem, _WORD), (conda.subdir, _WORD), (conda.sha256, _SHA256)]
        for pypi in (*group.pypi, *group.sources):
            words += [(pypi.name, _WORD), (pypi.version, _WORD), (pypi.sha256, _SHA256)]
        for npm in group.npm:
            words += [(npm.name, NPM_NAME), (npm.version, _WORD), (npm.sha256, _SHA256)]
        for word, pattern in words:
            if not pattern.fullmatch(word):
                raise UsageError(
                    f"{path}: group {name!r} has the malformed name or hash {word[:80]!r}.",
                    hint="Restore the file from version control, and change it with `tfci lock`.",
                )
    return lock


def load(project_lock: Path | None = None) -> Lock:
    """Return tfci's default lock, in which the project's groups replace those of the same name."""
    groups = dict(read(resources.DEFAULT_LOCK).groups)
    if project_lock is not None and project_lock.exists():
        groups |= read(project_lock).groups
    return Lock(groups=groups)


def write(lock: Lock, path: Path) -> None:
    """Write one package a line, so that a diff shows what changed."""
    blocks = []
    for name, group in sorted(lock.groups.items()):
        fields = []
        for key, value in asdict(group).items():
            text = json.dumps(value)
            if key in ("packages", "pypi", "sources", "npm") and value:
                rows = ({k: v for k, v in package.items() if v != ""} for package in value)
                text = "[\n" + ",\n".join(f"    {json.dumps(row)}" for row in rows) + "\n   ]"
            if value not in ("", []):
                fields.append(f'   "{key}": {text}')
        blocks.append(f'  "{name}": {{\n' + ",\n".join(fields) + "\n  }")
    body = ",\n".join(blocks)
    write_text(path, f'{{\n "schema_version": {SCHEMA_VERSION},\n "groups": {{\n{body}\n }}\n}}\n')
