"""tfci takes those files for tests that pytest takes."""

import subprocess
import sys

import pytest

from support import write_files
from tfci.backends import checkout
from tfci.backends.testing import default_command
from tfci.backends.testing.discovery import find_tests

FILES = [
    *(
        "test_a.py",
        "tests/b_test.py",
        "tests/deep/test_c.py",
        "src/p/test_d.py",
        "tests/check_e.py",
    ),
    *("build/test_f.py", ".hidden/test_g.py", "env/test_h.py", "tests/test_i.txt.py.bak"),
]


def found(root):
    return sorted(map(str, find_tests(root, checkout.walk(root))))


def test_a_walk_for_some_endings_leaves_out_only_the_other_names(tmp_path):
    write_files(tmp_path, dict.fromkeys(FILES, ""))
    (tmp_path / "link.py").symlink_to("tests")
    (tmp_path / "link").symlink_to("tests")
    expected = [path for path in checkout.walk(tmp_path) if path.suffix == ".py"]
    assert list(checkout.walk(tmp_path, endings=(".py",))) == expected
    assert {"link.py", "tests/deep/test_c.py"} <= set(map(str, expected))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"tox.ini": "[pytest]\ntestpaths = ./tests/\npython_files = check_*.py test_*.py"},
        {
            "pyproject.toml": "[tool.pytest]\nnorecursedirs = ['deep', '.*']\naddopts = ['--ignore=src']"
        },
        {
            "pytest.ini": "",
            "tests/conftest.py": "collect_ignore_glob = ['b_*']",
            "tox.ini": "[pytest]\ntestpaths = src",
        },
    ],
)
def test_it_agrees_with_pytest(tmp_path, settings):
    write_files(
        tmp_path, dict.fromkeys(FILES, "def test(): pass") | {"env/pyvenv.cfg": ""} | settings
    )
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q"]
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    lines = subprocess.check_output(command, cwd=tmp_path, env=env, text=True).splitlines()
    assert found(tmp_path) == sorted(line.partition("::")[0] for line in lines if "::" in line)


def test_other_projects_and_examples_count_only_if_the_settings_name_them(tmp_path):
    files = ["examples/test_a.py", "lib/x/test_b.py", "lib/x/setup.py", "third_party/y/test_c.py"]
    assert found(write_files(tmp_path, dict.fromkeys(files, ""))) == []
    write_files(tmp_path, {"pytest.ini": "[pytest]\ntestpaths = examples"})
    assert found(tmp_path) == ["examples/test_a.py"]
    assert default_command(tmp_path, {}) == "cd {project} && python -m pytest"
