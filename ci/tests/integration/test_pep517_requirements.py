"""Build requirements: resolved once, named in the receipt, and pinned by `tfci lock`."""

import contextlib
import hashlib
import os
import shutil
import tarfile

import pytest

from harness import CONTAINER
from made_up import MadeUp, scripted
from wheel_factory import make_wheel


class Index:
    """A folder of packages. Their names are new, so that no earlier run has resolved them."""

    def __init__(self, tmp_path):
        self.folder = tmp_path / "index"
        unique = os.urandom(4).hex()
        self.static, self.asked = f"static{unique}", f"asked{unique}"
        self.variables = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": self.folder}

    def add(self, name, version, text=""):
        files = {f"{name}/__init__.py": text}
        wheel = make_wheel(self.folder, files, name=name, version=version, tag="py3-none-any")
        sha256 = hashlib.sha256(wheel.read_bytes()).hexdigest()
        return {"name": name, "version": version, "sha256": sha256}

    def files(self):
        files = scripted(f"python -c 'import {self.static}, {self.asked}'") | {"asks": self.asked}
        files["pyproject.toml"] = files["pyproject.toml"].replace("[]", f'["{self.static}"]')
        return files


@pytest.fixture
def index(tmp_path):
    return Index(tmp_path)


def test_requirements_are_resolved_once_and_recorded(made_up, index):
    expected = [index.add(index.asked, "2.0"), index.add(index.static, "1.0")]
    project = made_up(index.files())
    project.tfci("wheel", **index.variables).expect(0)
    assert project.receipt()["build_requirements"] == expected

    shutil.rmtree(index.folder)
    project.append("README.md", "More.\n")
    assert project.tfci("wheel", **index.variables).expect(0).steps["build"] == "passed"
    assert project.receipt()["build_requirements"] == expected


@pytest.mark.slow
def test_the_lock_pins_them_by_version_and_hash(made_up, index):
    pinned = [index.add(index.asked, "2.0"), index.add(index.static, "1.0")]
    project = made_up(index.files())
    project.tfci("lock", "--build-requires", **index.variables).expect(0, f"+ {index.asked}")
    newer = index.add(index.static, "1.1")
    project.tfci("lock", "--build-requires", **index.variables).expect(0, "Nothing to change")
    project.tfci("wheel", **index.variables).expect(0)
    assert project.receipt()["build_requirements"] == pinned

    project.tfci("lock", "--build-requires", "--update", **index.variables).expect(0, "1.0 -> 1.1")
    index.add(index.static, "1.1", "swapped = True")
    project.tfci("wheel", **index.variables).expect(1, f"the lock pins {newer['sha256']}")


@pytest.mark.slow
def test_a_requirement_that_the_pins_lack_is_not_taken_silently(made_up, index):
    index.add(index.asked, "2.0"), index.add(index.static, "1.0")
    project = made_up(index.files() | {"asks": ""})
    project.tfci("lock", "--build-requires", **index.variables).expect(0)
    project.write("asks", index.asked)
    project.tfci("wheel", **index.variables).expect(1, index.asked, "tfci lock --build-requires")


@pytest.mark.slow
def test_another_project_resolves_for_itself(made_up, index, tmp_path):
    index.add(index.asked, "2.0"), index.add(index.static, "1.0")
    made_up(index.files()).tfci("wheel", **index.variables).expect(0)
    shutil.rmtree(index.folder)
    expected = [index.add(index.asked, "2.0"), index.add(index.static, "3.0")]
    with contextlib.closing(MadeUp(tmp_path / "another", index.files())) as another:
        another.tfci("wheel", **index.variables).expect(0)
        assert another.receipt()["build_requirements"] == expected


@pytest.mark.container
def test_a_requirement_with_only_a_source_archive_is_built_away_from_the_host(
    docker, made_up, index, tmp_path
):
    index.add(index.asked, "2.0")
    source = tmp_path / f"{index.static}-1.0"
    for name, text in scripted('test -z "$MY_TOKEN"; grep -x ID=tfci /etc/os-release').items():
        source.mkdir(exist_ok=True)
        (source / name).write_text(text.replace("demo", index.static))
    with tarfile.open(index.folder / f"{source.name}.tar.gz", "w:gz") as archive:
        archive.add(source, source.name)
    project = made_up(index.files())
    project.tfci("wheel", TFCI=CONTAINER, MY_TOKEN="planted", **index.variables).expect(0)
    assert index.static in [each["name"] for each in project.receipt()["build_requirements"]]
