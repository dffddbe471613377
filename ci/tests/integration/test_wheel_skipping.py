"""Skipping is sound: each kind of input, changed in turn, makes the right steps run again."""

import shutil
import uuid
import zipfile
from dataclasses import replace

import pytest

from harness import CACHE, Project
from support import REPO
from tfci.base.files import hash_tree, sha256_file
from tfci.toolchain import lock

pytestmark = pytest.mark.bazel

CACHEABLE = {"repair", "audit", "size", "metadata", "compile", "install", "import"}
# The store outlives the tests, and must not know their wheels from an earlier day.
UNSEEN = f"{uuid.uuid4()}\n"
EVERYTHING = CACHEABLE | {"build", "tests"}


def work_done(project, **variables):
    """Return the steps that did their work anew. Bazel is always asked, so it says for its two."""
    result = project.tfci("wheel", **variables).expect(0)
    done = {name for name in CACHEABLE if result.steps[name] == "passed"}
    if result.step("build")["note"] != "up to date":
        done.add("build")
    if not all(test["cached"] for test in result.record["tests"]):
        done.add("tests")
    return done


@pytest.fixture
def warm(tiny):
    tiny.append("README.md", UNSEEN)
    tiny.tfci("wheel").expect(0)
    return tiny


def test_nothing_but_dates_or_unused_files(warm):
    (warm.root / "tiny" / "__init__.py").touch()
    warm.write("notes.txt", "Not an input.")
    assert work_done(warm) == set()


def test_source(warm):
    warm.append("tiny/__init__.py", "# One more line.\n")
    assert work_done(warm) == EVERYTHING
    assert "repair was reused" in (warm.output / "run.json").read_text()
    incremental = warm.wheels()[0].read_bytes()
    assert warm.tfci("wheel", "--force").expect(0).step("repair")["commands"]
    assert warm.wheels()[0].read_bytes() == incremental


def test_source_that_leaves_the_wheel_as_it_was(warm):
    warm.append("tiny/add.c", "/* One more line. */\n")
    assert work_done(warm) == {"build"}


def test_test(warm):
    warm.append("tests/add_test.py", "# One more line.\n")
    assert work_done(warm) == {"tests"}


def test_env_file(warm):
    warm.append("envs/ci_default", "TFCI_WHL_IMPORT_CODE='import tiny'\n")
    assert work_done(warm) == {"import"}
    warm.append("envs/ci_default", "TFCI_WHL_AUDIT_EXCLUDE=libother.so.1\n")
    assert work_done(warm) == {"repair", "audit"}


def test_bazelrc(warm):
    warm.append(".bazelrc", "build --conlyopt=-O2\n")
    assert work_done(warm) == EVERYTHING
    assert "repair was reused" not in (warm.output / "run.json").read_text()


def test_lock(warm):
    """Python's test packages change. The compiler does not, so the wheel stays as it was."""
    group = lock.load().groups["py311-test"]
    fewer = replace(group, pypi=[package for package in group.pypi if package.name != "numpy"])
    lock.write(
        lock.Lock(groups={"py311-test": fewer}), warm.root / "third_party" / "toolchain.lock.json"
    )
    assert work_done(warm) == {"compile", "install", "import", "tests"}


def test_tfci_itself(warm, tmp_path):
    for name in ("ci/tfci", "third_party/tfci", "docker", "envs"):
        shutil.copytree(REPO / name, tmp_path / name)
    for name in ("tfci.sh", "launch.py", "requirements.txt"):
        shutil.copy(REPO / "ci" / name, tmp_path / "ci")
    other = Project(warm.root, program=[tmp_path / "ci" / "tfci.sh"])
    assert work_done(other) == set()
    with (tmp_path / "ci" / "tfci" / "audit" / "rules.py").open("a") as stream:
        stream.write("# One more line.\n")
    assert work_done(other) == CACHEABLE


def test_a_damaged_product(warm):
    (wheel,) = warm.wheels()
    good = wheel.read_bytes()
    (CACHE.store / "files" / sha256_file(wheel)).write_bytes(good[:-1] + b"?")
    assert work_done(warm) == {"repair"}
    assert wheel.read_bytes() == good
    with next(warm.work.glob("wheel-3.11/venv/**/tiny/__init__.py")).open("a") as stream:
        stream.write("add = max\n")
    assert work_done(warm) == {"install"}
    shutil.rmtree(warm.work / "wheel-3.11" / "venv")
    assert work_done(warm) == {"install"}


def test_an_install_over_the_last_one_equals_a_clean_one(warm):
    def install(*arguments):
        commands = warm.tfci("wheel", *arguments).expect(0).step("install")["commands"]
        folder = warm.work / "wheel-3.11"
        return not commands, hash_tree(folder), folder / "venv"

    warm.append("tiny/__init__.py", "# One more line.\n")
    reused, content, venv = install()
    assert reused
    assert install("--force")[:2] == (False, content)

    (venv / "left by a test").touch()
    warm.append("tiny/__init__.py", "# And another.\n")
    assert not install()[0]
    assert not (venv / "left by a test").exists()


def test_a_given_wheel_is_never_installed_over_the_last_one(warm, tmp_path):
    """Its directory and RECORD may be those of the last one, while its data is damaged."""
    (sound,) = warm.wheels()
    damaged = tmp_path / sound.name
    content = bytearray(sound.read_bytes())
    with zipfile.ZipFile(sound) as archive:
        entry = max(archive.infolist(), key=lambda entry: entry.compress_size)
    content[entry.header_offset + entry.compress_size // 2] ^= 1
    damaged.write_bytes(content)
    result = warm.tfci("wheel", "--from", damaged, TFCI_WHL_AUDIT_ENABLE="0").expect(1)
    assert result.steps["install"] == "failed"
