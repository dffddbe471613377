"""This repository's locks, and the stored sample of their format."""

import re

import pytest

from support import REPO
from tfci.backends.bazel.version import locked_versions
from tfci.base import resources
from tfci.toolchain import lock


@pytest.mark.parametrize(
    "path", [resources.DEFAULT_LOCK, REPO / "third_party" / "toolchain.lock.json"]
)
def test_the_locks_have_no_urls_and_survive_a_round_trip(path, tmp_path):
    assert "://" not in path.read_text()
    saved = tmp_path / "as windows saves it.json"
    saved.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    lock.write(lock.read(saved), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == path.read_text()


def test_the_lock_has_a_bazel_of_each_line_and_the_one_in_bazelversion():
    locked = locked_versions(lock.load())
    assert locked == {"bazel": "7.7.1", "bazel8": "8.7.0", "bazel9": "9.0.0"}
    assert (REPO / ".bazelversion").read_text().strip() in locked.values()


def test_our_own_python_packages_are_pinned_by_hash():
    for name in ("requirements.txt", "requirements-dev.txt"):
        text = (REPO / "ci" / name).read_text()
        assert "://" not in text
        assert all(
            re.match(r"\S+==\S+.*--hash=sha256:", line)
            for line in text.replace("\\\n", "").splitlines()
        )


def test_a_version_1_lock_still_loads():
    group = lock.read(REPO / "ci" / "tests" / "stored" / "lock-1.json").group("py311-test")
    assert [p.stem for p in group.packages] == ["python-3.11.17-h1_0"]
    assert [(p.name, p.version) for p in group.pypi] == [("pytest", "9.2.0")]
