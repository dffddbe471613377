"""Installs the final file into a clean venv, and imports it from there."""

from __future__ import annotations

import os
import shlex
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends import Installed, WheelJob
from tfci.backends.requirements import (
    FETCHED,
    Fetch,
    Python,
    needs_only,
    provide_fetched,
    with_extras,
)
from tfci.backends.testing import dependencies
from tfci.base.errors import CheckError
from tfci.base.files import remove_tree, write_json, write_text
from tfci.base.findings import Finding
from tfci.base.names import installed_path
from tfci.engine.command import SCRATCH, Command, Word
from tfci.engine.graph import Output
from tfci.engine.step import Needs, Step, Work
from tfci.engine.store import Blob, Folder
from tfci.pipelines.wheel import refresh
from tfci.pipelines.wheel.gates import WHEEL
from tfci.settings.variables import Gates
from tfci.toolchain import pypi


def add_install(job: WheelJob, wheel: Output[Blob], *, is_given: bool) -> Output[Installed]:
    settings = job.settings
    step = Install(
        wheel=wheel,
        python=Python.of(job.layout, job.python),
        folder=job.folder,
        extras=settings.gpu.test_extras if settings.gpu.tests else (),
        also=("numpy<2",) if settings.gates.numpy == "1" else (),
        imports=settings.gates.import_names,
        # A refresh goes by the zip's directory, which only our own build is trusted to have right.
        afresh=job.afresh or is_given,
    )
    return job.lane.add("install", "install that exact file into a clean venv", step)


@dataclass(frozen=True)
class _Earlier:
    """An install as it was left. The store gives it back only if no file of it has changed."""

    folder: Folder
    is_pinned: bool
    own_imports: str
    """The hash of what holds the wheel to its dependencies in the tests' venv."""


@dataclass(frozen=True, kw_only=True)
class Install(Step[Installed]):
    needs = Needs(urgent=True)

    wheel: Output[Blob]
    python: Python
    folder: Path
    extras: tuple[str, ...]
    also: tuple[str, ...]
    imports: tuple[str, ...]
    afresh: bool

    @property
    def _venv(self) -> Path:
        return self.folder / "venv"

    @property
    def _site(self) -> Path:
        return self._venv / self.python.site_packages

    @property
    def _test_venv(self) -> Path:
        return self.folder / "test-venv"

    @property
    def _test_python(self) -> Path:
        return self._test_venv / "bin" / "python"

    def commands(self) -> Sequence[Command]:
        venv = self._venv
        wanted: list[Word] = [WHEEL.within(with_extras("{}", self.extras)), *self.also]
        pinned = pypi.find_links([self.python.pinned])
        when = "if the lock does not pin every dependency"
        return [
            self.python.create_venv(venv),
            self.python.install(venv, *pinned, *wanted),
            *self.python.fetching,
            self.python.install(
                venv, *pinned, FETCHED.within("--find-links={}"), *wanted, when=when
            ),
        ]

    def run(self, work: Work) -> Installed:
        wheel = work.take(work[self.wheel])
        needs = needs_only(work, wheel)
        question = (self.commands(), needs, wheel.name, refresh.outline(wheel))
        earlier = None if self.afresh else work.hint(question, _Earlier)
        kept = self._refresh(work, wheel) if earlier else []
        for path in self.folder.glob("*"):
            if path not in kept:
                remove_tree(path)
        self.folder.mkdir(parents=True, exist_ok=True)
        wheel = wheel.rename(self.folder / wheel.name)
        work.provide(WHEEL, wheel)
        is_pinned = earlier.is_pinned if earlier else self._install_clean(work, wheel, needs)
        if not is_pinned:
            fix = "Pin them with `tfci lock --pypi NAME`."
            message = "The wheel was tried with dependencies that the lock does not pin."
            work.report(
                [Finding(rule="unpinned-dependency", severity="warning", message=message, fix=fix)]
            )
        if earlier and self._test_venv in kept:
            own_imports = earlier.own_imports
        else:
            self._make_test_venv()
            own_imports = self._hold_to_dependencies(wheel)
        self._describe(work, wheel, own_imports)
        folder = Folder.of(self.folder)
        work.leave_hint(question, _Earlier(folder, is_pinned, own_imports))
        return Installed(work[self.wheel], folder)

    def _refresh(self, work: Work, wheel: Path) -> list[Path]:
        """Bring the earlier install up to date. Return the venvs that are good to keep."""
        replaced = refresh.refresh(self._site, installed=self.folder / wheel.name, wheel=wheel)
        for name in replaced:
            work.log.say(f"Replaced in the last install: {name}")
        # Of the wheel's contents, only its native code has a say in the tests' venv.
        if any(name.endswith(".so") for name in replaced):
            return [self._venv]
        return [self._venv, self._test_venv]

    def _install_clean(self, work: Work, wheel: Path, needs: Blob) -> bool:
        """Return whether the lock had all the dependencies."""
        create, from_lock, *_, from_anywhere = self.commands()
        work.execute(create)
        if work.attempt(from_lock) == 0:
            return True
        work.check_disk()
        fetch = Fetch(
            python=self.python,
            what=f"The dependencies of {wheel.name.partition('-')[0]}",
            requirements=self.also,
            needs_of=needs,
            extras=self.extras,
        )
        provide_fetched(work, work.include(fetch))
        work.execute(from_anywhere, failure=f"{wheel.name} cannot be installed")
        return False

    def _describe(self, work: Work, wheel: Path, own_imports: str) -> None:
        """installed.json and tested.whl are inputs of every `pytest_test` of the wheel."""
        site = self._site
        top_level = top_level_names(wheel)
        found = sorted(path.name.removesuffix(".dist-info") for path in site.glob("*.dist-info"))
        manifest = {
            "sha256": work[self.wheel].sha256,
            "python": str(self._test_python),
            "site_packages": str(site),
            "top_level": top_level,
            "imports": self.imports or top_level,
            "distributions": found,
            "own_imports": own_imports,
        }
        os.link(wheel, self.folder / "tested.whl")
        write_json(self.folder / "installed.json", manifest)
        work.account.note = ", ".join(found[:6]) + (", ..." if len(found) > 6 else "")

    def _hold_to_dependencies(self, wheel: Path) -> str:
        """The tests' venv also sees the lock's packages, which the wheel's code may not use."""
        python = self.python
        return dependencies.install(
            self._test_venv / python.site_packages,
            [self._site, python.locked],
            name=wheel.name.partition("-")[0],
            markers=python.markers,
        )

    def _make_test_venv(self) -> None:
        """It sees the clean venv first, and then the pinned pytest."""
        venv, python, prefix = self._test_venv, self._test_python, self.python.target
        config = f"home = {prefix / 'bin'}\ninclude-system-site-packages = true\n"
        write_text(venv / "pyvenv.cfg", config)
        link = f"import site; site.addsitedir({str(self._site)!a})\n"
        write_text(venv / self.python.site_packages / "wheel.pth", link)
        script = f'#!/bin/sh\nexec {shlex.quote(str(python))} -I -m pytest "$@"\n'
        write_text(python.with_name("pytest"), script, executable=True)
        for name in ("python", "python3"):
            python.with_name(name).symlink_to(prefix / "bin" / "python3")


