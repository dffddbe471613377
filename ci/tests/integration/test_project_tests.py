"""`tfci wheel` runs a project's own tests, and reads its [tool.cibuildwheel]."""

import json
import zipfile
from xml.etree import ElementTree

import pytest

from harness import CONTAINER
from made_up import MadeUp, scripted

# The wheel's package has a value that the source tree's lacks.
BUILD = "echo 'ANSWER = 42' > out/demo/__init__.py"
TEST = """\
import demo, pytest
def test_answer(): assert demo.ANSWER == 42
def test_data(): assert open("tests/data.txt").read() == "data"
@pytest.mark.skip("not today")
def test_later(): ...
"""
WITH_TESTS = {
    "demo/__init__.py": "",
    "tests/__init__.py": "",
    "tests/test_demo.py": TEST,
    "tests/data.txt": "data",
}


@pytest.fixture
def make(tmp_path):
    made = []

    def make(files=(), table="", **options):
        files = {**scripted(BUILD), **dict(files)}
        files["pyproject.toml"] += table
        made.append(MadeUp(tmp_path / "a project", files, **options))
        return made[-1]

    yield make
    for project in made:
        project.close()


def cases(project, suite="tests"):
    found = ElementTree.parse(project.output / "junit.xml").find(f"testsuite[@name='{suite}']")
    return {case.get("name"): [part.tag for part in case] for case in found.iter("testcase")}


def make_wheels(folder, *names):
    """Return pip's variables for an index that has an empty module of each name."""
    folder.mkdir()
    for name in names:
        info = f"{name}-1.0.dist-info"
        with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", "")
            wheel.writestr(
                f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n"
            )
            wheel.writestr(
                f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
            )
            wheel.writestr(f"{info}/RECORD", "")
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": folder.as_uri()}


def test_a_tests_folder_is_run_against_the_wheel_and_the_tree_stays_as_it_was(make):
    project = make(WITH_TESTS)
    project.tfci("wheel").expect(0, "2 passed, 1 skipped")
    expected = {
        "tests/test_demo.py::test_answer": [],
        "tests/test_demo.py::test_data": [],
        "tests/test_demo.py::test_later": ["skipped"],
    }
    assert cases(project) == expected
    assert project.receipt()["gates"]["tests"] == "passed"
    assert not project.git("status", "--porcelain", "--ignored", "--", ":!build_output")

    assert project.tfci("wheel").expect(0).steps["tests"] == "cached"
    assert cases(project) == expected

    secret = {"TFCI_PASS_ENV": "DEMO_TOKEN", "DEMO_TOKEN": "kept-from-every-report"}
    project.write("tests/data.txt", secret["DEMO_TOKEN"])
    failed = project.tfci("wheel", **secret)
    failed.expect(1, "1 of 3 tests failed. tests/test_demo.py::test_data")
    assert secret["DEMO_TOKEN"] not in failed.text + (project.output / "junit.xml").read_text()
    assert cases(project)["tests/test_demo.py::test_data"] == ["failure"]
    assert not project.wheels()


def test_a_project_with_no_tests_passes_and_says_so(make, tmp_path):
    project = make()
    project.tfci("wheel").expect(0, "tests: none")
    assert project.receipt()["gates"]["tests"] == "none"
    store = {"TFCI_ARTIFACT_FINAL_GCS_ENABLE": "1", "TFCI_ARTIFACT_FINAL_GCS_URI": tmp_path / "to"}
    project.tfci("upload", "--dry-run", **store).expect(0, "tests: none")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("pytest", "Name the tests as {project}/tests"),
        ("false | cat; true", "failed with exit status 1"),
        ("false && true; python -c 'import demo'", "failed with exit status 1"),
        ("pytest --version", "imported nothing of the installed wheel"),
        ("python -c 'import absent'", "name it in TFCI_WHL_TEST_REQUIRES"),
        ("echo 'def test(mocker): pass' > test_it.py; pytest", "name it in TFCI_WHL_TEST_REQUIRES"),
        ("python -c 'import demo; open(demo.__file__, \"w\")'", "tests-not-of-wheel"),
    ],
)
def test_a_command_that_shows_nothing_good_of_the_wheel_fails(make, command, cause):
    project = make()
    result = project.tfci("wheel", TFCI_WHL_TEST_COMMAND=command).expect(1, cause)
    assert result.steps["tests"] == "failed"
    assert not project.wheels()


LEAVES = {
    "exit": "import pytest\ndef test_a(): pass\ndef test_b(): pytest.exit('', returncode=0)",
    "ends": "import os\ndef test_c(): os._exit(0)",
    "early": "import pytest\npytest.exit('at import', returncode=0)",
    "stop": "import unittest\nclass T(unittest.TestCase):\n"
    " def test_d(self): self._outcome.result.stop()\n def test_e(self): pass\nunittest.main()",
}


