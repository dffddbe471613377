import pytest

from made_up import MadeUp


@pytest.fixture
def repo(tmp_path):
    files = {"pkg/a.py": "A = 1\n", "pkg/b.py": "B = 1\n", ".gitignore": ".env\n/data/\n"}
    return MadeUp(tmp_path / "a checkout", files)


@pytest.fixture
def with_submodule(repo, tmp_path):
    library = MadeUp(tmp_path / "library", {"lib.c": "one\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    repo.commit("Add a submodule")
    return repo
