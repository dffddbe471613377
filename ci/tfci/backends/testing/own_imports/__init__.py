"""Keeps the wheel's code from the packages that only its tests brought in.

`dependencies.install` copies this package into the tests' venv, under another name, and a .pth
file calls `start`. An import that the wheel's users could not make then fails as it would for
them, in every process. It uses relative imports and only the standard library.
"""

from __future__ import annotations

import builtins
import importlib
import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

FACTS_FILE = "facts.txt"
"""Each line has a kind of `_facts`, a tab and a path."""

_HOME = os.path.dirname(os.path.realpath(__file__))
_facts: dict[str, set[str]] = {
    "site": set(),  # The folders that hold packages.
    "wheel": set(),  # The wheel's Python files, but for its tests.
    "declared": set(),  # From a site: the modules and packages of the wheel and its dependencies.
    "numpy": set(),  # The wheel's binaries that are built on NumPy's C API, if that is undeclared.
}
# Tests may replace these with fakes.
_realpath, _modules = os.path.realpath, sys.modules
_real_paths: dict[str, str] = {}
_allowed: set[tuple[str, int, str]] = set()


def start() -> None:
    if _facts["site"]:  # Python may read a venv's .pth files twice.
        return
    with open(os.path.join(_HOME, FACTS_FILE), encoding="utf-8") as stream:
        for line in stream.read().splitlines():
            kind, _, path = line.partition("\t")
            _facts[kind].add(path)
    # Neither a finder nor an audit hook hears of a module that a test has loaded already.
    plain_import, plain_import_module = builtins.__import__, importlib.import_module

    def __import__(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        module = plain_import(name, globals, locals, fromlist, level)
        if not level:
            _check(name, fromlist or (), sys._getframe().f_back)
        return module

    def import_module(name: str, package: str | None = None) -> Any:
        module = plain_import_module(name, package)
        _check(name, (), sys._getframe().f_back)
        return module

    builtins.__import__ = _as_machinery(__import__)
    importlib.import_module = _as_machinery(import_module)


def _as_machinery(function: Callable[..., Any]) -> Callable[..., Any]:
    """`warnings` passes over frames of such a name, so a module's `stacklevel` keeps its meaning."""
    function.__code__ = function.__code__.replace(co_filename="<importlib._bootstrap of tfci>")
    return function


def _real(path: str) -> str:
    if path not in _real_paths:
        _real_paths[path] = _realpath(path)
    return _real_paths[path]


def _is_wheels(frame: FrameType) -> bool:
    return _real(frame.f_code.co_filename) in _facts["wheel"]


def _is_undeclared(file: object) -> bool:
    if not isinstance(file, str):
        return False
    for site in _facts["site"]:
        if _real(file).startswith(site + os.sep):
            parts = _real(file).removeprefix(site + os.sep).split(os.sep)
            starts = ("/".join(parts[: length + 1]) for length in range(len(parts)))
            return _facts["declared"].isdisjoint(starts)
    return False


def _file_of(name: str) -> object:
    try:
        # Any plainer way to ask would set off a lazy module.
        return object.__getattribute__(_modules.get(name), "__dict__").get("__file__")
    except AttributeError:
        return None


def _check(name: str, fromlist: Any, frame: FrameType | None) -> None:
    __tracebackhide__ = True  # For pytest.
    package = name.partition(".")[0]
    if frame is None or package in sys.stdlib_module_names:
        return
    if _facts["numpy"] and package == "numpy" and _binds_numpy(name, frame):
        raise _refusal(min(_facts["numpy"]), package)
    if not _is_wheels(frame):
        return
    place = (frame.f_code.co_filename, frame.f_lineno, name)
    # A namespace such as `google` has no file, but what is taken from it has.
    names = [name, *(f"{name}.{item}" for item in fromlist)]
    if place in _allowed or not any(_is_undeclared(_file_of(each)) for each in names):
        return
    from . import guards

    stack = []
    caller: FrameType | None = frame
    while caller:
        if _is_wheels(caller):
            stack.append(caller)
        caller = caller.f_back
    if not guards.is_excused(package, stack, _facts["wheel"]):
        raise _refusal(f"{frame.f_code.co_filename}, line {frame.f_lineno},", package)
    if guards.is_excused(package, stack[:1], _facts["wheel"]):  # Whoever calls it next time.
        _allowed.add(place)


def _binds_numpy(name: str, frame: FrameType) -> bool:
    """Native code has no frame, so its import seems to come from a line that is no import."""
    from opcode import opmap

    is_statement = frame.f_code.co_code[frame.f_lasti] == opmap["IMPORT_NAME"]
    if is_statement or not name.endswith((".multiarray", "._multiarray_umath")):
        return False
    while frame.f_code.co_filename.startswith("<") and frame.f_back:  # It is loading a binary.
        frame = frame.f_back
    return not _is_undeclared(frame.f_code.co_filename)


def _refusal(importer: str, package: str) -> ModuleNotFoundError:
    for site in _facts["site"]:
        importer = importer.removeprefix(site + os.sep)
    return ModuleNotFoundError(
        f"The wheel does not declare {package}, which {importer} imports. Only its tests have it. "
        "Add it to the project's dependencies or to an extra, or guard the import.",
        name=package,
    )