def test_each_way_to_leave_early_with_status_0_is_a_failure(make):
    project = make({f"{name}.py": code for name, code in LEAVES.items()})
    command = "cd {project}; pytest exit.py; pytest ends.py; pytest early.py || :; python stop.py"
    project.tfci("wheel", TFCI_WHL_TEST_COMMAND=command).expect(1)
    failed = {name for name, parts in cases(project).items() if parts}
    assert failed == {"exit.py::test_b", "ends.py::test_c", "early.py", "unittest"}


def test_the_wheel_cannot_use_what_only_the_tests_brought_and_a_later_package_is_named(make):
    build = "printf 'def mean():\\n    import numpy\\n' > out/demo/__init__.py"
    test = "import subprocess, sys\n"
    test += (
        "def test_it(): subprocess.check_call([sys.executable, '-c', 'import demo; demo.mean()'])"
    )
    project = make({"build.sh": build, "tests/test_it.py": test, "later/__init__.py": ""})
    project.tfci("wheel").expect(1, "does not declare numpy", "later: The source has it, but")


@pytest.mark.parametrize(
    "edit",
    [
        "cp $P/__init__.py kept; echo A=1 >> $P/__init__.py; cp kept $P/__init__.py",
        "cp {project}/demo/forgotten.py $P",
        "echo > $P/settings.json",
    ],
    ids=["undone", "added", "data"],
)
@pytest.mark.slow
def test_the_install_must_be_the_wheel_from_start_to_end(make, edit):
    command = "P=$(python -c 'import demo; print(demo.__path__[0])'); " + edit.replace("$P", '"$P"')
    project = make({"demo/forgotten.py": ""})
    project.tfci("wheel", TFCI_WHL_TEST_COMMAND=command).expect(1, "was changed, added or removed")


@pytest.mark.slow
def test_the_time_limit_names_the_case_that_hung_with_its_stack(make):
    test = "import time\ndef wait(): time.sleep(600)\ndef test_hangs(): wait()\n"
    project = make({"tests/test_it.py": test})
    result = project.tfci("wheel", TFCI_STEP_TIMEOUT="30s").expect(
        1, "test_hangs", "line 2 in wait"
    )
    assert result.record["tests"][0]["status"] == "timeout"


@pytest.mark.slow
def test_a_plugins_retry_is_flaky(make):
    test = "import os, demo\ndef test_it(): os.path.exists('a') or open('a', 'w').fail\n"
    project = make({"tests/test_it.py": test})
    variables = {"TFCI_WHL_TEST_REQUIRES": "pytest-rerunfailures"}
    variables["TFCI_WHL_TEST_COMMAND"] = "pytest --reruns 1 {project}/tests"
    project.tfci("wheel", **variables).expect(0, "needed 2 attempts")
    project.tfci("wheel", TFCI_TEST_FLAKY_FATAL_ENABLE=1, **variables).expect(1, "only on a retry")


TABLE = """
[dependency-groups]
checks = ["of_group"]

[tool.cibuildwheel]
test-command = ["python check.py {project} {wheel}", "test ! -e build.sh"]
test-requires = "-r needs.txt"
test-groups = ["checks"]
test-sources = ["check.py"]
before-test = "pip install of_hook && echo made > made.txt"
environment = { FIRST = "1 $PASSED" }
environment-pass = ["PASSED"]
test-environment = { SECOND = "$FIRST 3" }
repair-wheel-command = "true"
"""
CHECK = """\
import importlib.util, os, pathlib, sys
import demo, of_file, of_group, of_hook
assert pathlib.Path(sys.argv[1], "made.txt").exists() and os.path.isfile(sys.argv[2])
assert os.environ["SECOND"] == "1 2 3"
assert not importlib.util.find_spec("numpy")
"""


@pytest.mark.parametrize(
    "in_container", [False, pytest.param(True, marks=[pytest.mark.container, pytest.mark.slow])]
)
def test_the_tables_test_keys_are_honoured(make, tmp_path, request, in_container):
    project = make({"check.py": CHECK, "needs.txt": "-e .\nof_file\n"}, TABLE)
    if in_container:
        request.getfixturevalue("docker")
        project.listing = CONTAINER
    index = make_wheels(tmp_path / "an index", "of_file", "of_group", "of_hook")
    project.tfci("wheel", PASSED="2", **index).expect(0, "does not honour repair-wheel-command")
    assert cases(project) == {"the test command": []}

    # The requirements were resolved once. A variable of the user's wins, even if it is empty.
    own = {"TFCI_WHL_TEST_COMMAND": "python -c 'import demo, of_file'", "TFCI_WHL_TEST_BEFORE": ""}
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""}
    assert project.tfci("wheel", **own, **offline).expect(0).steps["tests"] == "passed"
    shown = json.loads(project.tfci("env", "--json", **own).expect(0).stdout)["variables"]
    assert shown["TFCI_WHL_TEST_COMMAND"]["origin"] == "exported"
    assert (
        shown["TFCI_WHL_TEST_GROUPS"]["origin"] == "pyproject.toml [tool.cibuildwheel] test-groups"
    )


