"""The main job as a user who is not root, from an empty cache."""

import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from harness import CONTAINER, Project, clean_environ
from support import REPO, missing
from tfci.base.files import remove_tree, sha256_file
from tfci.cli.context import Context

pytestmark = [pytest.mark.slow, pytest.mark.bazel, pytest.mark.container]

USER = 1234


@pytest.fixture(scope="module")
def home():
    if os.getuid() != 0:
        missing("only root can become another user")
    home = Path(tempfile.mkdtemp(prefix="tfci-user-"))
    for name in ("ci", "docker", "envs", "third_party"):
        shutil.copytree(REPO / name, home / "tfci" / name)
    # Root's own Python may lie where nobody else can read.
    toolchain = Context(clean_environ(TFCI_CACHE_DIR=home / "python"), REPO).toolchain()
    toolchain.ensure("py310")
    (home / "python3").symlink_to(toolchain.prefix("py310") / "bin" / "python3")
    yield home
    remove_tree(home)


@pytest.mark.parametrize("engine", ["docker", "locked-podman"])
def test_files_belong_to_the_user_and_the_wheel_is_the_same(home, engine, tiny, request):
    groups = "--clear-groups"
    if engine == "docker":
        request.getfixturevalue("docker")
        socket = os.stat(
            os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
        )
        assert socket.st_mode & stat.S_IWGRP
        groups = f"--groups={socket.st_gid}"
    program = [
        "setpriv",
        f"--reuid={USER}",
        f"--regid={USER}",
        groups,
        home / "tfci" / "ci" / "tfci.sh",
    ]
    project = Project.from_fixture(
        "tiny", home / f"with {engine}", listing=CONTAINER, program=program
    )
    for path in (home, project.root, *project.root.rglob("*")):
        os.lchown(path, USER, USER)
    user = {
        "HOME": home,
        "PYTHON": home / "python3",
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "TFCI_CACHE_DIR": None,
    }
    user |= {"XDG_CACHE_HOME": None, "TFCI_DOCKER_ENGINE": engine}
    try:
        assert project.tfci("wheel", **user).expect(0).record["engine"]["name"] == engine
        tiny.tfci("wheel").expect(0)
        assert sha256_file(*project.wheels()) == sha256_file(*tiny.wheels())
        project.tfci("shell", "--", "touch", "made-inside", **user).expect(0)
        project.tfci("wheel", TFCI_WHL_IMPORT_CODE="1 / 0", **user).expect(1)
        made = [*project.root.rglob("*"), *(home / ".cache" / "tfci" / "checkouts").rglob("*")]
        assert {path.lstat().st_uid for path in made} == {USER}
    finally:
        project.tfci("clean", **user)
