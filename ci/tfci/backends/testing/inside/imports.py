"""Makes the wheel's modules come from the installed wheel, whatever is on `sys.path`.

Every folder outside Python's own is blind to the wheel's packages, so the search goes on to
site-packages. It is done in a path hook because pytest's importer passes by `sys.meta_path`.
Tests that lie inside a package are the exception: they come from the source tree, when that is on
the path, as the wheel often leaves them or their data out.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib import machinery
from importlib.machinery import FileFinder, ModuleSpec
from types import ModuleType

HOME = os.path.dirname(os.path.realpath(__file__))
SITE = os.path.dirname(HOME)
MODULES_FILE = "modules.txt"
"""The dotted name of each module and package of the wheel, one a line."""

MODULES: set[str] = set()

_PYTHONS_OWN = (os.path.realpath(sys.prefix) + os.sep, os.path.realpath(sys.base_prefix) + os.sep)
_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
)


def is_test(name: str) -> bool:
    """Whether a module's dotted name says that it is a test, or belongs to tests."""
    parts = name.split(".")
    if any(part in ("test", "tests", "conftest") for part in parts):
        return True
    # A whole distribution may be called test_something.
    return any(part.startswith("test_") or part.endswith(("_test", "_tests")) for part in parts[1:])


def is_installed(path: str) -> bool:
    """Whether `path` lies in the venv, or in the Python that the venv was made from."""
    return (os.path.realpath(path) + os.sep).startswith(_PYTHONS_OWN)


def install(on_found: Callable[[ModuleSpec], None]) -> bool:
    """Return False if this had been done: Python may read a venv's .pth files twice."""
    if any(getattr(hook, "__module__", "") == __name__ for hook in sys.path_hooks):
        return False
    with open(os.path.join(HOME, MODULES_FILE), encoding="utf-8") as stream:
        MODULES.update(stream.read().split())

    def finder_for(folder: str) -> FileFinder:
        if not os.path.isdir(folder or "."):
            raise ImportError("not a folder", path=folder)
        return _Finder(folder, on_found)

    sys.path_hooks.insert(0, finder_for)
    sys.path_importer_cache.clear()
    return True


class _Finder(FileFinder):
    def __init__(self, folder: str, on_found: Callable[[ModuleSpec], None]) -> None:
        super().__init__(folder, *_LOADERS)
        self._is_installed = is_installed(folder)
        self._on_found = on_found

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = super().find_spec(fullname, target)
        is_wheels = fullname.partition(".")[0] in MODULES
        if is_wheels and not is_test(fullname):
            return spec if self._is_installed else None
        if is_wheels and self._is_installed and "." in fullname:
            return _test_in_source(fullname, spec) or spec
        if spec is not None:
            self._on_found(spec)
        return spec


def _test_in_source(name: str, shipped: ModuleSpec | None) -> ModuleSpec | None:
    """Find a test of one of the wheel's packages, in a source tree that is on the path."""
    for entry in sys.path:
        folder = os.path.join(os.path.abspath(entry), *name.split(".")[:-1])
        if is_installed(folder) or not os.path.isdir(folder):
            continue
        spec = FileFinder(folder, *_LOADERS).find_spec(name)
        if spec is None:
            continue
        if shipped is None:
            return spec
        # What the build has changed, or compiled, is to be tested as it is shipped.
        if _content(spec) != _content(shipped):
            return None
        if spec.submodule_search_locations is not None:
            spec.submodule_search_locations += shipped.submodule_search_locations or []
        return spec
    return None


def _content(spec: ModuleSpec) -> bytes:
    if spec.origin is None:  # A folder with no __init__.py.
        return b""
    with open(spec.origin, "rb") as stream:
        return stream.read()
