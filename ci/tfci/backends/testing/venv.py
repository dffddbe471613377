"""Makes the tests' venv: the final wheel, with its extras and what else the tests need."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.requirements import Fetch, Python, needs_only, with_extras
from tfci.backends.testing import locked_pytest
from tfci.backends.testing.needs import Needs
from tfci.base.errors import CheckError
from tfci.base.files import write_text
from tfci.base.names import normal_name
from tfci.engine.command import SCRATCH, Command, Ref
from tfci.engine.step import Work
from tfci.engine.store import Blob
from tfci.toolchain import pypi

VENV = SCRATCH / "venv"
WHEEL = Ref("wheel")

_LIST = "install.txt"
_LENT = SCRATCH / "lent"
# What a package's own script would do. `-m` would put the working folder on the path.
_RUN_MODULE = "import runpy, sys; del sys.path[0]; runpy.run_module({!r}, None, '__main__', True)"


@dataclass(frozen=True, kw_only=True)
class Venv:
    python: Python
    sees_locked: bool
    """Whether the lock's pytest and NumPy are there, unless the venv gets its own."""

    def commands(self) -> list[Command]:
        return [self._create, self._install, *self.python.fetching, self._restore]

    @property
    def _create(self) -> Command:
        options = ["--system-site-packages"] if self.sees_locked else []
        return self.python.create_venv(VENV, *options)

    @property
    def _install(self) -> Command:
        pinned = pypi.find_links([self.python.pinned])
        # uv would split a path at its blanks, so it gets the file's bare name.
        command = self.python.install(VENV, *pinned, "--requirements", _LIST)
        return Command(command.argv, cwd=SCRATCH)

    @property
    def _restore(self) -> Command:
        when = "if another package or a hook has replaced a file of the wheel"
        return self.python.install(VENV, "--reinstall", "--no-deps", WHEEL, when=when)

    def site_packages(self, work: Work) -> Path:
        return Path(work.resolve(VENV)) / self.python.site_packages

    def sites(self, work: Work) -> list[Path]:
        """Return the folders whose packages the venv sees."""
        is_seen = self.sees_locked or Path(work.resolve(_LENT)).exists()
        return [self.site_packages(work), *([self.python.locked] if is_seen else []), self._pip]

    @property
    def _pip(self) -> Path:
        """pip runs from the wheel that comes with Python, which costs nothing until it is used."""
        return next(self.python.host.glob("lib/python3*/ensurepip/_bundled/pip-*.whl"))

    def create(self, work: Work, wheel: Path, needs: Needs) -> None:
        """The lock's wheels serve if they can. If not, pip resolves all of it, once."""
        work.execute(self._create)
        own = f"{with_extras(wheel.name.partition('-')[0], needs.extras)} @ {wheel.as_uri()}"
        lent = locked_pytest.met_by(self.python.locked, needs.requirements)
        others = [line for line in needs.requirements if line not in lent]
        write_text(work.scratch / _LIST, "\n".join([own, *others]))
        is_plain = not (needs.constraints or needs.options or needs.hashes)
        if is_plain and work.attempt(self._install) == 0:
            if lent and not self.sees_locked:
                view = Path(work.resolve(_LENT))
                locked_pytest.lend(
                    self.site_packages(work), self.python.locked, view, self.python.markers
                )
        else:
            work.check_disk()
            fetched = [
                work.take(each, work.scratch / "wheels") for each in self._fetch(work, wheel, needs)
            ]
            write_text(work.scratch / _LIST, "\n".join([own, *map(Path.as_uri, fetched)]))
            work.execute(self._install, failure="The tests' requirements cannot be installed")
        self._add_programs(work)

    def restore_wheel(self, work: Work) -> None:
        work.execute(self._restore, failure="The wheel cannot be installed again")

    def _fetch(self, work: Work, wheel: Path, needs: Needs) -> tuple[Blob, ...]:
        step = Fetch(
            python=self.python,
            what="The tests' requirements",
            requirements=(*needs.options, *sorted(set(needs.requirements))),
            constraints=tuple(needs.constraints),
            needs_of=needs_only(work, wheel),
            extras=tuple(needs.extras),
        )
        wheels = work.include(step)
        for each in wheels:
            allowed = needs.hashes.get(normal_name(each.name.partition("-")[0]))
            if allowed and each.sha256 not in allowed:
                raise CheckError(
                    f"{each.name} has the SHA-256 {each.sha256}, which the tests' requirements do not list.",
                    hint="Find out why the index serves another file before you add its hash.",
                )
        return wheels

    def _add_programs(self, work: Work) -> None:
        write_text(
            self.site_packages(work) / "pip.pth",
            f"import sys; sys.path.append({str(self._pip)!a})\n",
        )
        modules = {"pip": "pip", "pip3": "pip"}
        if self.python.locked in self.sites(work):
            modules |= {"pytest": "pytest", "py.test": "pytest"}
        programs = Path(work.resolve(VENV)) / "bin"
        for name, module in modules.items():
            if not (programs / name).exists():
                line = shlex.join([str(programs / "python"), "-c", _RUN_MODULE.format(module)])
                write_text(programs / name, f'#!/bin/sh\nexec {line} "$@"\n', executable=True)
