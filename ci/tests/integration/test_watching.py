"""What happens inside the tests' venv: the wheel's modules are used, and the cases are noted."""

import os
import subprocess
import sysconfig
import venv
import zipfile

import pytest

from tfci.backends.testing import origins, verdict, watch

WHEEL = {
    "demo/__init__.py": "from demo import _core\n",
    "demo/_core.py": "# The build makes this file, so the source tree cannot be imported.\n",
    "demo/sub/__init__.py": "",
    "demo/sub/sums.py": "def one():\n    '''\n    >>> one()\n    1\n    '''\n    return 1\n",
}
SOURCES = {name: text for name, text in WHEEL.items() if name != "demo/_core.py"}
FROM_WHEEL = """
import unittest
import demo.sub.sums

class Test(unittest.TestCase):
    def test_origin(self):
        for module in (demo, demo.sub, demo.sub.sums):
            assert "site-packages" in module.__file__
"""
INNER_TESTS = {"demo/sub/tests/__init__.py": "", "demo/sub/tests/test_a.py": FROM_WHEEL}


@pytest.fixture
def run(tmp_path):
    """Run a command in a source tree, with a wheel installed. Return the verdict and findings."""

    def run(command, files, *, shipped=(), package=WHEEL):
        tree, prefix = tmp_path / "a project", tmp_path / "a venv"
        venv.create(prefix, symlinks=True)
        site = next(prefix.glob("lib/*/site-packages"))
        wheel = tmp_path / "demo-1.0-py3-none-any.whl"
        with zipfile.ZipFile(wheel, "w") as archive:
            for name, text in {**package, **dict(shipped)}.items():
                archive.writestr(name, text)
            archive.extractall(site)
        (site / "our_pytest.pth").write_text(sysconfig.get_path("purelib"))
        for name, text in {**SOURCES, "pytest.ini": "", **files}.items():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_text(text)
        modules = origins.WheelModules(wheel)
        watch.install(site, modules.names)
        env = {"PATH": f"{prefix}/bin:{os.defpath}", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        script = f'pytest() {{ python -I -m pytest "$@"; }}; {command}'
        before = modules.change_times(site)
        status = subprocess.run(["bash", "-c", script], cwd=tree, env=env).returncode
        seen = watch.read(site)
        judged = verdict.judge(seen, status, 1.0, must_import=False)
        return judged, origins.check(modules, seen, site, [tree], before)

    return run


SHADOWED = {
    "tests are a package": (
        "pytest tests",
        {"tests/__init__.py": "", "tests/test_a.py": FROM_WHEEL},
    ),
    "conftest at the root": (
        "pytest",
        {"conftest.py": "import demo", "tests/test_a.py": FROM_WHEEL},
    ),
    "python -m": ("python -m pytest tests", {"tests/test_a.py": FROM_WHEEL}),
    "pythonpath": ("pytest -o pythonpath=.", {"tests/test_a.py": FROM_WHEEL}),
    "a plugin": ("python -m pytest -p demo", {"tests/test_a.py": FROM_WHEEL}),
    "in the package": ("pytest demo", {**INNER_TESTS, "demo/conftest.py": ""}),
    "beside the modules": ("pytest demo", {"demo/sub/test_a.py": FROM_WHEEL}),
    "importlib mode": ("pytest --import-mode=importlib demo", INNER_TESTS),
    "doctests": ("pytest --doctest-modules demo", {}),
    "unittest": ("python -m unittest", {"test_a.py": FROM_WHEEL}),
    "unittest in the package": ("python -m unittest demo.sub.tests.test_a", INNER_TESTS),
    "a script": ("python test_a.py", {"test_a.py": FROM_WHEEL + "unittest.main()"}),
}


@pytest.mark.parametrize("layout", SHADOWED)
def test_the_source_tree_does_not_shadow_the_wheel(run, layout):
    result, findings = run(*SHADOWED[layout])
    assert (result.status, result.summary, findings) == ("passed", "1 passed", [])


@pytest.mark.parametrize("command", ["pytest demo", "pytest --pyargs demo.sub.tests"])
def test_tests_that_the_wheel_ships_run_too(run, command):
    result, findings = run(command, INNER_TESTS, shipped=INNER_TESTS)
    assert (result.summary, findings) == ("1 passed", [])


def test_a_module_that_the_wheel_lacks_is_not_taken_from_the_tree(run):
    result, _ = run("python -m pytest", {"demo/lost.py": "", "test_a.py": "import demo.lost"})
    assert result.status == "failed"
    assert "No module named 'demo.lost'" in result.summary


BY_PATH = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("demo.sub.sums", "demo/sub/sums.py")
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
sys.modules[spec.name].__file__ = __file__.replace("check.py", "demo/sub/sums.py")
"""


@pytest.mark.parametrize(
    ("script", "files", "cause"),
    [
        (BY_PATH, {}, "demo.sub.sums came from demo/sub/sums.py of the source tree"),
        (
            "import src.demo.sub.sums",
            {"src/demo/sub/sums.py": WHEEL["demo/sub/sums.py"]},
            "as src.demo.sub.sums, in place of the wheel's demo.sub.sums",
        ),
        ("import demo.uses", {"helper.py": ""}, "lacks it, though its demo/uses.py imports it"),
        ("import demo; open(demo.__file__, 'w')", {}, "The installed file was changed"),
    ],
    ids=["by path", "under another name", "a module beside the package", "overwritten"],
)
def test_what_still_came_from_elsewhere_is_an_error(run, script, files, cause):
    shipped = {"demo/uses.py": "import helper"}
    result, (finding,) = run("python check.py", {"check.py": script, **files}, shipped=shipped)
    assert result.status == "passed"
    assert finding.severity == "error"
    assert cause in finding.message


@pytest.mark.parametrize(
    ("in_wheel", "imported", "severity"),
    [("_fast", "demo.sub", "error"), ("_fast", "other", "error"), ("fast", "other", "warning")],
)
def test_a_whole_package_that_the_wheel_lacks_is_named(run, in_wheel, imported, severity):
    files = {"demo/__init__.py": "", "other/__init__.py": ""}
    command = f"python -c 'import {in_wheel}, {imported}'"
    _, (finding,) = run(command, files, package={f"{in_wheel}.py": ""})
    assert finding.severity == severity
    assert f"The tests took {imported.partition('.')[0]} from the source tree" in finding.message


def test_a_command_with_no_framework_is_one_case_and_should_use_the_wheel(run):
    result, (finding,) = run("python -c 'import helper'", {"helper.py": ""})
    assert [(case.name, case.status) for case in result.cases] == [("the test command", "passed")]
    assert (finding.rule, finding.severity) == ("tests-unproven", "warning")


MIXED = """
import subprocess, sys, unittest, unittest.mock

class Test(unittest.TestCase):
    def test_passes(self):
        assert subprocess.run([sys.executable, "-m", "unittest", "meant_to_fail"]).returncode == 1
        with unittest.mock.patch.dict("os.environ", clear=True):
            unittest.TextTestRunner().run(unittest.FunctionTestCase(lambda: 1 / 0))

    @unittest.skip("no GPU")
    def test_skipped(self): ...

    def test_fails_in_part(self):
        for number in (1, 2):
            with self.subTest(number):
                self.assertEqual(number, 2)
"""


def test_every_run_in_a_command_is_noted_and_a_hidden_failure_counts(run):
    command = "pytest --junitxml=own.xml; test -s own.xml && python -m unittest; true"
    result, _ = run(command, {"test_a.py": MIXED})
    assert {case.name: case.status for case in result.cases} == {
        "test_a.py::Test::test_passes": "passed",
        "test_a.py::Test::test_skipped": "skipped",
        "test_a.py::Test::test_fails_in_part": "failed",
        "test_a.Test.test_passes": "passed",
        "test_a.Test.test_skipped": "skipped",
        "test_a.Test.test_fails_in_part": "failed",
    }
    assert result.status == "failed"
    assert "1 != 2 (The command hid that with exit status 0.)" in result.summary


PASSES = "import os, pytest\ndef test_a(): ...\n"


@pytest.mark.parametrize(
    ("command", "test", "status", "cause"),
    [
        ("pytest", "", "no cases", "ran no test"),
        ("python -m unittest", "", "no cases", "ran no test"),
        ("pytest --collect-only", PASSES, "no cases", "ran no test"),
        ("pytest", "import pytest\npytest.importorskip('absent')", "no cases", "was skipped"),
        ("pytest", PASSES + "def test_b(): os._exit(0)", "failed", "test_b: It did not run"),
        ("pytest", PASSES + "def test_b(): pytest.exit('', 0)", "failed", "test_b: It did not run"),
        ("pytest; pytest absent; true", PASSES, "failed", "pytest ended with status 4"),
        ("pytest; pytest --absent; true", PASSES, "failed", "pytest could not start"),
        ("pytest && exit 3", PASSES, "failed", "exit status 3"),
    ],
)
def test_these_runs_do_not_pass(run, command, test, status, cause):
    result, _ = run(command, {"test_a.py": test})
    assert result.status == status
    assert cause in result.summary


def test_two_test_files_of_one_name_are_still_refused(run):
    result, _ = run("pytest", {"a/test_a.py": PASSES, "b/test_a.py": "def test_b(): assert 0"})
    assert result.status == "failed"
    assert "import file mismatch" in result.cases[0].message
