"""Notes the cases of a pytest run, and keeps pytest content with modules from the wheel."""

from __future__ import annotations

import contextlib
import importlib
import os
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from . import imports, notes

_IGNORE_MISMATCH = "PY_IGNORE_IMPORTMISMATCH"
_EXPECTED_STATUSES = (0, 5)  # 5: no test was collected. The command as a whole is judged for that.


# The hooks use the old style of wrapper, as a project may pin any version of pytest.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    options = early_config.known_args_namespace
    if not (notes.is_within_tests() or options.help or options.version):
        recorder = _Recorder(notes.Session("pytest"), early_config.rootpath)
        early_config.pluginmanager.register(recorder)
        early_config.add_cleanup(recorder.end)
    _forget_variable(early_config)
    if getattr(options, "importmode", "") == "importlib":
        _import_packages_with_tests(early_config.rootpath)
    yield


def _forget_variable(config: pytest.Config) -> None:
    """A pytest that a test starts in another venv would not find this plugin."""
    given = os.environ.pop("PYTEST_PLUGINS", None)
    if given is None:
        return
    if others := [name for name in given.split(",") if name != __name__]:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    # The same process may call pytest.main() again.
    config.add_cleanup(lambda: os.environ.update(PYTEST_PLUGINS=given))


def pytest_configure(config: pytest.Config) -> None:
    if hasattr(config, "workerinput"):  # Under xdist it is a worker that hangs.
        notes.keep_stacks()


def pytest_unconfigure() -> None:
    notes.note_imports()  # An xdist worker may end without running `atexit`.


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Iterator[None]:
    """pytest refuses a module that is not the file it asked for, as with `--doctest-modules`.

    Only the wheel's modules are excused: for others the check finds two test files of one name.
    """
    path = Path(getattr(collector, "path", None) or collector.fspath)
    is_excused = _dotted_name(path) in imports.MODULES and _IGNORE_MISMATCH not in os.environ
    if is_excused:
        os.environ[_IGNORE_MISMATCH] = "1"
    yield
    if is_excused:
        os.environ.pop(_IGNORE_MISMATCH, None)


def _import_packages_with_tests(root: Path) -> None:
    """In its importlib mode pytest loads a test's parent packages by path, unless they are loaded."""
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if imports.is_installed(folder):
            folders.clear()
            continue
        for file in files:
            name = _dotted_name(Path(folder, file))
            if file.endswith(".py") and imports.is_test(name):
                while imports.is_test(name):
                    name = name.rpartition(".")[0]
                if name in imports.MODULES:
                    # If the package cannot be imported, the tests that need it will say so.
                    with contextlib.suppress(ImportError):
                        importlib.import_module(name)


def _dotted_name(path: Path) -> str:
    parts = [path.stem]
    for folder in path.parents:
        if not (folder / "__init__.py").is_file():
            break
        parts.insert(0, folder.name)
    return ".".join(parts)


class _Recorder:
    def __init__(self, session: notes.Session, root: Path) -> None:
        self._notes = session
        self._root = root
        self._project = Path(os.environ.get("PLACEHOLDER_PROJECT", root))
        self._has_failure = False
        self._has_session = False
        self._finished = 0
        self._running: list[str] = []
        self._stop = ""

    def end(self) -> None:
        if not self._has_session:
            message = "pytest could not start. Its options, a plugin or a conftest.py are at fault."
            self._notes.case("pytest", "failed", message=message)
        self._notes.end()

    def _name(self, nodeid: str) -> str:
        """With no settings file, pytest names tests from a root that differs between machines."""
        file, separator, rest = nodeid.partition("::")
        path = self._root / file
        if file and path.is_relative_to(self._project):
            return f"{path.relative_to(self._project)}{separator}{rest}"
        return nodeid

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._running.append(nodeid)
        self._notes.add(event="begin", name=self._name(nodeid))

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._running = [each for each in self._running if each != nodeid]
        self._notes.add(event="finish", name=self._name(nodeid))

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """pytest calls this for `pytest.exit()` too."""
        self._stop = f"pytest was stopped: {str(excinfo.value) or 'interrupted'}"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self._finished += 1
        if report.when == "call" or not report.passed:
            self._note(report, report.duration)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._note(report, 0.0)

    def _note(self, report: pytest.TestReport | pytest.CollectReport, seconds: float) -> None:
        if str(report.outcome) == "rerun":  # A plugin's word for an attempt that is not the last.
            self._notes.add(event="retry", name=self._name(report.nodeid))
        elif report.outcome in ("passed", "failed", "skipped"):
            self._has_failure |= report.failed
            name = self._name(report.nodeid) or "pytest"
            self._notes.case(name, report.outcome, seconds, _message(report))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, object, None]:
        yield
        self._has_session = True
        if self._has_failure:
            return
        left = session.testscollected - self._finished
        if self._stop:
            if not self._running:  # Or else those cases get the blame.
                self._notes.case("pytest", "failed", message=self._stop)
        elif session.exitstatus not in _EXPECTED_STATUSES:
            message = f"pytest ended with status {int(session.exitstatus)}."
            self._notes.case("pytest", "failed", message=message)
        elif left > 0 and not session.config.option.collectonly:
            message = f"pytest stopped with {left} of {session.testscollected} tests not run."
            self._notes.case("pytest", "failed", message=message)


def _message(report: pytest.TestReport | pytest.CollectReport) -> str:
    if report.passed:
        return ""
    if hasattr(report, "wasxfail"):
        return f"It is expected to fail. {report.wasxfail}"
    if isinstance(report.longrepr, tuple):  # A skip: file, line and reason.
        return report.longrepr[2]
    if missing_fixture := getattr(report.longrepr, "errorstring", ""):
        return f"{missing_fixture}\n\n{report.longreprtext}"
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is not None:
        return f"{crash.message}\n\n{report.longreprtext}"
    # After an error in collection, the cause is the last line.
    last_line = report.longreprtext.strip().rpartition("\n")[2].removeprefix("E").strip()
    return f"{last_line}\n\n{report.longreprtext}"
