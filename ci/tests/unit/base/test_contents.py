"""The list of what an installed folder holds."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfci.base import contents
from tfci.base.cache import Cache, is_complete
from tfci.base.files import remove_tree, write_text

FILES = ["top", "bin/a", "bin/it's é\n", "lib/deep/er/b", "lib/deep/c", "lib/\udcff"]
PATHS = [*FILES, "bin", "lib/deep", "empty", "link"]


def install(root):
    for name in [*FILES, "lib/__pycache__/c.pyc"]:
        write_text(root / name, "text")
    (root / "empty").mkdir()
    (root / "link").symlink_to("lib")
    contents.record(root)
    return root


@settings(max_examples=25)
@given(st.sets(st.sampled_from(PATHS)))
def test_whatever_is_deleted_is_told_and_nothing_else(deleted):
    with tempfile.TemporaryDirectory() as folder:
        root = install(Path(folder))
        for name in deleted:
            remove_tree(root / name)
        for _ in range(2):
            lost = contents.lost(root)
            assert set(lost) >= deleted
            assert not any(os.path.lexists(root / path) for path in lost)


def test_new_files_and_lost_bytecode_are_no_damage(tmp_path):
    install(tmp_path)
    write_text(tmp_path / "bin" / "new", "")
    remove_tree(tmp_path / "lib" / "__pycache__")
    assert contents.lost(tmp_path) == []
    (tmp_path / "bin" / "new").unlink()
    assert contents.lost(tmp_path) == []


def test_a_copy_that_kept_its_dates_but_not_all_files_is_damaged(tmp_path):
    ignore = shutil.ignore_patterns("c")
    shutil.copytree(install(tmp_path / "a"), tmp_path / "b", symlinks=True, ignore=ignore)
    assert contents.lost(tmp_path / "b") == ["lib/deep/c"]


def test_unchanged_folders_are_not_read_even_in_a_copy(tmp_path, monkeypatch):
    copy = shutil.copytree(install(tmp_path / "a"), tmp_path / "b", symlinks=True)
    assert contents.lost(copy) == []
    read, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: read.append(Path(path)) or listdir(path))
    assert contents.lost(copy) == []
    assert read == [copy]


@pytest.mark.parametrize("marker", ["", '{"folders": {"bin', "[]"])
def test_an_entry_with_a_damaged_list_is_made_again(tmp_path, marker):
    entry = install(tmp_path / "entry")
    (entry / contents.MARKER).write_text(marker)
    assert not is_complete(entry)
    with Cache(tmp_path).making(entry) as lock:
        assert lock is not None
        assert not list(entry.iterdir())
    assert is_complete(entry)
