"""Lays out a wheel's files as a squarified treemap: rectangles whose areas are their sizes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

ASPECT = 3.2
"""The map's width over its height."""
KINDS = {"native": "Native code", "python": "Python", "header": "Headers", "other": "Other"}

_KIND = re.compile(
    r"\.(?:(?P<native>so(?:\.\d+)*|dylib|dll|pyd|a)|(?P<python>py[ic]?)|(?P<header>h|hpp|cuh|inc))$"
)
_SMALLEST_SHARE = 0.004


@dataclass(frozen=True)
class Tile:
    """One file, or a folder's small files of one kind. Its place is in percent of the map."""

    path: str
    kind: str
    size: int
    files: int
    left: float
    top: float
    width: float
    height: float

    @property
    def name(self) -> str:
        return self.path[self.path.rfind("/", 0, -1) + 1 :]


def layout(members: Mapping[str, int]) -> list[Tile]:
    """Return tiles that cover the map exactly, the largest first."""
    groups = sorted(_groups(members), key=lambda group: (-group[2], group[0], group[1]))
    places = _squarify([size for _, _, size, _ in groups])
    return [Tile(*group, *place) for group, place in zip(groups, places, strict=True)]


def _groups(members: Mapping[str, int]) -> Iterator[tuple[str, str, int, int]]:
    """Yield path, kind, size and file count. What is too small to see joins its folder."""
    smallest = sum(members.values()) * _SMALLEST_SHARE
    by_depth: dict[int, dict[tuple[str, str], list[int]]] = defaultdict(dict)

    def add_to_folder(path: str, kind: str, size: int, files: int) -> None:
        folder = path[: path.rfind("/", 0, -1) + 1]
        totals = by_depth[folder.count("/")].setdefault((folder, kind), [0, 0])
        totals[0] += size
        totals[1] += files

    for path, size in members.items():
        match = _KIND.search(path)
        kind = (match and match.lastgroup) or "other"
        if size >= max(smallest, 1):
            yield path, kind, size, 1
        elif size > 0:
            add_to_folder(path, kind, size, 1)
    for depth in range(max(by_depth, default=0), -1, -1):
        for (folder, kind), (size, files) in by_depth[depth].items():
            if size >= smallest or not folder:
                yield folder or "small files", kind, size, files
            else:
                add_to_folder(folder, kind, size, files)


def _squarify(sizes: Sequence[int]) -> Iterator[tuple[float, float, float, float]]:
    """Fill strips along the shorter free side, for as long as that makes their tiles squarer."""
    width, height = ASPECT, 1.0
    start, remaining = 0, sum(sizes)
    while start < len(sizes):
        side, scale = min(width, height), width * height / remaining
        end = start + 1
        while end < len(sizes) and (
            _worst_ratio(sizes[start : end + 1], side, scale)
            <= _worst_ratio(sizes[start:end], side, scale)
        ):
            end += 1
        strip = sum(sizes[start:end])
        upright = width >= height
        thickness = max(width, height) * strip / remaining
        x, y = ASPECT - width, 1.0 - height
        for size in sizes[start:end]:
            length = side * size / strip
            w, h = (thickness, length) if upright else (length, thickness)
            yield 100 * x / ASPECT, 100 * y, 100 * w / ASPECT, 100 * h
            x, y = (x, y + length) if upright else (x + length, y)
        kept = (remaining - strip) / remaining
        width, height = (width * kept, height) if upright else (width, height * kept)
        start, remaining = end, remaining - strip


def _worst_ratio(strip: Sequence[int], side: float, scale: float) -> float:
    square = (sum(strip) * scale / side) ** 2
    return max(strip[0] * scale / square, square / (strip[-1] * scale))
