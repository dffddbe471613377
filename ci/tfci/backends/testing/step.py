"""The step that runs a project's test command against the installed wheel."""

from __future__ import annotations

import email
import re
import shutil
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends import pip_settings
from tfci.backends.shell import shell_command, with_every_failure
from tfci.backends.testing import dependencies, origins, pytest_config, verdict, watch
from tfci.backends.testing import needs as needing
from tfci.backends.testing.place import Place
from tfci.backends.testing.venv import VENV, WHEEL, Venv
from tfci.base.errors import CheckError, UsageError
from tfci.engine.command import SCRATCH, Command, Ref, Word
from tfci.engine.graph import Output
from tfci.engine.record import TargetRecord
from tfci.engine.step import Needs, Reuse, Step, Work
from tfci.engine.store import Blob
from tfci.settings.variables import Suites, WheelTests

_PROJECT = Ref("project")
_PYTEST_OPTIONS = Ref("--no-cov, if the project measures coverage")
_WORKING_FOLDER = SCRATCH / "cwd"
_LACKS_PACKAGE = re.compile(r"No module named|could not import|fixture '\w+' not found")
_ACTIVATE = 'VIRTUAL_ENV="$TESTS_VENV" PATH="$TESTS_VENV/bin:$PATH"'


@dataclass(frozen=True, kw_only=True)
class RunTests(Step[None]):
    needs = Needs(urgent=True)

    wheel: Output[Blob]
    place: Place
    venv: Venv
    command: str
    is_default: bool
    """Whether the command is tfci's own, because the project names none."""
    before: str
    environment: str
    test_environment: str
    requires: tuple[str, ...]
    extras: tuple[str, ...]
    groups: tuple[str, ...]
    sources: tuple[str, ...]
    flaky_is_fatal: bool

    def commands(self) -> Sequence[Command]:
        found = self.venv.commands()
        if self._may_call_pip:
            found.append(pip_settings.list_command(self.venv.python.tools))
        if self.before:
            found.append(self._shell(self.before, cwd=_PROJECT))
        return [*found, self._shell(with_every_failure(self.command), cwd=_WORKING_FOLDER)]

    @property
    def _may_call_pip(self) -> bool:
        return bool(self.before or re.search(r"\bpip3?\b", self.command))

    def _shell(self, text: str, *, cwd: Ref) -> Command:
        env: dict[str, Word] = {"TESTS_VENV": VENV, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        if self._may_call_pip:
            env["PIP_CONFIG_FILE"] = SCRATCH / "pip.conf"
        if self.is_default:
            env["PYTEST_ADDOPTS"] = _PYTEST_OPTIONS
        placeholders = {"project": _PROJECT, "package": _PROJECT, "wheel": WHEEL}
        # In cibuildwheel's order, so that a PATH of the project's cannot hide the venv.
        assignments = "\n".join(filter(None, [self.environment, _ACTIVATE, self.test_environment]))
        command = shell_command(text, placeholders, cwd=cwd, env=env, assignments=assignments)
        return self.place.around(command)

    def run(self, work: Work) -> None:
        wheel, project = work.take(work[self.wheel]), self.place.project(work)
        modules, site = origins.WheelModules(wheel), self.venv.site_packages(work)
        needs = self._needs(project, wheel)
        work.provide(WHEEL, wheel)
        work.provide(_PROJECT, project)
        # Coverage would be measured in the source tree, which the tests do not run.
        has_coverage = pytest_config.COVERAGE in needs.requirements
        work.provide(_PYTEST_OPTIONS, "--no-cov" if has_coverage else "")
        self.venv.create(work, wheel, needs)
        self.place.share_bytecode(
            work, site, locked=self.venv.python.locked, without=modules.distribution
        )
        try:
            if self._may_call_pip:
                pip_settings.share(work, self.venv.python.tools)
            if self.before:
                self._run_before(work)
            if modules.changed_in(site):
                self.venv.restore_wheel(work)
            folder = self._make_working_folder(work, project)
            watch.install(site, modules.names)
            sites, markers = self.venv.sites(work), self.venv.python.markers
            dependencies.install(site, sites, name=modules.distribution, markers=markers)
            before, began = modules.change_times(site), time.monotonic()
            status = self._run_command(work, site)
        finally:
            (work.scratch / "pip.conf").unlink(missing_ok=True)  # It may hold a password.
        seconds = round(time.monotonic() - began, 3)

        seen = watch.read(site)
        # A wheel's own program, or a tool with a venv of its own, imports nothing that we see.
        must_import = bool(modules.names) and not (
            modules.has_programs or "{wheel}" in self.command
        )
        result = verdict.judge(seen, status, seconds, must_import=must_import)
        record = TargetRecord(
            label=work.title,
            step=work.title,
            status=result.status,
            seconds=seconds,
            attempts=seen.retries + 1,
            cases=result.cases,
        )
        work.account.tests.append(record)
        if result.status == "flaky" and self.flaky_is_fatal:
            hint = f"Mend it, or set {Suites.flaky_is_fatal}=0."
            raise CheckError("A test passed only on a retry.", hint=hint)
        if result.status not in ("passed", "flaky"):
            work.check_disk()
            work.excerpt = work.mask(seen.stacks)
            raise CheckError(result.summary, hint=self._hint(work, result, status))
        work.account.note = result.summary
        work.report(origins.check(modules, seen, site, [project, folder], before))

    def _run_command(self, work: Work, site: Path) -> int:
        try:
            return self.place.attempt(work, self.commands()[-1])
        except CheckError:  # The step's time limit.
            seen = watch.read(site)
            record = TargetRecord(
                label=work.title, step=work.title, status="timeout", cases=seen.cases
            )
            work.account.tests.append(record)
            work.excerpt = work.mask(seen.stacks)
            raise

    def _needs(self, project: Path, wheel: Path) -> needing.Needs:
        needs = needing.Needs(extras=list(self.extras))
        needs.add_arguments(self.requires, project)
        groups = list(self.groups)
        if self.is_default and self.venv.sees_locked:  # Nothing says what the tests need.
            needs.extras += [name for name in _extras_of(wheel) if name in needing.USUAL_NAMES]
            groups += [n for n in needing.dependency_groups(project) if n in needing.USUAL_NAMES]
        if groups:
            needs.add_groups(groups, project)
        if re.search(r"\bpytest\b", self.command):
            needs.requirements += pytest_config.needed_plugins(project)
            if not self.venv.sees_locked:
                needs.requirements.append("pytest")
        return needs

    def _run_before(self, work: Work) -> None:
        status = self.place.attempt(work, self._shell(self.before, cwd=_PROJECT))
        if status != 0:
            work.check_disk()
            raise CheckError(
                f"The before-test hook ({WheelTests.before}) exited with status {status}."
            )

    def _make_working_folder(self, work: Work, project: Path) -> Path:
        folder = Path(work.resolve(_WORKING_FOLDER))
        folder.mkdir()
        for name in self.sources:
            source, copy = project / name, folder / name
            if not source.exists() or not copy.resolve().is_relative_to(folder.resolve()):
                raise UsageError(
                    f"{WheelTests.sources} (test-sources) names {name}, which is not among the "
                    "project's sources.",
                    hint="Give a path inside the project, from its root.",
                )
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, copy, dirs_exist_ok=True, ignore_dangling_symlinks=True)
            else:
                shutil.copy(source, copy)
        return folder

    def _hint(self, work: Work, result: verdict.Verdict, status: int) -> str:
        messages = "\n".join(case.message for case in result.cases if case.status != "passed")
        if status == 127 or _LACKS_PACKAGE.search(messages + work.log.tail):
            return f"If the tests need another package, name it in {WheelTests.requires}."
        if result.status == "no cases" and "imported nothing" in result.summary:
            return (
                "Run the tests with `python` or `pytest` from the PATH, or give their tool {wheel}."
            )
        is_lost = result.status == "no cases" and not result.cases
        is_lost |= bool(re.search("file or directory|can't open file", work.log.tail))
        if is_lost and not (self.sources or re.search(r"\{(project|package)\}", self.command)):
            return "The command starts in an empty folder. Name the tests as {project}/tests."
        return ""


@dataclass(frozen=True, kw_only=True)
class RunTestsAlways(RunTests):
    """For tests that run on the checkout, where nobody knows which files they read."""

    reuse = Reuse.NEVER


def _extras_of(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        name = next(n for n in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", n))
        return email.message_from_bytes(archive.read(name)).get_all("Provides-Extra", [])
