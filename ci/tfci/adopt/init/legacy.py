"""Reads metadata from where older projects keep it, as fields of a [project] table.

setup.py is parsed and never run, so only its literal values are seen.
"""

from __future__ import annotations

import ast
import configparser
import contextlib
import email
import re
import warnings
from typing import Any

from tfci.adopt.init.tree import Tree

Table = dict[str, Any]
_SAME = {
    "name": "name",
    "version": "version",
    "description": "description",
    "python_requires": "requires-python",
    "install_requires": "dependencies",
    "extras_require": "optional-dependencies",
    "classifiers": "classifiers",
    "project_urls": "urls",
}
_HEADERS = {
    "Name": "name",
    "Version": "version",
    "Summary": "description",
    "Requires-Python": "python_requires",
    "Home-page": "url",
    "Author": "author",
    "Author-email": "author_email",
    "License": "license",
}
_EXTRA = re.compile(r"""(?:\s*;|\s+and)\s*extra\s*==\s*["']([^"']+)["']\s*$""")


def read_legacy(tree: Tree) -> tuple[Table, list[str]]:
    """Return the fields, and the arguments of `setup()` that matter but could not be read."""
    literal, unread = _setup_py(tree.read("setup.py"))
    found = {**_setup_cfg(tree.read("setup.cfg")), **literal, **_pkg_info(tree.read("PKG-INFO"))}
    table: Table = {field: found[key] for key, field in _SAME.items() if found.get(key)}
    if "dependencies" in table:
        table["dependencies"] = _lines(table["dependencies"])
    if isinstance(extras := table.get("optional-dependencies"), dict):
        table["optional-dependencies"] = {name: _lines(items) for name, items in extras.items()}
    if found.get("url"):
        table["urls"] = {"Homepage": found["url"], **table.get("urls", {})}
    if found.get("license"):
        table["license"] = {"text": found["license"]}
    address = re.search(r"[^\s<>,]+@[^\s<>,]+", str(found.get("author_email", "")))
    author = {"name": found.get("author"), "email": address and address[0]}
    if any(author.values()):
        table["authors"] = [{key: value for key, value in author.items() if value}]
    groups = found.get("entry_points")
    for group, items in groups.items() if isinstance(groups, dict) else ():
        entries = {n.strip(): t.strip() for n, _, t in (i.partition("=") for i in _lines(items))}
        if group in ("console_scripts", "gui_scripts"):
            table["scripts" if group == "console_scripts" else "gui-scripts"] = entries
        else:
            table.setdefault("entry-points", {})[group] = entries
    return table, [key for key in unread if key not in found]


def _lines(value: Any) -> list[str]:
    items = value.splitlines() if isinstance(value, str) else map(str, value)
    return [item.strip() for item in items if item.strip()]


def _setup_py(text: str) -> tuple[Table, list[str]]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}, ["any value"]
    assigned = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    values, unread = {}, []
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if getattr(call.func, "id", getattr(call.func, "attr", "")) != "setup":
            continue
        for keyword in call.keywords:
            value = keyword.value
            try:
                values[keyword.arg or ""] = ast.literal_eval(
                    assigned.get(value.id, value) if isinstance(value, ast.Name) else value
                )
            except (ValueError, TypeError):
                if keyword.arg in ("name", "install_requires", "extras_require", "entry_points"):
                    unread.append(keyword.arg)
    usable = {key: value for key, value in values.items() if _is_text(value)}
    if not isinstance(usable.get("project_urls", {}), dict):
        del usable["project_urls"]
    return usable, unread


def _is_text(value: object) -> bool:
    """Whether this is a string, or lists and tables of them."""
    if isinstance(value, dict):
        value = list(value.values())
    return all(map(_is_text, value)) if isinstance(value, list | tuple) else isinstance(value, str)


def _setup_cfg(text: str) -> Table:
    parser = configparser.ConfigParser(interpolation=None)
    with contextlib.suppress(configparser.Error):
        parser.read_string(text)
    values: Table = {}
    for section in parser.sections():
        if section in ("metadata", "options"):
            items = parser[section].items()
            values |= {key: value for key, value in items if value[:5] not in ("attr:", "file:")}
        elif section in ("options.extras_require", "options.entry_points"):
            values[section.partition(".")[2]] = dict(parser[section])
    urls = (line.partition("=") for line in _lines(values.get("project_urls", "")))
    values["project_urls"] = {name.strip(): url.strip() for name, _, url in urls}
    values["classifiers"] = _lines(values.get("classifiers", ""))
    return {key: value for key, value in values.items() if value}


def _pkg_info(text: str) -> Table:
    message = email.message_from_string(text)
    values: Table = {key: str(message.get(name, "")) for name, key in _HEADERS.items()}
    values |= {"classifiers": message.get_all("Classifier"), "install_requires": []}
    for requirement in message.get_all("Requires-Dist", []):
        if extra := _EXTRA.search(requirement):
            extras = values.setdefault("extras_require", {})
            extras.setdefault(extra[1], []).append(requirement[: extra.start()])
        else:
            values["install_requires"].append(requirement)
    return {key: value for key, value in values.items() if value and value != "UNKNOWN"}
