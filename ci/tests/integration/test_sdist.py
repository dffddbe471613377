"""`tfci sdist`, and the release whose wheels are built from it."""

import hashlib
import json
import tarfile

import pytest

from harness import HOST
from made_up import METADATA, SETUPTOOLS, extension

RELEASE = {"TFCI": f"{HOST},release", "TFCI_WHL_VERIFY_ENABLE": "0"}
SETUP = """\
from setuptools import Extension, setup
setup(packages=["demo"], ext_modules=[Extension("demo._c", ["native/c.c"])])
"""
FILES = {
    "pyproject.toml": f'{SETUPTOOLS}{METADATA}requires-python = ">=3.11,<3.13"\n',
    ".gitignore": "/build_output/\n",
    "setup.py": SETUP,
    "MANIFEST.in": "include native/answer.h\n",
    "demo/__init__.py": "from demo._c import answer\n",
    "native/c.c": extension("_c", "ANSWER", before='#include "answer.h"'),
    "native/answer.h": "#define ANSWER 42\n",
    "tests/test_it.py": "import demo\n\ndef test_it():\n    assert demo.answer() == 42\n",
}


def sdist_of(project):
    (path,) = project.output.glob("*.tar.gz")
    return path


def receipt_of(path):
    return json.loads(path.with_name(f"{path.name}.receipt.json").read_text())


def test_a_release_builds_from_its_sdist_and_fails_if_that_lacks_a_file(made_up):
    project = made_up(FILES)
    project.tfci("wheel", **RELEASE).expect(0, "demo-1.0.tar.gz")
    sdist = sdist_of(project)
    assert project.receipt()["sdist_sha256"] == hashlib.sha256(sdist.read_bytes()).hexdigest()
    assert receipt_of(sdist)["gates"] == {"audit": "passed", "size": "passed", "wheel": "passed"}

    project.write("MANIFEST.in", "")
    project.commit("Forget the header")
    project.tfci("wheel", **RELEASE).expect(1, "answer.h: No such file", "the sdist lacks a file")
    assert not list(project.output.glob("demo-*"))


@pytest.mark.slow
def test_the_sdist_alone_has_the_same_bytes_and_says_that_no_wheel_proved_it(made_up):
    first, second = made_up(FILES), made_up(FILES, name="elsewhere")
    first.tfci("wheel", **RELEASE).expect(0)
    second.tfci("sdist", TFCI="py312,linux_arm64,no_docker").expect(0, "No wheel was built")
    assert sdist_of(first).read_bytes() == sdist_of(second).read_bytes()
    assert receipt_of(sdist_of(second))["gates"]["wheel"] == "not run"
    with tarfile.open(sdist_of(second)) as archive:
        assert "demo-1.0/native/answer.h" in archive.getnames()


@pytest.mark.slow
def test_each_gate_of_the_sdist_can_fail(made_up):
    project = made_up(FILES)
    project.tfci("sdist", TFCI_WHL_SIZE_LIMIT="100c").expect(1, "over the limit")
    project.append("pyproject.toml", 'classifiers = ["Topic :: No such topic"]\n')
    project.tfci("sdist").expect(1, "No such topic")
    assert not list(project.output.glob("*.tar.gz"))


@pytest.mark.slow
def test_what_a_hook_writes_reaches_the_wheel_but_not_the_sdist(made_up):
    hook = "\n[tool.cibuildwheel]\nbefore-build = 'bash tools/hook.sh'\n"
    files = FILES | {
        "pyproject.toml": FILES["pyproject.toml"] + hook,
        "tools/hook.sh": "sed -i s/41/42/ native/answer.h; touch demo/made.py\n",
        "native/answer.h": "#define ANSWER 41\n",
    }
    project = made_up(files)
    project.tfci("wheel", **RELEASE).expect(0, "1 passed")
    assert "demo/made.py" in project.names()
    with tarfile.open(sdist_of(project)) as archive:
        assert not [name for name in archive.getnames() if name.endswith(("made.py", "hook.sh"))]


@pytest.mark.slow
def test_a_release_may_go_without_its_source(made_up):
    project = made_up(FILES | {"MANIFEST.in": ""})
    project.tfci("wheel", **RELEASE, TFCI_SDIST_ENABLE="0").expect(0)
    assert not list(project.output.glob("*.tar.gz"))
    assert project.receipt()["sdist_sha256"] == ""


@pytest.mark.slow
def test_a_release_that_names_no_python_covers_those_of_the_project(made_up):
    project = made_up(FILES)
    project.tfci("wheel", **RELEASE | {"TFCI": "linux_x86,no_docker,release"}).expect(0)
    assert [wheel.name.split("-")[2] for wheel in project.wheels()] == ["cp311", "cp312"]
    hashes = {receipt_of(wheel)["sdist_sha256"] for wheel in project.wheels()}
    assert hashes == {receipt_of(sdist_of(project))["sha256"]}


@pytest.mark.slow
def test_wheels_that_disagree_are_not_let_out(made_up):
    needs = 'install_requires=["pytest"] * (sys.version_info < (3, 12))'
    files = FILES | {
        "pyproject.toml": FILES["pyproject.toml"] + 'dynamic = ["dependencies"]\n',
        "setup.py": "import sys\n" + SETUP.replace("setup(packages", f"setup({needs}, packages"),
    }
    project = made_up(files)
    project.tfci("wheel", "--python", "3.11,3.12").expect(1, "release-metadata", "Requires-Dist")
    assert project.wheels() == []
