"""Finds a project's Python packages and tests, and where each extension module belongs."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, field

from tfci.adopt.init.tree import Tree, is_aside

_ROOTS = ("src", "python", "src/python", "bindings/python", "lib", "")
_SCRIPTS = ("setup", "conftest", "noxfile", "build")
_TEST = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test|tests?)\.py")


@dataclass
class Packages:
    root: str = ""
    """The folder that they are imported from, such as src."""
    names: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    """Single files at the top level."""

    def path(self, dotted: str) -> str:
        return posixpath.join(self.root, *dotted.split("."))


def find_packages(tree: Tree, project_name: str) -> Packages:
    own = re.sub(r"[-.]", "_", project_name).lower()
    found = []
    for root in _ROOTS:
        prefix = f"{root}/" if root else ""
        if root and f"{prefix}__init__.py" in tree:
            continue
        paths = [p.removeprefix(prefix) for p in tree.ending(".py") if p.startswith(prefix)]
        paths = [path for path in paths if not _TEST.fullmatch(path)]
        names = [
            path.partition("/")[0]
            for path in paths
            if re.fullmatch(r"\w+/__init__\.py", path)
            and (not is_aside(path) or path.lower().startswith(f"{own}/"))
        ]
        modules = [
            prefix + path
            for path in paths
            if re.fullmatch(r"\w+\.py", path)
            and path[:-3] not in _SCRIPTS
            and (root == "src" or path[:-3].lower() == own)
        ]
        if names or modules:
            found.append(Packages(root, names, modules))
    found.sort(key=lambda packages: own not in map(str.lower, packages.names))
    return found[0] if found else Packages()


def find_tests(tree: Tree) -> list[str]:
    """Return glob patterns for the test files, none if there are no tests."""
    patterns = set()
    for path in filter(_TEST.fullmatch, tree.files):
        *folders, name = path.split("/")
        depth = next((i + 1 for i, part in enumerate(folders) if part in ("test", "tests")), 0)
        if is_aside("/".join([*folders[: depth - 1 if depth else None], name])):
            continue
        file = "test_*.py" if name[:5] == "test_" else "*_test.py" if "_" in name else name
        patterns.add(posixpath.join(*([*folders[:depth], "**"] if depth else folders), file))
    return sorted(patterns)


def place_module(tree: Tree, packages: Packages, name: str) -> str:
    """Return the dotted name of the module that PYBIND11_MODULE calls `name`."""
    inside = tuple(packages.path(package) + "/" for package in packages.names)
    for path in tree.ending(".py", ".pyi"):
        if path.startswith(inside):
            package = path.removeprefix(packages.path("")).split("/")[:-1]
            if path.endswith(f"/{name}.pyi"):
                return ".".join([*package, name])
            if dotted := _imported_as(tree.read(path), package, name):
                return dotted
    if name in packages.names:
        return f"{name}.{name}"
    return f"{packages.names[0]}.{name}" if packages.names and name[0] == "_" else name


def _imported_as(text: str, package: list[str], name: str) -> str:
    statements = r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*|[^\n#]*)"
    for origin, names in re.findall(statements, text, re.MULTILINE):
        dots = len(origin) - len(origin.lstrip("."))
        base = [*(package[: len(package) + 1 - dots] if dots else []), *origin.split(".")]
        imported = re.findall(r"[\w.]+", re.sub(r"\bas\s+\w+", "", names))
        for parts in (base, *([*base, *item.split(".")] for item in imported)):
            dotted = ".".join(filter(None, parts))
            if dotted.rpartition(".")[2] == name and [dotted] != package[:1]:
                return dotted
    return ""
