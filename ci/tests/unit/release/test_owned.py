"""tfci moves, replaces or deletes only the artifacts and release files that it made."""

import pytest

from output_folders import build, contents
from tfci.base.errors import UsageError
from tfci.release import owned, receipts
from tfci.release.files import PROVENANCE, SBOM, SUMS


def move_all(folder):
    owned.move_aside(owned.replaced(folder, "*.whl", lambda _: True))
    owned.drop_lone_receipts(folder)


def test_only_a_file_that_its_receipt_vouches_for_is_moved(tmp_path):
    ours, edited, gone = (build(tmp_path, python) for python in ("cp310", "cp311", "cp312"))
    edited.write_bytes(b"signed by the user")
    gone.unlink()
    for name in ("other-1.0-py3-none-any.whl", "notes.whl.receipt.json"):
        (tmp_path / name).write_text("mine")
    before = set(contents(tmp_path))
    move_all(tmp_path)
    moved = {ours.name, receipts.path_for(ours).name}
    assert set(contents(tmp_path / "previous")) == moved
    left = {path.name for path in tmp_path.iterdir() if path.is_file()}
    assert left == before - moved - {receipts.path_for(gone).name}
    with pytest.raises(UsageError, match=f"{edited.name} is in the way"):
        owned.check_free(edited)


def test_a_users_file_in_previous_is_not_overwritten(tmp_path):
    wheel = build(tmp_path)
    move_all(tmp_path)
    build(tmp_path)
    move_all(tmp_path)
    build(tmp_path)
    (tmp_path / "previous" / wheel.name).write_text("mine")
    with pytest.raises(UsageError, match=r"previous/.*is in the way"):
        move_all(tmp_path)
    assert wheel.exists()


@pytest.mark.parametrize("name", [SUMS, SBOM, PROVENANCE])
@pytest.mark.parametrize("mode", ["w", "a"])
def test_a_release_file_with_the_users_own_lines_is_a_clash(tmp_path, name, mode):
    build(tmp_path).unlink()
    owned.check_release_files(tmp_path)
    with (tmp_path / name).open(mode) as stream:
        stream.write(f"{'0' * 64}  other-1.0.tar.gz\n")
    with pytest.raises(UsageError, match=f"{name} is in the way"):
        owned.check_release_files(tmp_path)
