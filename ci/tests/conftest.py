import os
import shutil
import subprocess

import pytest
from hypothesis import settings

from harness import CACHE, Project, locked_prefix
from made_up import MadeUp
from support import WORKSPACES, missing
from tfci.base.files import remove_tree

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ["TFCI_CACHE_DIR"] = str(CACHE.root)


def pytest_sessionstart():
    """Forget the results of earlier runs, so that a step that a test expects to run is not cached.

    The toolchains and downloads stay.
    """
    remove_tree(CACHE.store)
    remove_tree(CACHE.ccache)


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


@pytest.fixture
def made_up(tmp_path):
    """Makes projects from their files, in folders with a blank in the name."""
    projects = []

    def make(files, name="a project", **options):
        projects.append(MadeUp(tmp_path / name, files, **options))
        return projects[-1]

    yield make
    for project in projects:
        project.close()


@pytest.fixture(scope="module")
def official(tmp_path_factory):
    """A checkout with the ci/official layout."""
    project = Project(tmp_path_factory.mktemp("official") / "a checkout")
    shutil.copytree(WORKSPACES / "official", project.root, dirs_exist_ok=True)
    project.git("init", "--quiet")
    project.commit("Start")
    return project


@pytest.fixture(scope="session")
def docker():
    """Need a real Docker engine. `.ci/run` starts a private one."""
    try:
        subprocess.run(["docker", "info"], capture_output=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError) as error:
        missing(f"no Docker engine answers: {error}")


@pytest.fixture(scope="session")
def oracle(tmp_path_factory):
    """A Python that has the original TensorFlow."""
    oracle = tmp_path_factory.mktemp("oracle") / "bin" / "python"
    subprocess.run(
        [locked_prefix("py311") / "bin" / "python3", "-m", "venv", oracle.parents[1]], check=True
    )
    packages = ["tensorflow-cpu==2.22.0", "keras==3.16.0", "scikit-learn"]
    subprocess.run(
        [oracle, "-m", "pip", "install", "--quiet", "--no-compile", *packages], check=True
    )
    # These have models in them, and only those are used.
    models = ["--no-deps", "basic-pitch==0.4.0", "guesslang==2.2.1"]
    subprocess.run([oracle, "-m", "pip", "install", "--quiet", "--no-compile", *models], check=True)
    return oracle


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """End with what was left out, and with a plain count."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or config.option.collectonly or not reporter.stats:
        return
    left = [
        item for item in reporter.stats.get("deselected", []) if item.get_closest_marker("slow")
    ]
    if left:
        files = ", ".join(sorted({item.path.stem.removeprefix("test_") for item in left}))
        reporter.write_line(
            f"Left to ci/full.sh: the benchmarks, and {len(left)} slow tests ({files})."
        )
    passed, failed, errors, skipped = (
        len(reporter.stats.get(key, [])) for key in ("passed", "failed", "error", "skipped")
    )
    reporter.write_line(
        f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else "")
    )
