"""The `sitecustomize` of a cross build's Python. It runs on every locked Python, and stands alone.

Only the backend has the variable that turns it on: pip, in a hook, must still install programs
that run on this machine.
"""

from __future__ import annotations

import os
import sys
import sysconfig
from importlib import machinery
from types import ModuleType

TARGET_PYTHON = "_TFCI_TARGET_PYTHON"
"""The variable that names the prefix of the target's Python, which runs under qemu."""


class _Extensions(machinery.ExtensionFileLoader):
    """Hands a script over to the target's Python when it imports what was just built.

    Stub generators do that, such as nanobind's.
    """

    def create_module(self, spec: machinery.ModuleSpec) -> ModuleType:
        # A script on standard input cannot be read twice, and the backend must not start over.
        script = os.path.basename(sys.argv[0])
        can_restart = script not in ("", "-", "_in_process.py")
        if can_restart and _processor_of(self.path) != _processor_of(sys.executable):
            _restart_on_target()
        return super().create_module(spec)


def _processor_of(binary: str) -> bytes:
    with open(binary, "rb") as stream:
        return stream.read(20)[18:]  # e_machine, in the ELF header.


def _restart_on_target() -> None:
    prefix, packages = os.environ[TARGET_PYTHON], sysconfig.get_path("purelib")
    # The target's own packages come first, as NumPy among the build's is for this machine.
    folders = [os.environ.get("PYTHONPATH"), packages.replace(sys.prefix, prefix, 1), packages]
    os.environ["PYTHONPATH"] = ":".join(filter(None, folders))
    python = os.path.join(prefix, "bin", "python3")
    os.execv(python, [python, *sys.orig_argv[1:]])


def _pose_as_target() -> None:
    # Many a setup.py picks its sources and compiler options by `platform.machine()`.
    machine = os.environ["_PYTHON_HOST_PLATFORM"].partition("-")[2]
    system, node, release, version, _ = os.uname()
    uname = os.uname_result((system, node, release, version, machine))
    os.uname = lambda: uname

    suffixes = [sysconfig.get_config_var("EXT_SUFFIX"), *machinery.EXTENSION_SUFFIXES]
    hook = machinery.FileFinder.path_hook(
        (_Extensions, suffixes),
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
    sys.path_hooks.insert(0, hook)
    sys.path_importer_cache.clear()


if __name__ == "sitecustomize" and TARGET_PYTHON in os.environ:
    _pose_as_target()
