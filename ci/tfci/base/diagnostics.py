"""Finds the first real compiler or linker error in a build's log.

What follows that error is mostly its consequences, and what comes before it may be the failure of
a probe, which a build runs on purpose to learn what the compiler can do.
"""

from __future__ import annotations

import ctypes
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tfci.base.text import printable

_EXCERPT_LINES = 12
_LINE_LIMIT = 2000
"""Command lines and template errors can be far longer, and would make the patterns slow."""

_PLACE = r"(?P<file>[^:]+):(?P<line>\d+)"
_LINKER = r"(?:[^:]*[/-])?ld(?:\.\w+)?: "
_LINK_FAULT = r"(?P<message>(?:undefined reference|multiple definition|relocation ).*)"
_ERRORS = [
    re.compile(pattern)
    for pattern in (
        # GCC, Clang, the assembler and Meson.
        rf"{_PLACE}(?::\d+)?: (?i:(?:fatal |internal compiler )?error): (?P<message>.*)",
        # nvcc and Microsoft's compiler.
        r"(?P<file>[^:]+)\((?P<line>\d+)(?:,\d+)?\): (?:fatal )?error[^:]*: (?P<message>.*)",
        # Cython does not say "error", but starts a warning with "warning: ".
        r"(?P<file>[^:]+\.(?:pyx|pxd|pxi)):(?P<line>\d+):\d+: (?P<message>.*)",
        r"CMake Error (?:at|in) (?P<file>[^:]+)(?::(?P<line>\d+) \(\w+\))?:(?P<message>)",
        # A linker knows the line only if the object has debug information.
        rf"(?:{_LINKER})?(?:[^:]+\.o\)?:)?{_PLACE}(?::\([^)]*\))?: {_LINK_FAULT}",
        rf"(?:{_LINKER})?(?:[^:]+\.o\)?:)?(?:(?P<file>[^:]+):)?\([^)]*\): {_LINK_FAULT}",
        rf"[^:]+\.o\)?:(?P<file>[^:]+):function .*: error: {_LINK_FAULT}",
        rf"{_LINKER}(?!.*(?:warning|NOTE|in function|skipping))(?:error: )?(?P<message>.*)",
        # The compiler's driver: an unknown option, or a missing file.
        r"(?:[^:]*[/-])?(?:gcc|g\+\+|cc|c\+\+|cc1|cc1plus|clang|clang\+\+): (?:fatal )?error: "
        r"(?!linker command failed)(?P<message>.*)",
    )
]
_CAME_FROM = re.compile(
    rf"(?:In file included from|from) {_PLACE}|(?P<user>[^:]+):(?P<at>\d+):\d+: +required from"
)
_LLD_REFERENCE = re.compile(rf">>> (?:referenced by|defined at) {_PLACE}")
_PROBE = re.compile(
    r"\bconftest\.|_configtest\.|/CMakeScratch/|/CMakeTmp/|\bcmTC_|/meson-private/"
    r"|/tmp/tmp[\w-]+/[^/:]+:|/tmp/tmp[\w-]+\.\w+:"
)
_MANGLED = re.compile(r"(?<![\w$])_Z[\w$]+")


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    message: str
    file: str = ""
    line: int = 0
    excerpt: str = ""
    """The error as the tool printed it, with the lines of source that it quoted."""

    def __str__(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}: {self.message}"
        if self.file:
            return f"{self.file}: {self.message}"
        return self.message


def first_error(log: str, *, root: str = "", cwd: str = "") -> Diagnostic | None:
    """Return the first error in `log` that is not a probe's.

    `root` is where the project lay during the build, and files are named from there. `cwd` is
    where the tool ran, if that is known.
    """
    lines = [line[:_LINE_LIMIT].rstrip() for line in printable(log).splitlines()]
    start = _start_of_failed_part(lines)
    for index in (*range(start, len(lines)), *range(start)):
        match = _match_error(lines[index].strip())
        if match and not _is_of_probe(lines, index):
            return _describe(match, lines, index, root, cwd)
    return None


def is_probe_path(path: str) -> bool:
    """Say whether a build system gives such a path to the probes that it writes."""
    return bool(_PROBE.search(f"{path}:"))


def demangle(text: str) -> str:
    """Spell out each C++ symbol in `text`. Without a C++ runtime on this machine, none changes."""
    return _MANGLED.sub(lambda match: _demangle_symbol(match[0]), text)


def _demangle_symbol(symbol: str) -> str:
    try:
        runtime = ctypes.CDLL("libstdc++.so.6")
    except OSError:
        return symbol
    function = runtime["__cxa_demangle"]
    function.restype = ctypes.c_void_p
    address = function(symbol.encode(), None, None, None)
    if not address:
        return symbol
    name = ctypes.string_at(address).decode(errors="replace")
    runtime.free(ctypes.c_void_p(address))
    return name


def _start_of_failed_part(lines: Sequence[str]) -> int:
    """Ninja marks the command that failed, and setuptools stops at the extension that did."""
    start = 0
    for index, line in enumerate(lines):
        if line.lstrip().startswith("FAILED: "):
            return index
        if re.fullmatch(r"\s*building '.+' extension", line):
            start = index
    return start


def _match_error(line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(line) for pattern in _ERRORS)), None)


def _is_of_probe(lines: Sequence[str], index: int) -> bool:
    # The lines before an error say which object or source file led to it.
    while not _PROBE.search(lines[index]):
        index -= 1
        if index < 0 or not re.search(r"[Ii]n function|included from|^\s+from ", lines[index]):
            return False
    return True


def _describe(
    match: re.Match[str], lines: Sequence[str], index: int, root: str, cwd: str
) -> Diagnostic:
    found = match.groupdict()
    message, file, line = found["message"], found.get("file") or "", found.get("line") or 0
    following = lines[index + 1 : index + _EXCERPT_LINES]
    shown = [lines[index], *_quoted_part(following)]
    if not message:  # CMake's is the indented paragraph below.
        message = " ".join(" ".join(shown[1:]).split())
    if following and (reference := _LLD_REFERENCE.match(following[0])):
        file, line = reference["file"], reference["line"]

    file = _project_name(file, root, cwd)
    if _is_foreign(file) and (use := _use_in_project(lines[:index], root, cwd)):
        message = f"{message} (in {posixpath.basename(file)}:{line})"
        file, line = use
    excerpt = "\n".join(shown)
    if root:
        message, excerpt = message.replace(f"{root}/", ""), excerpt.replace(f"{root}/", "")
    return Diagnostic(
        message=demangle(message), file=file, line=int(line), excerpt=demangle(excerpt)
    )


def _quoted_part(following: Sequence[str]) -> Sequence[str]:
    for count, line in enumerate(following):
        if not line.startswith((" ", ">>>")):
            return following[:count]
    return following


def _use_in_project(before: Sequence[str], root: str, cwd: str) -> tuple[str, str] | None:
    """For an error in a library's header, return the line of the project that led to it."""
    for line in reversed(before[-50:]):
        if match := _CAME_FROM.match(line.strip()):
            file = _project_name(match["file"] or match["user"], root, cwd)
            if not _is_foreign(file):
                return file, match["line"] or match["at"]
    return None


def _project_name(path: str, root: str, cwd: str) -> str:
    if not path:
        return ""
    path = posixpath.normpath(posixpath.join(cwd, path))
    if root:
        path = path.removeprefix(f"{root}/")
    # A tool that runs in a build folder names sources from there, and Bazel from /proc/self/cwd.
    return re.sub(r"^(\.\./)+|^/proc/self/cwd/", "", path)


def _is_foreign(file: str) -> bool:
    return file.startswith(("/", "external/"))
