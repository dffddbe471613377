"""What gets into the copy that a build runs in."""

import os
import subprocess
import tarfile

import pytest

from tfci.backends.pep517.listing import list_source
from tfci.backends.pep517.source import write_archive
from tfci.base.errors import UsageError

ENVIRON = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
LEFT_OVER = [
    "build/lib.linux-x86_64-cpython-311/pkg/deleted.py",
    "build/lib/pkg/deleted.py",
    "any name/pyvenv.cfg",
    "any name/lib/site.py",
    "cmake-out/CMakeCache.txt",
    "cmake-out/generated.h",
    "pkg/__pycache__/a.pyc",
    "pkg/_core.cpython-311-x86_64-linux-gnu.so",
    "pkg.egg-info/SOURCES.txt",
    "dist/pkg-0.9.tar.gz",
    "build_output/run.json",
]


def write(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)


def commit(root):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    for words in (["init"], ["add", "--all"], ["commit", "--message=Start"]):
        subprocess.run(
            ["git", *who, *words], cwd=root, env=ENVIRON, check=True, capture_output=True
        )


def listing(root):
    return list_source(root, ENVIRON, without=[root / "build_output"])


def copied(root):
    found = listing(root)
    return {str(path.relative_to(found.top)) for path in found.files if not path.is_dir()}


@pytest.mark.parametrize("is_checkout", [True, False])
def test_what_earlier_builds_left_stays_out(tmp_path, is_checkout):
    write(tmp_path, "setup.py", "pkg/a.py")
    if is_checkout:
        commit(tmp_path)
    write(tmp_path, *LEFT_OVER, "pkg/new.py", "build/helper.py")
    assert copied(tmp_path) == {"setup.py", "pkg/a.py", "pkg/new.py", "build/helper.py"}


def test_git_decides_on_ignored_tracked_and_deleted_files(tmp_path):
    write(tmp_path, "setup.py", "build/lib/tracked.py", "deleted.py", "ignored.c")
    (tmp_path / ".gitignore").write_text("*.c\n")
    commit(tmp_path)
    (tmp_path / "deleted.py").unlink()
    assert copied(tmp_path) == {".gitignore", "setup.py", "build/lib/tracked.py"}


def test_the_output_folder_stays_out_though_git_tracks_a_file_in_it(tmp_path):
    write(tmp_path, "setup.py", "build_output/.gitkeep")
    commit(tmp_path)
    write(tmp_path, "build_output/run.json")
    assert copied(tmp_path) == {"setup.py", "build_output/.gitkeep"}


def test_an_sdist_is_whole_though_it_lies_in_a_checkout_that_ignores_it(tmp_path):
    (tmp_path / ".gitignore").write_text("*.c\n")
    commit(tmp_path)
    files = {"setup.py", "PKG-INFO", "generated.c", "pkg.egg-info/SOURCES.txt"}
    write(tmp_path / "pkg-1.0", *files)
    assert copied(tmp_path / "pkg-1.0") == files
    assert listing(tmp_path / "pkg-1.0").repositories == []


def test_a_project_in_a_subfolder_gets_the_tracked_rest_of_its_checkout(tmp_path):
    write(tmp_path, "python/setup.py", "src/core.c")
    commit(tmp_path)
    write(tmp_path, "python/new.py", "private notes")
    assert copied(tmp_path / "python") == {"python/setup.py", "python/new.py", "src/core.c"}


def test_a_checkout_that_git_cannot_read_is_not_taken_for_a_plain_folder(tmp_path):
    write(tmp_path, "setup.py")
    (tmp_path / ".git").write_text("gitdir: /nowhere\n")
    with pytest.raises(UsageError, match="git cannot read the checkout"):
        listing(tmp_path)


def test_the_archive_depends_on_content_and_the_right_to_execute_alone(tmp_path):
    root, archive = tmp_path / "root", tmp_path / "source.tar"

    def packed():
        write_archive(listing(root), archive)
        return archive.read_bytes()

    write(root, "a.py")
    first = packed()
    os.utime(root / "a.py", (5, 5))
    (root / "a.py").chmod(0o600)
    assert packed() == first
    (root / "a.py").chmod(0o700)
    executable = packed()
    (root / "a.py").write_text("A.PY")
    assert len({first, executable, packed()}) == 3


def test_no_link_leads_back_into_the_checkout_and_cython_sources_are_newest(tmp_path):
    root = tmp_path / "root"
    write(root, "src/a.pyx", "src/a.c")
    (root / "link").symlink_to(root / "src")
    write_archive(listing(root), tmp_path / "source.tar")
    with tarfile.open(tmp_path / "source.tar") as archive:
        assert archive.getmember("link").linkname == "src"
        assert archive.getmember("src/a.pyx").mtime > archive.getmember("src/a.c").mtime
