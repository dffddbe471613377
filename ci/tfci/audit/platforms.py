"""Linux platform tags (PEP 600 and PEP 656), and auditwheel's policy for each."""

from __future__ import annotations

import functools
import importlib.util
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tfci.audit.elf import ARCHITECTURES
from tfci.base.errors import MachineError, UsageError, did_you_mean

GLIBC, MUSL = "manylinux", "musllinux"
_ALIASES = {"manylinux1": (2, 5), "manylinux2010": (2, 12), "manylinux2014": (2, 17)}
_TAG = re.compile(
    r"(?:(manylinux|musllinux)_([0-9]{1,3})_([0-9]{1,3})|(manylinux(?:1|2010|2014)|linux))_(\w+)"
)
_GLIBC_VERSION = re.compile(r"GLIBC_([0-9]{1,3})\.([0-9]{1,3})(?:\.[0-9]+)?")
_LOADER = re.compile(r"ld-linux.*|ld64\.so\.[12]|ld-musl-.*")
_MUSL_NAMES = {"i686": "x86", "armv7l": "armv7"}


@dataclass(frozen=True)
class Platform:
    family: str
    """`GLIBC`, `MUSL`, or "linux", which promises nothing."""
    version: tuple[int, int]
    architecture: str

    def __str__(self) -> str:
        version = "" if self.family == "linux" else "_{}_{}".format(*self.version)
        return f"{self.family}{version}_{self.architecture}"


@dataclass(frozen=True, kw_only=True)
class Policy:
    platform: Platform
    libraries: frozenset[str]
    versions: dict[str, frozenset[str]]
    """The allowed symbol versions by prefix: {"GLIBC": {"2.17", ...}}."""
    banned: dict[str, frozenset[str]]
    """The symbols, by library, that some system of this age lacks."""

    def allows_library(self, name: str) -> bool:
        return name in self.libraries or is_loader(name)

    def allows_version(self, version: str) -> bool:
        prefix, _, rest = version.partition("_")
        if prefix not in self.versions or rest in self.versions[prefix]:
            return True
        match = _GLIBC_VERSION.fullmatch(version)
        return match is not None and (int(match[1]), int(match[2])) <= self.platform.version


def is_loader(name: str) -> bool:
    return _LOADER.fullmatch(name) is not None


def parse_platform(tag: str) -> Platform | None:
    """Return None for a tag that is not for Linux."""
    match = _TAG.fullmatch(tag)
    if not match:
        return None
    if match[1]:
        return Platform(match[1], (int(match[2]), int(match[3])), match[5])
    if match[4] == "linux":
        return Platform("linux", (0, 0), match[5])
    return Platform(GLIBC, _ALIASES[match[4]], match[5])


def require_platform(tag: str) -> Platform:
    platform = parse_platform(tag)
    if platform and platform.architecture in ARCHITECTURES:
        return platform
    known = [
        f"{name}_{architecture}"
        for family in (GLIBC, MUSL)
        for entry in _entries(family)
        for name in (entry["name"], *entry["aliases"])
        for architecture in entry["symbol_versions"]
    ]
    raise UsageError(
        f"{tag!r} is not a Linux platform tag.",
        hint=did_you_mean(tag, known, otherwise="Write one such as manylinux_2_28_x86_64."),
    )


@functools.cache
def policies(family: str, architecture: str) -> list[Policy]:
    """Return auditwheel's policies, the oldest first."""
    musl_libc = f"libc.musl-{_MUSL_NAMES.get(architecture, architecture)}.so.1"
    found = []
    for entry in _entries(family):
        platform = parse_platform(f"{entry['name']}_{architecture}")
        if platform and architecture in entry["symbol_versions"]:
            libraries = {*entry["lib_whitelist"], *([musl_libc] if family == MUSL else [])}
            versions = entry["symbol_versions"][architecture]
            found.append(
                Policy(
                    platform=platform,
                    libraries=frozenset(libraries),
                    versions={key: frozenset(value) for key, value in versions.items()},
                    banned={key: frozenset(value) for key, value in entry["blacklist"].items()},
                )
            )
    return sorted(found, key=lambda policy: policy.platform.version)


def policy_for(platform: Platform) -> Policy | None:
    """A tag between two policies gets the older one, with its own glibc version allowed."""
    older = [
        policy
        for policy in policies(platform.family, platform.architecture)
        if policy.platform.version <= platform.version
    ]
    return replace(older[-1], platform=platform) if older else None


@functools.cache
def _entries(family: str) -> list[dict[str, Any]]:
    # The data files are steadier than auditwheel's classes, and far quicker to load.
    spec = importlib.util.find_spec("auditwheel")
    path = Path(spec.origin if spec and spec.origin else "").parent / "policy"
    try:
        entries: list[dict[str, Any]] = json.loads((path / f"{family}-policy.json").read_bytes())
    except (OSError, ValueError) as error:
        raise MachineError(
            f"auditwheel's {family} policies cannot be read: {error}.",
            hint="Install auditwheel again.",
        ) from error
    return entries
