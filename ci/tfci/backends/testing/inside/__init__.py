"""The part that runs in the tests' venv, in every Python process of the test command.

`install` in `watch.py` copies this package there, under another name, and a .pth file calls
`start`. So it uses relative imports and only the standard library, and imports little at first.
"""

from __future__ import annotations

import os
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

from . import imports, notes

_PLUGIN = f"{__name__}.pytest_plugin"


def start() -> None:
    import atexit

    if imports.install(on_found=_join_framework):
        atexit.register(notes.note_imports)


def _join_framework(spec: ModuleSpec) -> None:
    """Join a test framework at the moment that it is imported, however it was started."""
    if spec.name == "_pytest":
        # Unlike an entry point, this also works with PYTEST_DISABLE_PLUGIN_AUTOLOAD.
        os.environ["PYTEST_PLUGINS"] = ",".join([_PLUGIN, *_other_plugins()])
    elif spec.name == "unittest" and spec.origin and imports.is_installed(spec.origin):
        spec.loader = _UnittestLoader(spec.name, spec.origin)


def _other_plugins() -> list[str]:
    names = os.environ.get("PYTEST_PLUGINS", "").split(",")
    return [name for name in names if name not in ("", _PLUGIN)]


class _UnittestLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        from . import unittest_plugin

        unittest_plugin.install()
