import json

import pytest

from harness import Project
from init_samples import WITH_BACKEND, fill

PYPROJECT = WITH_BACKEND["pyproject.toml"].replace(">=3.11", ">=3.11,<3.14")


@pytest.fixture
def project(tmp_path):
    return fill(Project(tmp_path, listing=None), WITH_BACKEND | {"pyproject.toml": PYPROJECT})


def builds(project, *arguments, **variables):
    (line,) = project.tfci("matrix", *arguments, **variables).expect(0).stdout.splitlines()
    printed = json.loads(line)
    assert printed["schema_version"] == 1
    return {build.pop("name"): build for build in printed["builds"]}


def test_each_platform_gets_the_pythons_that_the_project_selects_for_it(project):
    project.append("pyproject.toml", 'skip = "cp312-* cp313-*aarch64"\n')
    found = builds(project, "--platform=linux_x86,linux_arm64", TFCI="release")
    assert list(found) == ["linux_x86-3.11", "linux_x86-3.13", "linux_arm64-3.11"]
    assert found["linux_arm64-3.11"] == {
        "platform": "linux_arm64",
        "pythons": ["3.11"],
        "env_files": "py311,linux_arm64,release",
        "command": "wheel --python 3.11",
    }


def test_a_python_that_is_named_is_the_only_one(project):
    assert list(builds(project, TFCI="py312,linux_x86")) == ["linux_x86-3.12"]
    assert list(builds(project, "--python=3.14t")) == ["linux_x86-3.14t"]


def test_pythons_that_may_share_a_wheel_share_a_job(project):
    together = builds(project, "--together")
    assert together["linux_x86"]["command"] == "wheel --python 3.11,3.12,3.13"
    project.write("setup.cfg", "[bdist_wheel]\npy_limited_api = cp311\n")
    assert builds(project) == together


def test_a_mistake_or_an_empty_selection_is_refused(project):
    project.tfci("matrix", "--platform=linux_x87").expect(2, "linux_x86")
    project.append("pyproject.toml", 'skip = "*"\n')
    project.tfci("matrix").expect(2, "select")