def top_level_names(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        paths = [path for path in archive.namelist() if path.endswith((".py", ".so"))]
    paths = [installed_path(path) for path in paths]
    names = {path.partition("/")[0] if "/" in path else path.partition(".")[0] for path in paths}
    return sorted(name for name in names if name.isidentifier())


def add_import(job: WheelJob, installed: Output[Installed]) -> Output[None]:
    step = CheckImport(
        installed=installed,
        folder=job.folder,
        script=job.layout.support / "glue" / "private" / "check_import.py",
        code=job.settings.gates.import_code,
    )
    does = "import it from outside the source tree"
    return job.lane.add("import", does, step, off=job.settings.why_off(Gates.imports))


@dataclass(frozen=True, kw_only=True)
class CheckImport(Step[None]):
    needs = Needs(urgent=True)

    installed: Output[Installed]
    folder: Path
    script: Path
    code: str

    def commands(self) -> Sequence[Command]:
        programs = self.folder / "venv" / "bin"
        files: list[Word] = [self.script, self.folder / "installed.json", SCRATCH / "imported"]
        argv = [programs / "python", "-I", *files, self.code]
        return [Command(argv, cwd=SCRATCH, env={"PATH": f"{programs}:{{PATH}}"})]

    def run(self, work: Work) -> None:
        work.execute(self.commands()[0], failure="The installed wheel cannot be imported")
        proof = work.scratch / "imported"
        if not proof.exists():
            raise CheckError("Python exited with 0 before the import check had finished.")
        work.account.note = proof.read_text("utf-8")


def add_as_not_run(job: WheelJob) -> list[Output[object]]:
    """Stand in for the gates that need the target's Python, so that every report names them."""
    why = f"Nothing that is built for {job.layout.target.title} can run here"
    return [
        job.lane.add(name, does, _CannotRun(), off=why, off_as="not run")
        for name, does in (("import", "install and import it"), ("tests", "test it"))
    ]


@dataclass(frozen=True)
class _CannotRun(Step[None]):
    def run(self, work: Work) -> None:
        raise AssertionError("this step is always left out")
