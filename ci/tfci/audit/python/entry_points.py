"""Reads entry_points.txt, and checks that installers and PyPI take it and that its targets exist.

The format is in the "Entry points specification" of packaging.python.org.
"""

from __future__ import annotations

import configparser
import re
from collections.abc import Iterator
from typing import NamedTuple

from tfci.audit.member import Member
from tfci.audit.python import names, standard_library
from tfci.audit.python.providers import Providers
from tfci.audit.python.tree import Tree
from tfci.audit.rules import finding
from tfci.audit.wheel import Wheel, scheme_of
from tfci.base.findings import Finding

_FILE = "entry_points.txt"
_SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
_TARGET = re.compile(r"([\w.]+)\s*(?::\s*([\w.]+)\s*)?(\[.*\])?")
_SCRIPT_NAME = re.compile(r"[\w.-]+")
_BUILD_MACHINES_PATH = re.compile(
    rb"#! ?/(?:home|root|tmp|Users|private|opt/(?:python|hostedtool))\S*"
)
_FIX = "Correct the entry point in the project's build settings."


class EntryPoint(NamedTuple):
    group: str
    name: str
    module: str
    attribute: str
    has_extras: bool

    @property
    def is_script(self) -> bool:
        return self.group in _SCRIPT_GROUPS

    def __str__(self) -> str:
        if self.is_script:
            return f"the script `{self.name}`"
        return f"the entry point `{self.name}` of {self.group}"


class _Parser(configparser.ConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr  # Names are case-sensitive.


def read_entry_points(wheel: Wheel) -> tuple[list[EntryPoint], list[Finding]]:
    """Return the entry points that are well formed, and findings for the others."""
    path = wheel.info_path(_FILE)
    parser = _Parser(delimiters=("=",), interpolation=None, default_section="\0")
    try:
        parser.read_string(wheel.texts.get(_FILE, b"").decode(), source=_FILE)
    except (UnicodeDecodeError, configparser.Error) as error:
        message = f"PyPI refuses it, as it is no INI file in UTF-8 without a BOM: {error}"
        return [], [finding("entry-point", path, message, _FIX)]
    points, faults = [], []
    for group in parser.sections():
        for name, value in parser[group].items():
            match = _TARGET.fullmatch(value)
            if match:
                points.append(EntryPoint(group, name, match[1], match[2] or "", bool(match[3])))
            if group not in _SCRIPT_GROUPS:
                continue
            if not _SCRIPT_NAME.fullmatch(name):
                faults.append(
                    f"PyPI refuses the script name {name!r}: it takes letters, digits, `_.-`."
                )
            if not match or not match[2]:
                faults.append(
                    f"pip refuses the script {name!r}, as {value!r} is no MODULE:FUNCTION."
                )
    return points, [finding("entry-point", path, fault, _FIX) for fault in faults]


def check_targets(
    wheel: Wheel, points: list[EntryPoint], tree: Tree, providers: Providers
) -> Iterator[Finding]:
    for point in points:
        top, attribute = point.module.partition(".")[0], point.attribute.partition(".")[0]
        is_sure = True
        if tree.has(point.module):
            if not attribute or _has_attribute(tree, point, attribute):
                continue
            cause = f"{point.module} does not define {attribute}"
        elif _comes_from_elsewhere(tree, providers, point.module) or _is_dotted_name(tree, point):
            continue
        else:
            cause = f"{point.module} is not in the wheel"
            has_requirements = all(map(providers.installed, tree.targets.every))
            is_sure = tree.is_in_package(point.module) or not has_requirements
            if not is_sure:
                cause += ", and no requirement is named like it"
        yield finding(
            "entry-point",
            wheel.info_path(_FILE),
            f"{cause}, so {point} fails.",
            "Correct the entry point's target, or add the module to the build.",
            # Some groups hold names of another kind, which only look like modules.
            severity="error" if is_sure and (point.is_script or tree.has(top)) else "warning",
        )


def _comes_from_elsewhere(tree: Tree, providers: Providers, module: str) -> bool:
    top = module.partition(".")[0]
    if tree.may_be_made(module, ""):
        return True
    if tree.is_in_package(module):
        return providers.shares_package(module)
    if tree.has(top):
        return providers.may_share_package(module)
    return top in standard_library.TOP_NAMES or providers.is_named(top) or tree.may_be_on_path(top)


def _is_dotted_name(tree: Tree, point: EntryPoint) -> bool:
    """Some hosts of plugins, such as fsspec, take `module.Class` in place of `module:Class`."""
    module, _, name = point.module.rpartition(".")
    return not point.attribute and _defines(tree, module, name)


def _has_attribute(tree: Tree, point: EntryPoint, attribute: str) -> bool:
    submodule = f"{point.module}.{attribute}"
    if tree.has(submodule):
        # Importing a submodule binds it in its package, but a module cannot be called.
        return (
            not point.is_script or "." in point.attribute or _defines(tree, point.module, attribute)
        )
    return _defines(tree, point.module, attribute)


def _defines(tree: Tree, module: str, attribute: str) -> bool:
    return module in tree.modules and tree.defines(module, attribute)


def check_script_files(members: list[Member]) -> Iterator[Finding]:
    """An installer rewrites only a first line of `#!python`, and leaves any other as it is."""
    for member in members:
        if scheme_of(member.name) == "scripts" and _BUILD_MACHINES_PATH.match(member.head):
            yield finding(
                "entry-point",
                member.name,
                "Its first line names a program of the build machine, so it starts on no other.",
                "Make the first line `#!python`, or use an entry point.",
            )


def starts(points: list[EntryPoint]) -> dict[str, str]:
    """Return the modules that the scripts run, with a phrase for each."""
    return {
        point.module: str(point)
        for point in points
        if point.is_script and not point.has_extras and not names.is_sample(point.module)
    }
