"""Rules about the members' paths and contents, for a wheel of any platform."""

from __future__ import annotations

import itertools
import posixpath
import re
import stat
import zipfile
from collections import defaultdict
from collections.abc import Iterator

from tfci.audit.member import Member
from tfci.audit.rules import finding, some
from tfci.audit.wheel import SCHEMES, Wheel, installed_path, scheme_of
from tfci.base.findings import Finding
from tfci.base.sizes import format_size

SMALLEST_DUPLICATE = 4096
_DUPLICATES_SHOWN = 20
_DRIVE = re.compile(r"[A-Za-z]:")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def check_paths(entries: list[zipfile.ZipInfo]) -> Iterator[Finding]:
    for entry in entries:
        name = entry.orig_filename
        if fault := path_fault(name) or _scheme_fault(name):
            yield finding(
                "unsafe-path", name, fault, "Store it under a plain path, relative to the wheel."
            )
        elif stat.S_ISLNK(entry.external_attr >> 16):
            yield finding(
                "unsafe-path",
                name,
                "It is a symbolic link, which pip installs as a text file with the target's name.",
                "Store the file itself, or leave the link out.",
            )


def path_fault(name: str) -> str:
    if name.startswith("/") or _DRIVE.match(name):
        return "The path is absolute."
    if ".." in name.replace("\\", "/").split("/"):
        return "The path has a `..`, with which it can escape the install folder."
    if "\\" in name:
        return "The path has a backslash, which installers read differently on each system."
    if not name or _CONTROL.search(name):
        return "The path is empty or has a control character."
    return ""


def _scheme_fault(name: str) -> str:
    if scheme_of(name) not in ("", *SCHEMES):
        return f"The folder {scheme_of(name)} is none of {', '.join(SCHEMES)}."
    return ""


def check_duplicate_paths(wheel: Wheel, members: list[Member]) -> Iterator[Finding]:
    places: dict[str, str] = {}
    for member in members:
        place = posixpath.normpath(installed_path(member.name))
        if place in places:
            yield finding(
                "duplicate-path",
                member.name,
                "The archive has this path twice."
                if places[place] == member.name
                else f"It is installed at the same path as {places[place]}.",
                "Keep one of them: installers differ in which one wins.",
            )
        places[place] = member.name
    # In this order a folder's contents follow it at once.
    for place, following in itertools.pairwise(sorted(places, key=lambda p: p.split("/"))):
        if following.startswith(f"{place}/"):
            yield finding(
                "duplicate-path", places[place], "It is both a file and a folder.", "Rename one."
            )
    if not any("linux" in platform for platform in wheel.platforms):
        folded: dict[str, str] = {}
        for place, name in places.items():
            if (other := folded.setdefault(place.casefold(), name)) != name:
                yield finding(
                    "duplicate-path",
                    name,
                    f"It differs from {other} only in case, so macOS and Windows keep one of them.",
                    "Rename one.",
                    severity="warning",
                )


def check_duplicate_files(members: list[Member]) -> Iterator[Finding]:
    groups: dict[bytes, dict[str, Member]] = defaultdict(dict)
    for member in members:
        if member.size >= SMALLEST_DUPLICATE:
            groups[member.digest][member.name] = member
    repeated = [list(group.values()) for group in groups.values() if len(group) > 1]
    repeated.sort(key=_wasted, reverse=True)
    for group in repeated[:_DUPLICATES_SHOWN]:
        first, *copies = group
        yield finding(
            "duplicate-file",
            first.name,
            f"It has the same contents as {some(copy.name for copy in copies)}, which wastes "
            f"{format_size(_wasted(group))} once installed.",
            "Keep one copy. Symbolic links turn into copies when a wheel is packed.",
            severity="warning",
        )
    if rest := repeated[_DUPLICATES_SHOWN:]:
        yield finding(
            "duplicate-file",
            "",
            f"Copies of {len(rest)} more files waste {format_size(sum(map(_wasted, rest)))}.",
            "Keep one copy of each.",
            severity="warning",
        )


def _wasted(group: list[Member]) -> int:
    return group[0].size * (len(group) - 1)
