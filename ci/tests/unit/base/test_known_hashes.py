import os
import time

import pytest

from tfci.base import known_hashes
from tfci.base.files import hash_tree
from tfci.base.known_hashes import hash_large_tree


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree" / "file").write_text("one")
    return tmp_path / "tree"


def test_a_file_that_nobody_touched_is_not_read_again(folder, tmp_path, monkeypatch):
    time.sleep(0.05)  # For the file system's clock to move on.
    first = hash_large_tree(folder, tmp_path / "notes")
    monkeypatch.setattr(known_hashes, "sha256_file", pytest.fail)
    assert hash_large_tree(folder, tmp_path / "notes") == first == hash_tree(folder)


def test_an_edit_shows_although_it_comes_at_once_and_keeps_the_size_and_the_date(folder, tmp_path):
    for number in range(200):
        (folder / "file").write_text(f"{number:03}")
        os.utime(folder / "file", (0, 0))
        assert hash_large_tree(folder, tmp_path / "notes") == hash_tree(folder)


@pytest.mark.parametrize("damage", [b"", b"\xff", b"7", b"[1]"])
def test_damaged_notes_are_passed_over(folder, tmp_path, damage):
    (tmp_path / "notes").write_bytes(damage)
    assert hash_large_tree(folder, tmp_path / "notes") == hash_tree(folder)
