"""The main program of `pytest_test`, with the variables that Bazel would give it."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import zipfile

import pytest

from harness import wait_until
from support import write_files
from tfci.backends.stacks import shorten_stacks
from tfci.backends.test_xml import read_cases
from tfci.base.resources import GLUE

FINE = "def test_fine(): pass\n"


class Runfiles:
    def __init__(self, root):
        self.root = root

    def start(self, files, *arguments, tests=("t/test_it.py",), mode=(), **variables):
        write_files(self.root, files)
        others = [name for name in files if name.endswith(".py") and name not in tests]
        plan = {"tests": tests, "others": others, "installed": "tfci_wheel"}
        (self.root / "plan.json").write_text(json.dumps(plan))
        env = {"XML_OUTPUT_FILE": "test.xml", "TEST_PREMATURE_EXIT_FILE": "running"}
        env = {name: str(self.root / file) for name, file in env.items()}
        env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **variables}
        program = [sys.executable, "-B", GLUE / "private" / "run_pytest.py", *mode, "plan.json"]
        return subprocess.Popen(
            [*program, *arguments], cwd=self.root, env=env, stderr=subprocess.PIPE, text=True
        )

    def finish(self, process):
        self.said = process.communicate()[1]
        cases = read_cases(self.root / "test.xml")[0]
        return process.returncode, {case.name: case.status for case in cases}

    def run(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))


@pytest.fixture
def runfiles(tmp_path):
    return Runfiles(tmp_path)


def test_pytest_exit_fails_the_case_that_called_it(runfiles):
    code = f"import pytest\n{FINE}def test_leave(): pytest.exit('enough', returncode=0)\n"
    cases = {"t.test_it.test_fine": "passed", "t.test_it.test_leave": "failed"}
    assert runfiles.run({"t/test_it.py": code}) == (1, cases)


def test_an_exit_of_the_process_leaves_the_case_as_failed(runfiles):
    # The report is written over, and nothing of the longer name may stay in it.
    code = "import os\ndef test_with_a_long_name(): pass\ndef test_leave(): os._exit(0)\n"
    assert runfiles.run({"t/test_it.py": code}) == (0, {"t.test_it.test_leave": "failed"})
    assert (runfiles.root / "running").exists()


@pytest.mark.parametrize("option", ["--collect-only", "--setup-only"])
def test_a_run_that_calls_no_case_fails(runfiles, option):
    status, cases = runfiles.run({"t/test_it.py": FINE}, option)
    assert status == 1
    assert "failed" in cases.values()
    assert "did not run 1 of its 1 cases" in runfiles.said


def test_a_timeout_leaves_the_case_and_its_stack(runfiles):
    code = (
        "import time\ndef wait():\n open('waits', 'w')\n time.sleep(60)\ndef test_hang(): wait()\n"
    )
    process = runfiles.start({"t/test_it.py": code})
    wait_until((runfiles.root / "waits").exists)
    process.terminate()
    assert runfiles.finish(process) == (-signal.SIGTERM, {"t.test_it.test_hang": "failed"})
    frames = shorten_stacks(runfiles.said).splitlines()[1:3]
    assert [frame.split()[-1] for frame in frames] == ["wait", "test_hang"]


def test_shards_share_the_cases_and_one_may_be_idle(runfiles):
    files = {"t/test_it.py": "def test_a(): pass\ndef test_b(): pass\n"}
    variables = {"TEST_TOTAL_SHARDS": "3", "TEST_SHARD_STATUS_FILE": str(runfiles.root / "shards")}
    results = [runfiles.run(files, TEST_SHARD_INDEX=index, **variables) for index in "012"]
    assert results == [(0, {f"t.test_it.test_{x}": "passed"}) for x in "ab"] + [(0, {})]
    assert (runfiles.root / "shards").exists()


def test_pytests_own_rules_find_the_other_tests_and_the_settings(runfiles):
    write_files(runfiles.root, {"t/taken_test.py": FINE})
    files = dict.fromkeys(["t/build/named.py", "t/a_test.py", "t/b_test.py", "t/helper.py"], FINE)
    files["t/a_test.py"] = "import warnings\ndef test_old(): warnings.warn('old')\n"
    files["pyproject.toml"] = "[project]\n"
    files["tox.ini"] = "[pytest]\r\nfilterwarnings = error\r\n"
    write_files(runfiles.root, {"conftest.py": "collect_ignore = ['t/b_test.py']\n"})
    cases = {"t.build.named.test_fine": "passed", "t.a_test.test_old": "failed"}
    assert runfiles.run(files, tests=["t/build/named.py"]) == (1, cases)
    assert not (runfiles.root / "running").exists()


@pytest.mark.parametrize(
    ("installed", "action", "said"),
    [
        ("A = 1", "pass", ""),
        ("A = 2", "pass", "__init__.py is not the wheel's any more"),
        ("A = 1", "open(demo.__file__, 'w').write('A = 1')", "__init__.py changed while"),
        ("A = 1", "open(demo.__path__[0] + '/new.py', 'w')", "new.py changed while"),
    ],
)
def test_the_install_must_stay_the_wheel(runfiles, installed, action, said):
    inputs, site = runfiles.root / "tfci_wheel", runfiles.root / "site"
    inputs.mkdir()
    with zipfile.ZipFile(inputs / "tested.whl", "w") as wheel:
        wheel.writestr("demo/__init__.py", "A = 1")
    manifest = {"python": sys.executable, "site_packages": str(site)}
    manifest |= {"top_level": ["demo"], "imports": ["demo"]}
    manifest["sha256"] = hashlib.sha256((inputs / "tested.whl").read_bytes()).hexdigest()
    write_files(inputs, {"installed.json": json.dumps(manifest)})
    write_files(site, {"demo/__init__.py": installed})
    status, _ = runfiles.run(
        {"t/test_it.py": f"import demo\ndef test_it(): {action}\n"},
        mode=["--installed-wheel"],
        TEST_SRCDIR=str(runfiles.root),
        PYTHONPATH=os.fspath(site),
    )
    assert status == bool(said)
    assert said in runfiles.said
