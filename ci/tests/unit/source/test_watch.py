"""A source is clean only if every input was the commit's, from start to end."""

import os

import pytest

from harness import clean_environ
from tfci.source.watch import Watch


def watch(project, root=None):
    return Watch(root or project.root, clean_environ(), ours=[project.output])


def test_ignored_files_and_our_own_do_not_make_it_dirty(repo):
    repo.write("pkg/.env", "A=1")
    repo.write("build_output/run.json", "{}")
    (repo.root / "bazel-out").symlink_to(repo.root.parent)
    found = watch(repo)
    found.used([repo.root / "pkg/a.py"])
    found.look_again()
    assert (found.source.commit, found.source.dirty) == (repo.git("rev-parse", "HEAD"), False)
    assert found.strays() == [repo.root / "pkg/.env"]


def hide_behind_a_filter(repo):
    repo.write(".git/info/attributes", "pkg/a.py filter=hide\n")
    repo.git("config", "filter.hide.clean", "sed s/2/1/")


def hide_behind_its_date(repo):
    repo.git("config", "core.trustctime", "false")
    os.utime(repo.root / "pkg/a.py", (1, 1))
    repo.git("status")


@pytest.mark.parametrize(
    "hide",
    [
        lambda repo: repo.git("update-index", "--assume-unchanged", "pkg/a.py"),
        lambda repo: repo.git("update-index", "--skip-worktree", "pkg/a.py"),
        hide_behind_a_filter,
        hide_behind_its_date,
    ],
)
def test_an_edit_that_git_status_does_not_show(repo, hide):
    hide(repo)
    os.utime(repo.write("pkg/a.py", "A = 2\n"), (1, 1))
    assert repo.git("status", "--porcelain") == ""
    assert watch(repo).source.reasons == ["pkg/a.py differs from the commit"]


def test_line_endings_count_unless_the_commit_asks_for_them(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.write("pkg/a.py", "A = 1\r\n")
    repo.git("add", "pkg/a.py")
    assert watch(repo).source.dirty
    repo.write(".gitattributes", "a.py eol=crlf\n")
    repo.commit("Ask for them")
    assert not watch(repo).source.dirty


def test_a_new_file_counts_whether_staged_or_not(repo):
    repo.write("pkg/new.py", "")
    repo.git("config", "status.showUntrackedFiles", "no")
    assert watch(repo).source.reasons == ["pkg/new.py is not in the commit"]
    repo.git("add", "pkg/new.py")
    assert watch(repo).source.reasons == ["pkg/new.py is not in the commit"]


def test_a_file_that_is_only_meant_to_be_added_counts(repo):
    repo.write("pkg/new.py", "")
    repo.git("add", "--intent-to-add", "pkg/new.py")
    assert watch(repo).source.reasons == ["pkg/new.py is not in the commit"]


@pytest.mark.parametrize("has_modes", [True, False])
def test_a_new_right_to_run_counts_where_the_file_system_has_modes(repo, has_modes):
    repo.git("config", "core.fileMode", str(has_modes))
    (repo.root / "pkg/a.py").chmod(0o755)
    assert watch(repo).source.dirty == has_modes


def test_a_new_file_that_is_staged_in_a_submodule(with_submodule):
    with_submodule.write("lib/new.c", "")
    with_submodule.git("-C", "lib", "add", "new.c")
    assert watch(with_submodule).source.dirty


def test_an_edit_in_a_submodule_that_git_is_told_to_ignore(with_submodule):
    repo = with_submodule
    assert not watch(repo).source.dirty
    repo.git("config", "submodule.lib.ignore", "all")
    repo.write("lib/lib.c", "two\n")
    assert watch(repo).source.reasons == ["lib/lib.c differs from the commit"]


def test_an_edit_during_the_run_counts_though_it_is_undone(repo):
    path = repo.root / "pkg/a.py"
    os.utime(path, (1, 1))
    found = watch(repo)
    repo.write("pkg/a.py", "A = 2\n")
    os.utime(repo.write("pkg/a.py", "A = 1\n"), (1, 1))
    found.look_again()
    assert found.source.reasons == ["pkg/a.py changed during the run"]


@pytest.mark.parametrize(
    ("target", "read", "dirty"),
    [
        ("a.py", "pkg/link", False),
        ("../pkg", "pkg/link/a.py", False),
        ("nowhere", "pkg/link", False),
        (".env", "pkg/link", True),
        ("../data", "pkg/link", True),
        ("../data", "pkg/link/model", True),
        ("../../outside", "pkg/link", True),
    ],
)
def test_a_link_is_the_commits_if_its_target_is(repo, target, read, dirty):
    for name in ("pkg/.env", "data/model", "../outside"):
        repo.write(name, "")
    (repo.root / "pkg/link").symlink_to(target)
    repo.commit("Link")
    found = watch(repo)
    assert not found.source.dirty
    found.used([repo.root / read])
    assert found.source.dirty == dirty


def test_a_project_that_merely_lies_in_a_checkout_has_no_commit(repo):
    root = repo.write("data/sdist/setup.py", "").parent
    source = watch(repo, root).source
    assert (source.commit, source.dirty) == ("", True)
