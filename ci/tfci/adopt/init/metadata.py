"""Decides where each piece of the wheel's metadata comes from."""

from __future__ import annotations

import fnmatch
import json
import posixpath
import re
import sys
from dataclasses import dataclass, field
from typing import Any

from tfci.adopt.init.legacy import Table, read_legacy
from tfci.adopt.init.tree import Tree, is_aside
from tfci.base.errors import MachineError, UsageError
from tfci.base.process import capture

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

OVERLAY = "wheel.toml"
_README = re.compile(r"readme(\.md|\.rst|\.txt)?", re.IGNORECASE)
_LICENSE = re.compile(r"(.*/)?(licen[cs]e|copying|notice)[\w.-]*", re.IGNORECASE)
_NOT_TEXT = (".py", ".h", ".hpp", ".c", ".cc", ".cpp")
_DUNDER = re.compile(r"""^__version__\b.*?=\s*['"]\d""", re.MULTILINE)
_ASSIGNED = r"""^{}\b.*?=\s*['"]v?([^'"]+)['"]"""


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


def _at(table: Any, path: str) -> Any:
    for key in path.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _strings(value: Any) -> list[str]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def distribution_name(folder_name: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", folder_name.lower()).strip("-")
    return name if name[:1].isalpha() else f"project-{name}".strip("-")


def read_metadata(tree: Tree) -> Metadata:
    try:
        document = tomllib.loads(tree.read("pyproject.toml"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f"pyproject.toml is not valid TOML: {error}", hint="Correct it, and run again."
        ) from error
    static = document.get("project", {})
    if not isinstance(static, dict):
        raise UsageError("In pyproject.toml, `project` is not a table.", hint="Write [project].")
    legacy, unread = read_legacy(tree)
    legacy |= _setuptools_files(tree, document)
    for key in ("name", "version", "description"):
        if isinstance(value := _at(document, f"tool.poetry.{key}"), str):
            legacy.setdefault(key, value)
    name = str(static.get("name") or legacy.get("name") or distribution_name(tree.root.name))
    result = Metadata(name, has_pyproject="pyproject.toml" in tree)
    if static:
        for key in set(_strings(static.get("dynamic"))) - {"version", "readme"}:
            if key not in legacy:
                result.notes.append(
                    f"{key} is dynamic, and was not found. Fill it in in {OVERLAY}."
                )
            result.overlay[key] = legacy.get(key, _empty(key))
    else:
        result.overlay = {key: value for key, value in legacy.items() if key != "version"}
        result.notes += [f"Cannot read {key} from setup.py. Check {OVERLAY}." for key in unread]
        if _at(document, "tool.poetry.dependencies") and "dependencies" not in legacy:
            result.notes.append(f"Poetry's dependencies were not converted. Add them to {OVERLAY}.")
    if "name" not in static:
        result.overlay["name"] = name
    if "version" not in static:
        _locate_version(tree, document, legacy, result)
    if "readme" not in static:  # `twine check --strict` wants a description.
        readme = next(filter(_README.fullmatch, tree.files), "")
        kinds = {".md": "text/markdown", ".rst": "text/x-rst"}
        result.overlay["readme"] = {
            **({"file": readme} if readme else {"text": static.get("description") or name}),
            "content-type": kinds.get(posixpath.splitext(readme)[1].lower(), "text/plain"),
        }
    _list_files(tree, {**static, **result.overlay}, document, result)
    return result


def _empty(key: str) -> object:
    if key in ("dependencies", "classifiers", "keywords", "authors", "maintainers"):
        return []
    return {"description": "", "requires-python": ">=3", "license": {"text": ""}}.get(key, {})


def _setuptools_files(tree: Tree, document: Table) -> Table:
    def requirements(entry: Any) -> list[str]:
        lines = "\n".join(map(tree.read, _strings(_at(entry, "file")))).splitlines()
        return [text for line in lines if (text := re.sub(r"(^|\s)#.*", "", line).strip())]

    table: Table = {}
    if entry := _at(document, "tool.setuptools.dynamic.dependencies"):
        table["dependencies"] = requirements(entry)
    if isinstance(extras := _at(document, "tool.setuptools.dynamic.optional-dependencies"), dict):
        table["optional-dependencies"] = {name: requirements(e) for name, e in extras.items()}
    return table


def _locate_version(tree: Tree, document: Table, legacy: Table, result: Metadata) -> None:
    """Prefer a file that the build can read each time to a copy that would go stale."""
    regex = _at(document, "tool.scikit-build.metadata.version")
    joined = _at(regex, "result") in (None, "{major}.{minor}.{patch}")
    hatch, setuptools = (
        _at(document, f"tool.{t}.version") for t in ("hatch", "setuptools.dynamic")
    )
    module, _, attribute = str(_at(setuptools, "attr") or "").rpartition(".")
    stem = module.replace(".", "/")
    python = [path for path in tree.ending(".py") if not is_aside(path) and path.count("/") < 4]
    owners = [
        p for p in python if stem and f"/{p}".endswith((f"/{stem}.py", f"/{stem}/__init__.py"))
    ]
    either = _ASSIGNED.format("(?:__version__|VERSION)")
    candidates = [
        (joined and _at(regex, "input"), _at(regex, "regex") or either),
        (_at(hatch, "path"), _at(hatch, "pattern") or either),
        (_at(document, "tool.pdm.version.path"), either),
        *((path, r"(\S+)") for path in _strings(_at(setuptools, "file"))),
        *((path, _ASSIGNED.format(re.escape(attribute))) for path in owners),
    ]
    stated = str(legacy.get("version", ""))
    dunders = [path for path in python if _DUNDER.search(tree.read(path))]
    guesses = [
        (path, _ASSIGNED.format("__version__")) for path in dunders if stated or len(dunders) == 1
    ]
    guesses += [(name, r"(\S+)") for name in ("VERSION", "VERSION.txt", "version.txt")]
    for path, pattern in [*candidates, *guesses]:
        found = _search(tree, path, pattern)
        if found and ((path, pattern) in candidates or stated in ("", found)):
            result.version_file = posixpath.normpath(str(path))
            result.version_pattern = "" if pattern == _ASSIGNED.format("__version__") else pattern
            return
    stated = stated or _latest_tag(tree)
    result.overlay["version"] = stated or "0.0.0"
    result.notes.append(
        f"The version {stated} is copied to {OVERLAY}. Keep it current, or give BUILD a version_file."
        if stated
        else f"No version was found. Set it in {OVERLAY}."
    )


def _latest_tag(tree: Tree) -> str:
    if not (tree.root / ".git").exists():
        return ""
    try:
        tag = capture(["git", "describe", "--tags", "--abbrev=0"], what="git", cwd=tree.root)
    except MachineError:
        return ""
    found = re.fullmatch(r"v?(\d+(\.\d+)+((a|b|rc)\d+)?)", tag.strip())
    return found[1] if found else ""


def _search(tree: Tree, path: object, pattern: object) -> str:
    if not isinstance(path, str) or not isinstance(pattern, str):
        return ""
    try:
        found = re.search(pattern, tree.read(path), re.MULTILINE)
    except re.error:
        return ""
    return ".".join(filter(None, found.groups())) if found else ""


def _list_files(tree: Tree, project: Table, document: Table, result: Metadata) -> None:
    named = _strings(
        [project.get("readme"), _at(project, "readme.file"), _at(project, "license.file")]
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
    result.has_pytest_config = _at(document, "tool.pytest") is not None
    wanted = _strings(project.get("dependencies"))
    wanted += _strings(_at(document, "tool.cibuildwheel.test-requires"))
    for table in (project.get("optional-dependencies"), document.get("dependency-groups")):
        wanted += _strings(_at(table, "test")) + _strings(_at(table, "tests"))
    names = (re.sub(r"[-_.]+", "-", m[0]).lower() for w in wanted if (m := re.match(r"[\w.-]+", w)))
    result.test_requirements = sorted(set(names) - {distribution_name(result.name)})


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml_value(k)} = {toml_value(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(str(value), ensure_ascii=False).replace("\x7f", "\\u007f")
