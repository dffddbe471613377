"""A release is its commit, and any other run says "clean" only if it was. On both backends."""

import json
import shlex
import zipfile

import pytest

from harness import CONTAINER, HOST
from made_up import scripted
from output_folders import final

# `verify` and the sdist have tests of their own. Without an sdist, the build sees the export itself.
RELEASE = {"TFCI": f"{HOST},release", "TFCI_WHL_VERIFY_ENABLE": "0", "TFCI_SDIST_ENABLE": "0"}
COPYING = {
    **scripted("cp -rL package/. out/demo/; git describe --tags --dirty --always > out/demo/git"),
    "package/value.txt": "committed",
    ".gitignore": ".env\n",
}


def source_of(project):
    (wheel,) = project.wheels()
    return json.loads(wheel.with_name(f"{wheel.name}.receipt.json").read_text())["source"]


def member(project, name):
    with zipfile.ZipFile(*project.wheels()) as archive:
        return archive.read(name) if name in archive.namelist() else None


def upload(project):
    return project.tfci("upload", "--dry-run", **final(project.root.parent / "final"))


def test_a_release_holds_only_the_commit_and_uploads(made_up, docker):
    project = made_up(COPYING)
    project.git("tag", "v1")
    project.git("update-index", "--assume-unchanged", "package/value.txt")
    for name in ("value.txt", ".env", "new.txt"):
        project.write(f"package/{name}", "foreign")
    in_container = RELEASE | {"TFCI": f"{CONTAINER},release"}
    project.tfci("wheel", **in_container).expect(0, "not in the release: package/new.txt")
    found = [member(project, f"demo/{name}") for name in ("value.txt", ".env", "new.txt", "git")]
    assert found == [b"committed", None, None, b"v1\n"]
    upload(project).expect(0, "verify: off")
    again = project.tfci("wheel", **in_container).expect(0)
    assert [again.step(name)["status"] for name in ("build", "audit")] == ["cached", "passed"]

    project.commit("The next one")
    upload(project).expect(1, "[other-commit]")
    project.git("reset", "--quiet", "v1")
    project.tfci("wheel", TFCI_WHL_SIZE_LIMIT="9MX").expect(2)
    upload(project).expect(1, "[failed-run]", "9MX")


def test_a_release_needs_a_commit_that_holds_the_edits(made_up):
    project = made_up(COPYING)
    project.write("package/value.txt", "edited")
    project.tfci("wheel", **RELEASE).expect(2, "uncommitted changes to package/value.txt")
    project.commit("Edit")
    hook = {"TFCI_BUILD_BEFORE": "echo edited again > package/value.txt"}
    project.tfci("wheel", **RELEASE, **hook).expect(2, "TFCI_BUILD_BEFORE", "is not in the commit")
    project.tfci("wheel", **hook).expect(0)
    upload(project).expect(1, "[dirty-tree]", "TFCI_BUILD_BEFORE")
    made_up(COPYING, "plain", git=False).tfci("wheel", **RELEASE).expect(2, "has none")


@pytest.mark.parametrize("sdist", ["0", "1"])
def test_a_release_refuses_the_version_that_a_shallow_clone_leads_to(made_up, sdist):
    files = scripted()
    files["backend.py"] = files["backend.py"].replace("-1.0", "-0.1.dev1")
    project = made_up(files)
    project.write(".git/shallow", project.git("rev-parse", "HEAD") + "\n")
    result = project.tfci("wheel", **RELEASE | {"TFCI_SDIST_ENABLE": sdist})
    result.expect(1, "[guessed-version]", "--unshallow")


def test_another_run_is_dirty_for_a_link_or_for_an_edit_while_it_runs(made_up, tmp_path):
    project = made_up(COPYING)
    (project.root / "package/link").symlink_to(project.write("../outside", "first"))
    project.commit("Link")
    project.tfci("wheel").expect(0)
    upload(project).expect(1, "[dirty-tree]", "package/link is an input")
    project.write("../outside", "second")
    project.tfci("wheel").expect(0)
    assert member(project, "demo/link") == b"second"

    (project.root / "package/link").unlink()
    project.write("build.sh", f"touch {shlex.quote(str(project.root / 'README.md'))}")
    project.commit("Edit")
    project.tfci("wheel").expect(0)
    assert source_of(project)["reasons"] == ["README.md changed during the run"]


