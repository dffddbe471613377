import subprocess

import pytest
from hypothesis import settings

from harness import Project
from support import missing

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_tiny(tmp_path_factory):
    project = Project.from_fixture("tiny", tmp_path_factory.mktemp("tiny") / "a checkout")
    yield project
    project.close()


@pytest.fixture
def tiny(shared_tiny):
    """The tiny pybind11 workspace, on the host, with one Bazel server for all tests."""
    yield shared_tiny
    shared_tiny.restore()


@pytest.fixture
def fresh(tmp_path):
    """A copy of the tiny workspace of its own, for tests that do not start Bazel."""
    project = Project.from_fixture("tiny", tmp_path / "a checkout")
    yield project
    project.close()


@pytest.fixture(scope="session")
def docker():
    """Need a real Docker engine. `.ci/run` starts a private one."""
    try:
        subprocess.run(["docker", "info"], capture_output=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError) as error:
        missing(f"no Docker engine answers: {error}")