def test_a_hook_cannot_replace_the_wheel_and_its_failure_counts(make):
    project = make()
    variables = {"TFCI_WHL_TEST_COMMAND": "python -c 'import demo; demo.ANSWER'"}
    replace = "python -I -c 'import demo; open(demo.__file__, \"w\")'"
    project.tfci("wheel", TFCI_WHL_TEST_BEFORE=replace, **variables).expect(0)
    project.tfci("wheel", TFCI_WHL_TEST_BEFORE="exit 7", **variables).expect(1, "with status 7")
    project.tfci("wheel", TFCI_WHL_TEST_BEFORE="yum install -y gsl", **variables).expect(
        2, "tfci lock"
    )


@pytest.mark.slow
def test_a_requirement_must_have_its_hash(make, tmp_path):
    project = make({**WITH_TESTS, "needs.txt": "hashed==1.0 --hash=sha256:00\n"})
    variables = {"TFCI_WHL_TEST_COMMAND": "true", "TFCI_WHL_TEST_REQUIRES": "-r needs.txt"}
    index = make_wheels(tmp_path / "an index", "hashed")
    project.tfci("wheel", **variables, **index).expect(
        1, "which the tests' requirements do not list"
    )


def test_build_skip_and_test_skip_select_what_runs(make):
    table = '[tool.cibuildwheel]\nskip = "cp312-*"\ntest-skip = "cp311-*"\ntest-command = "false"\n'
    project = make(table=table)
    result = project.tfci("wheel", "--python", "3.11,3.12").expect(
        0,
        "Python 3.12 is left out by pyproject.toml [tool.cibuildwheel] skip",
        "tests: not run. Skipped by pyproject.toml [tool.cibuildwheel] test-skip",
    )
    assert result.steps["tests"] == "not run"
    receipt = project.receipt()
    assert receipt["gates"]["tests"] == "not run"
    assert any("test-skip" in warning for warning in receipt["warnings"])

    project.tfci("wheel", "--python", "3.12").expect(2, "skip", "TFCI_BUILD_SKIP=0")
    project.tfci("wheel", "--python", "3.12", "--dry-run", TFCI_BUILD_SKIP="0").expect(0, "# build")
    project.tfci("wheel", TFCI_WHL_TEST_SKIP="0").expect(1, "failed with exit status 1")
    release = {"TFCI": "py311,linux_x86,release", "TFCI_WHL_TEST_SKIP": "1"}
    project.tfci("wheel", "--dry-run", **release).expect(2, "a release needs every gate")


@pytest.mark.slow
def test_the_projects_own_group_and_plugins_are_fetched(make):
    table = '[dependency-groups]\ntest = ["freezegun"]\n[tool.pytest.ini_options]\n'
    table += 'addopts = "-n 2 --cov=demo --cov-fail-under=100 --junitxml=own.xml"\n'
    project = make({**WITH_TESTS, "tests/conftest.py": "import freezegun"}, table)
    project.tfci("wheel").expect(0, "2 passed, 1 skipped")


@pytest.mark.bazel
def test_a_bazel_project_runs_its_command_with_the_locked_pytest_and_numpy(tiny):
    tiny.write("checks/test_it.py", "import numpy, tiny\ndef test_it(): assert tiny.add\n")
    variables = {
        "TFCI_WHL_TEST_COMMAND": "cd {project} && python -m pytest checks; pytest {project}/checks",
        "TFCI_WHL_BAZEL_TEST_ENABLE": "0",
        "PIP_NO_INDEX": "1",
    }
    tiny.tfci("wheel", **variables).expect(0, "2 passed")
    assert cases(tiny, "test command") == {"checks/test_it.py::test_it": []}
    assert tiny.tfci("wheel", **variables).expect(0).steps["test command"] == "passed"


def test_a_project_that_asks_for_pytest_gets_the_locks_and_no_numpy(make):
    test = """\
import demo, importlib.metadata, importlib.util, pytest
def test_packages():
    assert importlib.metadata.version("pytest") == pytest.__version__
    assert importlib.util.find_spec("numpy") is None
"""
    project = make({"demo/__init__.py": "", "tests/test_packages.py": test})
    command = "pytest {project}/tests"
    result = project.tfci(
        "wheel", TFCI_WHL_TEST_REQUIRES="pytest>=7", TFCI_WHL_TEST_COMMAND=command
    )
    assert not any("pip download" in line for line in result.expect(0).step("tests")["commands"])
    assert cases(project) == {"tests/test_packages.py::test_packages": []}
