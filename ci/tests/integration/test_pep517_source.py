"""The copy that the pep517 backend builds in: when it is built again, and what git says there."""

import pytest

from harness import CONTAINER
from made_up import SETUPTOOLS, MadeUp, scripted

ASKS_GIT = scripted(
    "echo rewritten >> backend.py\n"
    "{ git describe --tags --dirty; git branch --show-current; cat sub/file || true; } > out/demo/git"
)


def test_a_build_is_reused_until_the_source_or_its_tags_change(made_up):
    project = made_up(ASKS_GIT)
    project.git("tag", "v1")
    assert project.tfci("wheel").expect(0).steps["build"] == "passed"
    assert project.member("demo/git") == b"v1\nmain\n"

    (project.root / "README.md").touch()
    project.write("build/lib/stale.py", "")
    assert project.tfci("wheel").expect(0).steps["build"] == "cached"

    project.git("tag", "--annotate", "--message=Two", "v2")
    project.tfci("wheel").expect(0)
    assert project.member("demo/git") == b"v2\nmain\n"

    project.append("README.md", "More.\n")
    project.tfci("wheel").expect(0)
    assert project.member("demo/git") == b"v2-dirty\nmain\n"


@pytest.mark.slow
@pytest.mark.container
def test_a_worktree_with_a_submodule_and_converted_line_ends_is_clean(made_up, docker, tmp_path):
    library = made_up({"file": "of the submodule\n"}, "library")
    project = made_up(ASKS_GIT)
    local = ["-c", "protocol.file.allow=always"]
    project.git(*local, "submodule", "--quiet", "add", str(library.root), "sub")
    project.commit("Add a submodule")
    project.git("tag", "v1")
    project.write(".git/info/attributes", "README.md text eol=crlf\n")
    project.git("worktree", "add", "--quiet", "--detach", str(tmp_path / "a worktree"))
    worktree = MadeUp(tmp_path / "a worktree", {}, listing=CONTAINER, git=False)
    worktree.git("checkout", "--", ".")
    worktree.write("README.md", "A demo.\r\n")
    worktree.git("add", "README.md")
    worktree.git(*local, "submodule", "--quiet", "update", "--init")
    try:
        worktree.tfci("wheel").expect(0)
    finally:
        worktree.close()
    assert worktree.member("demo/git") == b"v1\nof the submodule\n"


@pytest.mark.slow
def test_setuptools_scm_finds_the_tag_of_a_shallow_clone_from_a_subfolder(made_up, tmp_path):
    table = SETUPTOOLS.replace('"setuptools"', '"setuptools", "setuptools-scm"')
    table += '[project]\nname = "demo"\ndynamic = ["version"]\nreadme = "README.md"\n'
    table += '[tool.setuptools_scm]\nroot = ".."\n'
    files = {"pyproject.toml": table, "README.md": "A demo.\n", "demo/__init__.py": ""}
    origin = made_up({f"the python part/{name}": text for name, text in files.items()})
    origin.commit("Another")
    origin.git("tag", "v3.2.1")
    origin.git("clone", "--quiet", "--depth=1", origin.root.as_uri(), str(tmp_path / "clone"))
    project = made_up({}, "clone/the python part", git=False)
    project.tfci("wheel").expect(0, "demo-3.2.1-py3-none-any.whl")