def test_an_exported_command_that_runs_only_some_tests_stops_the_upload(made_up):
    tests = "import demo\ndef test_fine(): ...\ndef test_bug(): assert False\n"
    project = made_up({**scripted(), "tests/test_it.py": tests})
    some = "pytest {project}/tests -k fine"
    project.tfci("wheel", TFCI_WHL_TEST_COMMAND=some).expect(0, "`upload` will refuse")
    upload(project).expect(1, "[narrowed]", "tests/test_it.py::test_bug")
    project.append("pyproject.toml", f"[tool.cibuildwheel]\ntest-command = '{some}'\n")
    project.commit("Choose them")
    project.tfci("wheel").expect(0)
    upload(project).expect(0)
    project.tfci("wheel", TFCI_WHL_TEST_ENVIRONMENT="QUICK=1").expect(0)
    upload(project).expect(1, "[narrowed]", "TFCI_WHL_TEST_ENVIRONMENT")


@pytest.mark.bazel
def test_an_ignored_file_counts_if_bazel_reads_it_and_a_filter_stops_the_upload(tiny):
    tiny.write(".git/info/exclude", "*.bin\n")
    try:
        tiny.write("unused.bin", "")
        tiny.tfci("wheel", "--", "--test_filter=add").expect(0, "`upload` will refuse")
        assert not source_of(tiny)["dirty"]
        upload(tiny).expect(1, "[narrowed]", "--test_filter=add")
        tiny.write("tiny/local.bin", "")
        tiny.tfci("wheel").expect(0)
        assert source_of(tiny)["reasons"] == [
            "tiny/local.bin is an input, and is not in the commit"
        ]
    finally:
        tiny.write(".git/info/exclude", "")


@pytest.mark.slow
@pytest.mark.bazel
def test_a_local_repository_elsewhere_counts_while_the_wheel_uses_it(fresh):
    fresh.write("../sibling/REPO.bazel", "")
    fresh.write("../sibling/BUILD", 'exports_files(["value.txt"])')
    fresh.write("../sibling/value.txt", "in no commit")
    rule = 'use_repo_rule("@bazel_tools//tools/build_defs/repo:local.bzl", "local_repository")'
    fresh.append("MODULE.bazel", f'{rule}(name = "sibling", path = "../sibling")\n')
    fresh.commit("Name it")
    plain = (fresh.root / "BUILD").read_text()
    files = 'name = "wheel", files = {"@sibling//:value.txt": "tiny/value.txt"},'
    fresh.write("BUILD", plain.replace('name = "wheel",', files))
    fresh.commit("Use it")
    fresh.tfci("wheel").expect(0)
    upload(fresh).expect(1, "[dirty-tree]", "../sibling/value.txt is an input")
    fresh.write("BUILD", plain)
    fresh.commit("Do without it")
    fresh.tfci("wheel").expect(0)
    assert not source_of(fresh)["dirty"]


@pytest.mark.bazel
def test_what_bazel_built_from_an_edit_that_was_undone_is_built_again(tiny, tmp_path):
    value, once = tiny.write("value.txt", "committed"), tmp_path / "once"
    once.touch()
    # The action stands for an editor that saves just after Bazel has hashed the file.
    edit = f"! rm {once} || echo edited > {shlex.quote(str(value))}"
    rule = f'name = "copy", srcs = ["value.txt"], outs = ["copy.txt"], cmd = "{edit}; cp $< $@"'
    tiny.append("BUILD", f"genrule({rule}, local = True)\n")
    tiny.tfci("any", "--mode=build", "//:copy").expect(0)
    assert (tiny.root / "bazel-bin/copy.txt").read_text() == "edited\n"
    value.write_text("committed")
    tiny.tfci("any", "--mode=build", "//:copy").expect(0, "An input changed during an earlier run")
    assert (tiny.root / "bazel-bin/copy.txt").read_text() == "committed"


@pytest.mark.slow
@pytest.mark.bazel
def test_a_bazel_release_holds_only_the_commit_and_compiles_once(fresh, docker):
    fresh.append(".gitignore", "*.bin\n.bazelrc.user\n")
    fresh.append(".bazelrc", "try-import %workspace%/.bazelrc.user\n")
    fresh.commit("Ignore them")
    fresh.write("tiny/local.bin", "")
    fresh.write(".bazelrc.user", "test --test_filter=nothing\n")
    release = RELEASE | {"TFCI": f"{CONTAINER},disk_cache,release"}
    fresh.tfci("wheel", **release).expect(0)
    assert member(fresh, "tiny/local.bin") is None
    assert list(fresh.output.glob("cache/ac/*"))
    assert fresh.tfci("wheel", **release).expect(0).step("build")["note"] == "up to date"
    upload(fresh).expect(0)

    writing = {"TFCI_WHL_TEST_COMMAND": "python -c 'import tiny'; echo >> {project}/README.md"}
    fresh.tfci("wheel", **release, **writing).expect(1, "README.md changed during the run")
    assert not fresh.wheels()
