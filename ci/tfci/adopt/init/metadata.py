"""Decides where each piece of the wheel's metadata comes from, for a build with tfci's rules."""

from __future__ import annotations

import fnmatch
import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from tfci.adopt.init.pyproject import Table, read_pyproject, value_at
from tfci.adopt.init.tree import Tree, is_aside
from tfci.base.errors import MachineError
from tfci.base.names import normal_name
from tfci.base.process import capture

OVERLAY = "wheel.toml"
_README = re.compile(r"readme(\.md|\.rst|\.txt)?", re.IGNORECASE)
_LICENSE = re.compile(r"(.*/)?(licen[cs]e|copying|notice)[\w.-]*", re.IGNORECASE)
_NOT_TEXT = (".py", ".h", ".hpp", ".c", ".cc", ".cpp")
_DUNDER = re.compile(r"""^__version__\b.*?=\s*['"]\d""", re.MULTILINE)
_VERSION_FILES = ("VERSION", "VERSION.txt", "version.txt")


@dataclass
class Metadata:
    name: str
    has_pyproject: bool
    overlay: Table = field(default_factory=dict)
    """The fields that pyproject.toml does not give."""
    version_file: str = ""
    version_pattern: str = ""
    data: list[str] = field(default_factory=list)
    licenses: list[str] = field(default_factory=list)
    requires_python: str = ""
    test_requirements: list[str] = field(default_factory=list)
    has_pytest_config: bool = False
    notes: list[str] = field(default_factory=list)


def _strings(value: Any) -> list[str]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def distribution_name(folder_name: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", folder_name.lower()).strip("-")
    return name if name[:1].isalpha() else f"project-{name}".strip("-")


def read_metadata(tree: Tree) -> Metadata:
    document = read_pyproject(tree.root)
    static = document.get("project", {})
    name = str(static.get("name") or distribution_name(tree.root.name))
    result = Metadata(name, has_pyproject="pyproject.toml" in tree)
    for key in sorted(set(_strings(static.get("dynamic"))) - {"version", "readme"}):
        result.notes.append(f"{key} is dynamic, which fails the build. State it in pyproject.toml.")
    if "name" not in static:
        result.overlay["name"] = name
    if "version" not in static:
        _locate_version(tree, result)
    if "readme" not in static:  # `twine check --strict` wants a description.
        readme = next(filter(_README.fullmatch, tree.files), "")
        kinds = {".md": "text/markdown", ".rst": "text/x-rst"}
        result.overlay["readme"] = {
            **({"file": readme} if readme else {"text": static.get("description") or name}),
            "content-type": kinds.get(posixpath.splitext(readme)[1].lower(), "text/plain"),
        }
    _list_files(tree, {**static, **result.overlay}, document, result)
    return result


def _locate_version(tree: Tree, result: Metadata) -> None:
    """Prefer a file that the build can read each time to a copy that would go stale."""
    python = [path for path in tree.ending(".py") if not is_aside(path) and path.count("/") < 4]
    stating = [path for path in python if _DUNDER.search(tree.read(path))]
    if len(stating) == 1:
        result.version_file = stating[0]
        return
    for name in _VERSION_FILES:
        if tree.read(name).strip():
            result.version_file, result.version_pattern = name, r"(\S+)"
            return
    if tagged := _latest_tag(tree):
        result.overlay["version"] = tagged
        result.notes.append(
            f"The version {tagged} is copied to {OVERLAY}. Keep it current, or give BUILD a version_file."
        )
    else:
        result.overlay["version"] = "0.0.0"
        result.notes.append(f"No version was found. Set it in {OVERLAY}.")


def _latest_tag(tree: Tree) -> str:
    if not (tree.root / ".git").exists():
        return ""
    try:
        tag = capture(["git", "describe", "--tags", "--abbrev=0"], what="git", cwd=tree.root)
    except MachineError:
        return ""
    found = re.fullmatch(r"v?(\d+(\.\d+)+((a|b|rc)\d+)?)", tag.strip())
    return found[1] if found else ""


def _list_files(tree: Tree, project: Table, document: Table, result: Metadata) -> None:
    named = _strings(
        [project.get("readme"), value_at(project, "readme.file"), value_at(project, "license.file")]
    )
    for pattern in _strings(project.get("license-files")):
        named += fnmatch.filter(tree.files, pattern)
    result.data = sorted({posixpath.normpath(path) for path in named})
    result.licenses = [
        path
        for path in filter(_LICENSE.fullmatch, tree.files)
        if not is_aside(path) and not path.endswith(_NOT_TEXT)
    ]
    result.requires_python = str(project.get("requires-python", ""))
    result.has_pytest_config = value_at(document, "tool.pytest") is not None
    wanted = _strings(project.get("dependencies"))
    wanted += _strings(value_at(document, "tool.cibuildwheel.test-requires"))
    for table in (project.get("optional-dependencies"), document.get("dependency-groups")):
        wanted += _strings(value_at(table, "test")) + _strings(value_at(table, "tests"))
    names = (normal_name(m[0]) for w in wanted if (m := re.match(r"[\w.-]+", w)))
    result.test_requirements = sorted(set(names) - {distribution_name(result.name)})
