"""Rules about what a wheel installs where: no code at all, files that stray, and their names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from packaging.utils import canonicalize_name

from tfci.audit.python import names, standard_library
from tfci.audit.python.targets import targets_of
from tfci.audit.rules import finding, some
from tfci.audit.wheel import Wheel, scheme_of
from tfci.base.findings import Finding

# Names that many projects have in their checkout, and that none of them owns.
_COMMON_TOP = re.compile(
    r"(tests?|testing|docs?|examples?|samples|benchmarks?|scripts|tools|utils|src|build|dist|ci"
    r"|venv|wheelhouse)/|(__init__|__main__|setup|conftest|noxfile|tests?|test_\w+|utils)\.py$"
    r"|(README|LICEN[CS]E|COPYING|NOTICE|CHANGE(S|LOG)|AUTHORS|CONTRIBUTING)(\.(md|rst|txt))?$"
    r"|(pyproject\.toml|setup\.cfg|tox\.ini|requirements\.txt|MANIFEST\.in)$"
)
_LEFTOVERS = {
    "bytecode, which Python writes by itself and which can be stale": re.compile(
        r"__pycache__/[^/]*\.py[co]$"
    ),
    "left by a tool or an editor": re.compile(
        r"(?:^|/)(?:\.(?:git|hg|svn|tox|nox|venv|idea|(?:mypy|pytest|ruff)_cache|ipynb_checkpoints)/"
        r"|(?:\.DS_Store|Thumbs\.db|\.coverage)$)|\.(?:py\.orig|py\.rej|py~|py\.swp)$"
    ),
}
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|(?:^|/)(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:/|$)', re.I)
_OTHER_CODE = re.compile(r"\.data/|/bin/|\.(pyi|pth|so|dll|dylib|exe|a|lib|h|hpp|js)(\.[\d.]+)?$")
_LONGEST_PATH = 200
"""Windows allows 260 characters by default, of which the folder site-packages takes about 60."""
_NO_CONTENT = re.compile(r"(?:^|/)(py\.typed|(README|LICEN[CS]E|COPYING|NOTICE)[\w.]*)$")


def check_layout(wheel: Wheel, members: Collection[str]) -> Iterator[Finding]:
    installed = [name for name in members if not name.partition("/")[0].endswith(".dist-info")]
    yield from _check_has_code(wheel, installed)
    yield from _check_top_level(wheel, installed)
    yield from _check_leftovers(installed)
    yield from _check_windows_names(wheel, members)


def _check_has_code(wheel: Wheel, installed: list[str]) -> Iterator[Finding]:
    fix = "Tell the build backend where the package is, and check that the sdist holds it."
    if all(_NO_CONTENT.search(name) for name in installed):
        is_meta = bool(wheel.metadata.get("requires_dist"))
        message = "The wheel installs no code, so nothing of the project can be imported."
        if is_meta:
            fix += " Waive the rule if the wheel is only meant to bring its requirements."
        # A backport that has been emptied leaves the import to the standard library.
        is_meant = is_meta or wheel.name in standard_library.TOP_NAMES
        yield finding(
            "no-code", wheel.file, message, fix, severity="warning" if is_meant else "error"
        )
        return
    modules = names.modules_in(installed)
    if not modules and not any(map(_OTHER_CODE.search, installed)):
        message = f"It installs only files that Python cannot import, such as {installed[0]}."
        yield finding("no-code", wheel.file, message, fix, severity="warning")
    promised = [name.partition(";")[0].strip() for name in wheel.metadata.get("import_names", [])]
    if promised:
        present = set(modules).union(*map(names.parents, modules))
        for name in filter(None, promised):
            if name not in present:
                message = f"Import-Name promises {name}, but `import {name}` would fail."
                yield finding("missing-module", wheel.info_path("METADATA"), message, fix)


def _check_top_level(wheel: Wheel, installed: list[str]) -> Iterator[Finding]:
    tops = {
        "".join(names.import_path(name).partition("/")[:2])
        for name in installed
        if scheme_of(name) in ("", "purelib", "platlib")
    }
    stray = [
        top
        for top in sorted(tops)
        if _COMMON_TOP.match(top) and canonicalize_name(_stem(top)) not in wheel.name.split("-")
    ]
    if stray:
        yield finding(
            "stray-file",
            stray[0],
            f"The wheel installs {some(stray)} at the top of site-packages, where another project's "
            "files of that name overwrite them, or hide a user's own.",
            "Leave them out of the build, or move them into the package.",
            severity="warning",
        )
    targets = targets_of(wheel)
    for top in sorted(tops.difference(stray)):
        name = _stem(top)
        if not targets or not top.endswith((".py", "/")) or name not in standard_library.TOP_NAMES:
            continue
        if all(standard_library.has(name, target) for target in targets.every):
            yield finding(
                "stray-file",
                top,
                f"The standard library has a module {name} too, so `import {name}` never finds this.",
                "Rename it, or move it into the package.",
                severity="warning",
            )


def _stem(top: str) -> str:
    return top.removesuffix("/").removesuffix(".py")


def _check_leftovers(installed: list[str]) -> Iterator[Finding]:
    found = defaultdict(list)
    present = set(installed)
    bytecode, _ = _LEFTOVERS
    for name in installed:
        if name.endswith((".pyc", ".pyo")) and name[:-1] in present:
            found[bytecode].append(name)
        elif "/." in name or name[:1] == "." or not name.endswith((".py", ".h")):
            for kind, pattern in _LEFTOVERS.items():
                if pattern.search(name):
                    found[kind].append(name)
    for kind, files in found.items():
        others = f" The wheel has {len(files)} such files." if files[1:] else ""
        fix = "Build from a clean checkout, or exclude such files from the build."
        yield finding("stray-file", files[0], f"It is {kind}.{others}", fix, severity="warning")


def _check_windows_names(wheel: Wheel, members: Collection[str]) -> Iterator[Finding]:
    is_for_windows = any(platform.startswith("win") for platform in wheel.platforms)
    if is_for_windows or "any" in wheel.platforms:
        if len(longest := max(members, key=len, default="")) > _LONGEST_PATH:
            message = f"At {len(longest)} characters, it may be too long to install on Windows."
            yield finding("unsafe-path", longest, message, "Shorten it.", severity="warning")
        for name in members:
            if (
                _NOT_ON_WINDOWS.search(name) and name[1:2] != ":"
            ):  # A drive is reported as absolute.
                yield finding(
                    "unsafe-path",
                    name,
                    "Windows allows no file of this name, so the wheel cannot be installed there.",
                    "Rename it.",
                    severity="error" if is_for_windows else "warning",
                )
