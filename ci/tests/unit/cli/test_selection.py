"""The Pythons of a release that names none."""

import re

import pytest

from made_up import METADATA, SETUPTOOLS, MadeUp

PYPROJECT = SETUPTOOLS + METADATA
EVERY = ["3.10", "3.11", "3.12", "3.13", "3.14"]


def plan(tmp_path, files, *arguments, **variables):
    project = MadeUp(tmp_path / "a project", files, listing="release", git=False)
    return project.tfci(*arguments or ["wheel"], "--dry-run", **variables)


def built_for(result):
    return re.findall(r"^# compile.*: compile every module with Python (.*)", result.stdout, re.M)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": PYPROJECT}, EVERY),
        ({"pyproject.toml": f'{PYPROJECT}requires-python = ">=3.12.4,!=3.13.*"'}, ["3.12", "3.14"]),
        ({"setup.py": "setup(python_requires='>3.13')"}, ["3.13", "3.14"]),
        ({"setup.py": "", "setup.cfg": "\ufeff[options]\r\npython_requires = <3.11\r\n"}, ["3.10"]),
        (
            {"pyproject.toml": f'{PYPROJECT}[tool.cibuildwheel]\nskip = "cp31[0-3]-*"'},
            ["3.14", "3.14t"],
        ),
    ],
)
def test_a_release_covers_what_the_project_selects(tmp_path, files, expected):
    assert built_for(plan(tmp_path, files).expect(0)) == expected


def test_a_named_python_is_the_only_one_but_does_not_make_the_sdist(tmp_path):
    result = plan(tmp_path, {"pyproject.toml": PYPROJECT}, TFCI="py312,linux_x86,release")
    assert built_for(result.expect(0, "source archive, with Python 3.10")) == ["3.12"]


def test_a_supported_python_that_the_lock_lacks_is_named(tmp_path):
    result = plan(tmp_path, {"pyproject.toml": f'{PYPROJECT}requires-python = ">=3.9,<3.11"'})
    assert "3.8" not in result.expect(0, "allows Python 3.9, which is not built").stderr


@pytest.mark.parametrize(
    ("text", "message"), [("<3", "selects none of the locked"), ("3.10+", "not a version range")]
)
def test_a_range_that_gives_nothing_is_refused(tmp_path, text, message):
    plan(tmp_path, {"pyproject.toml": f'{PYPROJECT}requires-python = "{text}"'}).expect(2, message)


def test_bazel_makes_no_sdist(tmp_path):
    files = {"pyproject.toml": PYPROJECT, "WORKSPACE": ""}
    plan(tmp_path, files, "sdist", TFCI_BUILD_BACKEND="bazel").expect(2, "pip could not build it")
