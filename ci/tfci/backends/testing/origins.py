"""Judges where the modules of a test run came from: the wheel's must be the installed ones."""

from __future__ import annotations

import ast
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from tfci.backends.testing.inside.imports import is_test
from tfci.backends.testing.watch import Seen
from tfci.base.findings import Finding
from tfci.base.names import installed_path

_RULE = "tests-not-of-wheel"
_MOST_SHOWN = 5


class WheelModules:
    """The modules of a wheel."""

    def __init__(self, wheel: Path) -> None:
        self._wheel = wheel
        self.distribution = wheel.name.partition("-")[0].lower()
        self._members: dict[PurePosixPath, str] = {}
        """By its path in site-packages, each module's name in the archive."""
        self._data: dict[PurePosixPath, str] = {}
        """The same for its other files, but for those of tests."""
        with zipfile.ZipFile(wheel) as archive:
            self.has_programs = any(".data/scripts/" in name for name in archive.namelist())
            for member in archive.namelist():
                path = PurePosixPath(installed_path(member))
                is_module = all(part.isidentifier() for part in _dotted(path).split("."))
                if is_module and path.suffix in (".py", ".so") and ".libs/" not in member:
                    self._members[path] = member
                elif member[-1] != "/" and _is_package_data(path):
                    self._data[path] = member
        self.names = {
            ".".join(parts[:length])
            for parts in (_dotted(path).split(".") for path in self._members)
            for length in range(1, len(parts) + 1)
        }
        """The dotted names, with those of the packages."""

    def changed_in(self, site_packages: Path) -> list[str]:
        """Return the files whose installed copy is not the wheel's."""
        with zipfile.ZipFile(self._wheel) as archive:
            return [
                str(path)
                for path, member in (self._members | self._data).items()
                if _content(site_packages / path) != archive.read(member)
            ]

    def change_times(self, site_packages: Path) -> dict[str, int]:
        """Return those of the modules, in which even an edit that was undone shows."""
        files = {str(path): site_packages / path for path in self._members}
        return {name: file.stat().st_ctime_ns for name, file in files.items() if file.exists()}

    def added_in(self, site_packages: Path, tree: Path) -> list[str]:
        """Return the modules of the source `tree` that were put into the installed packages."""
        packages = [path.parent for path in self._members if path.name == "__init__.py"]
        files = (file for package in packages for file in (site_packages / package).glob("*.py"))
        paths = (PurePosixPath(file.relative_to(site_packages)) for file in files)
        added = [path for path in paths if path not in self._members and path not in self._data]
        # A library may write a module of its own as it runs, as a parser's table is.
        return [
            str(path)
            for path in added
            if not is_test(_dotted(path)) and any(tree.rglob(f"{path.parent.name}/{path.name}"))
        ]

    def twin_of(self, file: Path) -> str:
        """Return the module of the wheel that `file` is the source of, if there is one."""
        for length in range(len(file.parts) - 1, 0, -1):
            path = PurePosixPath(*file.parts[-length:])
            if path in self._members and not is_test(_dotted(path)):
                with zipfile.ZipFile(self._wheel) as archive:
                    shipped = archive.read(self._members[path])
                if shipped.strip() and shipped == _content(file):
                    return _dotted(path)
        return ""

    def importers(self, names: set[str]) -> dict[str, str]:
        """Return, for each of these top-level names that the wheel imports, a file that does."""
        found: dict[str, str] = {}
        with zipfile.ZipFile(self._wheel) as archive:
            for path, member in self._members.items():
                if names and path.suffix == ".py" and not is_test(_dotted(path)):
                    source = archive.read(member)
                    if any(name.encode() in source for name in names):  # Parsing is slow.
                        found |= dict.fromkeys(names.intersection(_imported(source)), str(path))
        return found


def check(
    wheel: WheelModules, seen: Seen, site_packages: Path, trees: list[Path], before: dict[str, int]
) -> list[Finding]:
    """`trees` hold the project's sources. `before` are the `change_times` at the tests' start."""
    touched = {path for path, _ in before.items() ^ wheel.change_times(site_packages).items()}
    changed = {*touched, *wheel.changed_in(site_packages), *wheel.added_in(site_packages, trees[0])}
    findings = [
        Finding(
            rule=_RULE,
            path=path,
            message="The installed file was changed, added or removed, so the tests did not see the wheel.",
            fix="Do not install or build the project in the test command: the wheel is installed.",
        )
        for path in sorted(changed)
    ]
    findings += _strays(wheel, seen, trees)
    if wheel.names and not seen.used_wheel and not findings:
        message = "The tests imported no module of the wheel with the venv's Python."
        fix = "Run them with `python` or `pytest` from the PATH."
        return [Finding(rule="tests-unproven", severity="warning", message=message, fix=fix)]
    return sorted(findings, key=lambda finding: finding.severity != "error")[:_MOST_SHOWN]


def _strays(wheel: WheelModules, seen: Seen, trees: list[Path]) -> Iterator[Finding]:
    from_sources: dict[str, Path] = {}
    for name, file in sorted(seen.outside):
        if is_test(name) or name in ("__main__", "__mp_main__"):
            continue
        tree = next((tree for tree in trees if file.is_relative_to(tree)), None)
        shown = f"{file.relative_to(tree)} of the source tree" if tree else str(file)
        if name in wheel.names:
            message = f"{name} came from {shown}, and not from the installed wheel."
            yield Finding(rule=_RULE, message=message, fix="Import it by its name, not by a path.")
        elif tree and (twin := wheel.twin_of(file)):
            message = f"The tests imported {shown}, as {name}, in place of the wheel's {twin}."
            yield Finding(rule=_RULE, message=message, fix=f"Import it as {twin}.")
        elif tree and name.partition(".")[0] not in wheel.names:
            from_sources.setdefault(name.partition(".")[0], file.relative_to(tree))
    yield from _left_out(wheel, from_sources)


def _left_out(wheel: WheelModules, from_sources: dict[str, Path]) -> Iterator[Finding]:
    """Tests may have helpers in the tree, but not the project's code, which its users would lack."""
    importers = wheel.importers(set(from_sources))
    has_public_name = any(not name.startswith("_") for name in wheel.names)
    for name, file in from_sources.items():
        took = f"The tests took {name} from the source tree. The wheel lacks it"
        fix = f"Make the build put {name} into the wheel."
        is_package = file.name == "__init__.py" and not is_test(".".join(file.parent.parts))
        if name in importers:
            yield Finding(
                rule=_RULE, message=f"{took}, though its {importers[name]} imports it.", fix=fix
            )
        elif name.lower() == wheel.distribution:
            yield Finding(rule=_RULE, message=f"{took}, though it has that name.", fix=fix)
        elif is_package and not has_public_name:
            yield Finding(rule=_RULE, message=f"{took}, and has no public module at all.", fix=fix)
        elif is_package:
            fix = f"If it is not only for the tests, make the build put {name} into the wheel."
            yield Finding(rule="tests-unproven", severity="warning", message=f"{took}.", fix=fix)


def _is_package_data(path: PurePosixPath) -> bool:
    return not re.match(r"[^/]+\.(data|dist-info)/", str(path)) and not is_test(_dotted(path))


def _dotted(path: PurePosixPath) -> str:
    parts = [*path.parent.parts, path.name.partition(".")[0]]
    return ".".join(parts).removesuffix(".__init__")


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _imported(source: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # It may be written for a newer Python than tfci runs on.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
