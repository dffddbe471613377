import contextlib

import pytest

from harness import Project


@pytest.fixture
def project(tmp_path):
    with contextlib.closing(Project(tmp_path / "My Project")) as made:
        yield made
