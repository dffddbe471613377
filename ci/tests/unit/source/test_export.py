"""The export that a release is built from holds the commit, whole, and nothing else."""

import hashlib
import subprocess

import pytest

from harness import Project, clean_environ
from tfci.base.errors import UsageError
from tfci.source.commit import checked_out
from tfci.source.export import export


@pytest.fixture
def exported(tmp_path):
    def make(root):
        top = tmp_path / "cache" / "the export"
        export(checked_out(root, clean_environ()), top, keeping=top)
        return Project(top)

    return make


def files(project):
    paths = (path for path in project.root.rglob("*") if ".git" not in path.parts)
    return {str(p.relative_to(project.root)): p.read_bytes() for p in paths if p.is_file()}


def test_nothing_but_the_commit_gets_in(repo, exported):
    committed = files(repo)
    repo.git("tag", "--annotate", "--message=One", "v1")
    repo.git("config", "core.autocrlf", "true")
    repo.git("update-index", "--assume-unchanged", "pkg/a.py")
    repo.git("update-index", "--skip-worktree", "pkg/b.py")
    (repo.root / "pkg/b.py").unlink()
    for name in ("pkg/a.py", "pkg/.env", "pkg/new.py"):
        repo.write(name, "foreign")
    first = exported(repo.root)
    assert files(first) == committed
    assert first.git("describe", "--dirty") == "v1"

    inode = first.root.stat().st_ino
    first.write("pkg/a.py", "left by an earlier release")
    first.write("pkg/left.py", "")
    assert files(exported(repo.root)) == committed
    assert first.root.stat().st_ino == inode


def test_a_shallow_clone_and_a_worktree(repo, exported, tmp_path):
    repo.commit("Second")
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    repo.git("worktree", "add", "-q", "--detach", tmp_path / "tree")
    for name, commits in (("shallow", "1"), ("tree", "2")):
        made = exported(tmp_path / name)
        assert (files(made), made.git("rev-list", "--count", "HEAD")) == (files(repo), commits)


def test_a_submodule_is_there_at_the_commit_that_is_named(with_submodule, exported):
    repo = with_submodule
    repo.write("lib/lib.c", "two\n")
    Project(repo.root / "lib").commit("Later")
    made = exported(repo.root)
    assert (files(made)["lib/lib.c"], made.git("status", "--porcelain")) == (b"one\n", "")

    repo.git("submodule", "deinit", "-q", "--force", "lib")
    with pytest.raises(UsageError, match=r"submodule .*lib is not at hand"):
        exported(repo.root)
    repo.write(".gitattributes", "lib export-ignore\n")
    repo.commit("No build needs it")
    assert "lib/lib.c" not in files(exported(repo.root))


def test_an_lfs_file_has_the_content_that_its_pointer_names(repo, exported):
    digest = hashlib.sha256(b"weights").hexdigest()
    repo.write(
        "model", f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 7\n"
    )
    repo.write(".gitattributes", "model filter=lfs -text\n")
    repo.commit("A pointer")
    for content in ((repo.root / "model").read_bytes(), b"others"):
        repo.write("model", content)
        with pytest.raises(UsageError, match=r"LFS file .*model is not at hand"):
            exported(repo.root)
    repo.write(f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}", b"weights")
    made = exported(repo.root)
    assert (files(made)["model"], made.git("status", "--porcelain")) == (b"weights", "")


def test_a_file_that_is_committed_in_another_form(repo, exported):
    for direction in ("clean", "smudge"):
        repo.git("config", f"filter.cipher.{direction}", "tr a-z n-za-m")
    repo.write(".gitattributes", "note filter=cipher\n")
    repo.write("note", "plain")
    repo.commit("Enciphered")
    assert subprocess.check_output(["git", "show", "HEAD:note"], cwd=repo.root) == b"cynva"
    assert files(exported(repo.root))["note"] == b"plain"


@pytest.mark.parametrize(
    "target", ["../../outside", "{outside}", "{root}/pkg/.env", "up/../outside"]
)
def test_a_link_out_of_the_commit_is_refused(repo, exported, target):
    outside = repo.write("../outside", "foreign")
    repo.write("pkg/.env", "foreign")
    (repo.root / "pkg/up").symlink_to("..")
    (repo.root / "pkg/dangling").symlink_to("/no/such/file")
    (repo.root / "pkg/link").symlink_to(target.format(outside=outside, root=repo.root))
    repo.commit("Links")
    with pytest.raises(UsageError, match=r"symlink .*pkg/link leads to"):
        exported(repo.root)
    repo.write(".gitattributes", "pkg/link export-ignore\n")
    repo.commit("No build needs it")
    assert b"foreign" not in files(exported(repo.root)).values()
