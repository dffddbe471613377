"""The rule about needed libraries that neither the wheel nor the system has."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from tfci.audit.check_libraries import is_driver
from tfci.audit.member import LINUX, MACOS, WINDOWS, Code
from tfci.audit.rules import finding, some
from tfci.audit.usage import Usage
from tfci.base.findings import Finding, Severity

_WORDS = {
    LINUX: ("allowed by the tag", "auditwheel repair"),
    MACOS: ("part of macOS", "delocate-wheel"),
    WINDOWS: ("part of Windows", "delvewheel repair"),
}
_WINDOWS_DRIVERS = ("nvcuda.dll", "nvml.dll", "nvcuvid.dll", "opencl.dll", "vulkan-1.dll")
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


def check_external(
    missing: Mapping[str, Sequence[Code]], usage: Usage, *, must_earn_tag: bool = False
) -> Iterator[Finding]:
    """`missing` has the files that need each library.

    `must_earn_tag` says that the user asked for a tag, which any outside library forfeits.
    """
    provided = [] if must_earn_tag else [n for n in missing if _may_be_provided(n, usage)]
    if provided:
        yield finding(
            "external-library",
            missing[provided[0]][0].path,
            f"The wheel needs {some(provided)}, and loads only if a dependency provides them, as "
            "the names suggest.",
            "Confirm it with `tfci verify`, and name them with --exclude.",
            severity="warning",
        )
    for name, users in missing.items():
        if name not in provided:
            yield _missing(name, users, usage, must_earn_tag=must_earn_tag)


def _may_be_provided(name: str, usage: Usage) -> bool:
    if name.startswith("/"):
        return False  # No dependency installs to an absolute path.
    if _comes_with_gpu(name):
        return False
    file = posixpath.basename(name).lower().removeprefix("lib")
    stem = re.split(r"[^a-z]", file)[0]
    for project in usage.requirements:
        words = [word.removeprefix("lib") for word in project.split("-")]
        if len(stem) > 2 and any(word in (stem, f"py{stem}") for word in words):
            return True
        if any(re.fullmatch(key, project) and re.match(libraries, file) for key, libraries in _FAMILIES.items()):
            return True
    return False


def _comes_with_gpu(name: str) -> bool:
    return is_driver(name) or name in _WINDOWS_DRIVERS


def _missing(name: str, users: Sequence[Code], usage: Usage, *, must_earn_tag: bool) -> Finding:
    first, *others = sorted(users, key=usage.severity)
    file = posixpath.basename(name)
    origin, tool = _WORDS[first.system]
    severity: Severity = usage.severity(first)
    harm = "so it does not load on a machine without it"
    fix = f"Graft it with `{tool}`, or --exclude {file} if a dependency provides it."
    if _comes_with_gpu(name):
        severity = "warning"
        fix = f"It comes with the user's GPU driver: load it on demand, or --exclude {file}."
    elif severity == "error" and usage.are_optional(users):
        severity = "warning"
        harm += ", though the Python code allows for that"
    also = f" So do {some(other.path for other in others)}." if others else ""
    return finding(
        "external-library",
        first.path,
        f"It needs {name}, which is neither in the wheel nor {origin}, {harm}.{also}",
        fix,
        severity="error" if must_earn_tag else severity,
    )
