"""Runs another CPU's Linux programs under the locked qemu, with no binfmt set-up."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path

from tfci.base.cache import is_complete, mark_complete
from tfci.base.files import fingerprint, write_text
from tfci.platforms import Target
from tfci.toolchain import Toolchain, python_group

EMULATOR = "emulator"
SLOWDOWN = 15
"""How many times longer an emulated program may take."""


@dataclass(frozen=True)
class Emulation:
    target: Target
    toolchain: Toolchain
    folder: Path

    @property
    def launcher(self) -> Path:
        """Takes a command, and runs it under qemu if it is a binary. A script is the host's to run."""
        return self.folder / "emulate"

    def python(self, version: str) -> Path:
        """Return a prefix like the target's own, but whose `python3` the host can start."""
        real = self._real_python(version)
        return self.folder / f"{real.name}-{fingerprint(self._qemu.name, SLOWDOWN)[:8]}"

    def create(self, versions: list[str]) -> None:
        is_binary = 'read -r -n 4 magic <"$1"; [[ $magic == $\'\\177ELF\' ]] || exec "$@"'
        self._write_script(self.launcher, is_binary, f'{self._start} "$@"')
        for version in versions:
            real, prefix = self._real_python(version), self.python(version)
            if is_complete(prefix):
                continue
            # Python takes sys.executable, and its venv, from its first argument. So its children
            # come through this script again, and the kernel never meets a foreign binary.
            program = shlex.quote(str(real / "bin" / "python3"))
            self._write_script(prefix / "bin" / "python3", f'{self._start} -0 "$0" {program} "$@"')
            for name in ("include", "lib", "wheelhouse"):
                (prefix / name).unlink(missing_ok=True)
                (prefix / name).symlink_to(real / name)
            mark_complete(prefix)

    def _real_python(self, version: str) -> Path:
        return self.toolchain.prefix(self.target.variant(python_group(version, tests=True)))

    @property
    def _qemu(self) -> Path:
        return self.toolchain.prefix(self.target.variant(EMULATOR))

    @property
    def _start(self) -> str:
        program = self._qemu / "bin" / f"qemu-execve-{self.target.machine}"
        sysroot = self._qemu / self.target.triple / "sysroot"
        # The oldest common core: code that assumes a newer one fails here, not at a user's.
        return shlex.join(["exec", str(program), "-cpu", "cortex-a57", "-L", str(sysroot)])

    def _write_script(self, path: Path, *lines: str) -> None:
        script = ["#!/bin/bash", f"export EMULATION_SLOWDOWN={SLOWDOWN}", *lines]
        write_text(path, "\n".join(script) + "\n", executable=True)
