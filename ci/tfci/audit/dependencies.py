"""Guesses, from names alone, whether a declared dependency provides a library."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable

_CUDA = r"cu(?!rl|ps)|nv|nccl|npp"
# Projects whose libraries are not named after them: a pattern of each name.
_FAMILIES = {
    r"torch": rf"c10|caffe2|shm|gomp|i?omp|{_CUDA}",
    r"nvidia.*|cuda.*|cupy.*": _CUDA,
    r"pyarrow": r"arrow|parquet",
    r"pyside[26].*|pyqt[56].*": r"qt|pyside|shiboken",
    r"intel.*|mkl.*|dpcpp.*": r"mkl|iomp|imf|svml|intlc|irng|ifcore|mmd|sycl|tbb",
    r"rocm.*": r"amd|hip|hsa|roc|rccl|miopen",
    r"pywin32": r"pywintypes|pythoncom",
}


def may_provide(projects: Collection[str], library: str, search_path: Iterable[str]) -> bool:
    """`projects` are normalized names. `search_path` has the folders that are tried for it."""
    if library.startswith("/"):
        return False  # No dependency installs to an absolute path.
    file = posixpath.basename(library).lower().removeprefix("lib")
    stem = _letters(file)
    # Such as $ORIGIN/../torch/lib.
    relative = [entry for entry in search_path if entry.startswith(("$", "@"))]
    folders = {part.lower().replace("_", "-") for entry in relative for part in entry.split("/")}
    for project in projects:
        words = [_letters(word.removeprefix("lib")) for word in project.split("-")]
        if project in folders or (len(stem) > 2 and {stem, f"py{stem}"}.intersection(words)):
            return True
        for family, libraries in _FAMILIES.items():
            if re.fullmatch(family, project) and re.match(libraries, file):
                return True
    return False


def _letters(text: str) -> str:
    """Return the letters that it starts with."""
    return re.split(r"[^a-z]", text)[0]
