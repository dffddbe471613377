"""What is peculiar to one engine. The locked Podman gets a cache of its own here, to clean."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from dataclasses import replace
from pathlib import Path

import pytest

from harness import CONTAINER, Project, clean_environ, processes_with, wait_until
from made_up import MadeUp, scripted
from support import REPO, missing
from tfci.base.cache import Cache
from tfci.base.files import remove_tree
from tfci.cli.context import Context
from tfci.runner import image
from tfci.runner.engines import find_engine
from tfci.runner.podman import runtime_dir

pytestmark = pytest.mark.container

USER = 1235


@pytest.fixture
def toolchain():
    with contextlib.closing(Context(clean_environ(), REPO).toolchain()) as toolchain:
        yield toolchain


def need_root():
    if os.getuid() != 0:
        missing("only root can make mounts and become another user")


def test_a_docker_that_cannot_see_our_folders_gets_the_image(
    docker, toolchain, tmp_path, monkeypatch
):
    """Docker from Snap has a /tmp of its own, and may not read ~/.cache."""
    need_root()
    tag = f"localhost/tfci-test-{uuid.uuid4().hex}:1"
    monkeypatch.setattr(image, "own_tag", lambda _: tag)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    engine = find_engine("docker", toolchain)
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
    confined = ["unshare", "--mount", "sh", "-c", hide, "sh", tmp_path, toolchain.cache.root]
    image.ensure_own_image(replace(engine, argv=[*confined, *engine.argv]), toolchain)
    assert tag in engine.call("rmi", "--no-prune", tag)


def test_an_image_counts_by_its_content_and_not_by_its_id(docker, toolchain, fresh):
    """In the containerd store, each build gives a new id. Elsewhere, one without the cache does."""
    tag, engine = f"localhost/tfci-test-{uuid.uuid4().hex}:1", find_engine("docker", toolchain)
    variables = clean_environ(
        TFCI=CONTAINER,
        TFCI_DOCKER_IMAGE=tag,
        TFCI_DOCKER_REBUILD_ENABLE="1",
        TFCI_DOCKER_REBUILD_ARGS="--no-cache image",
    )
    settings, built = Context(variables, fresh.root).settings(), []
    for value in ("a", "a", "b"):
        fresh.write("image/Dockerfile", f"FROM scratch\nENV NAME={value}\n")
        built.append(image.ensure_users_image(engine, settings))
    engine.call("rmi", *{found.reference for found in built})
    assert built[0].reference != built[1].reference
    assert built[0].content == built[1].content != built[2].content


class Home:
    """A user's home folder, with a project and a cache."""

    def __init__(self, root, user):
        self.root, self.cache = root, Cache(root / "my cache")
        self.runtime = Path(str(runtime_dir(self.cache.podman)).replace("-0-", f"-{user}-"))
        self.variables = {"TFCI_CACHE_DIR": self.cache.root, "TFCI_DOCKER_ENGINE": "locked-podman"}
        self.program = Project.program
        if user:
            self._become(user)
        self.project, self.other = (MadeUp(root / n, scripted(), listing=CONTAINER) for n in "ab")
        for project in (self.project, self.other):
            project.program = self.program
        subprocess.run(["chown", "-R", f"{user}:{user}", root], check=True)

    def _become(self, user):
        """The user has a range in /etc/subuid, as only this mount namespace sees, and no newuidmap."""
        for name in ("ci", "docker", "envs", "third_party"):
            shutil.copytree(REPO / name, self.root / "tfci" / name)
        # Root's own Python may lie where nobody else can read.
        python = Context(clean_environ(TFCI_CACHE_DIR=self.root / "python"), REPO).toolchain()
        with contextlib.closing(python):
            python.ensure("py310")
        (self.root / "bin").mkdir()
        for program in Path("/usr/bin").iterdir():
            if program.name not in ("newuidmap", "newgidmap"):
                (self.root / "bin" / program.name).symlink_to(program)
        (self.root / "subids").write_text("ranged:3000000:65536\n")
        bind = 'mount --bind "$0" /etc/subuid && mount --bind "$0" /etc/subgid && exec "$@"'
        self.program = [
            *(shutil.which("unshare"), "--mount", "sh", "-c", bind, self.root / "subids"),
            *("setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"),
            self.root / "tfci" / "ci" / "tfci.sh",
        ]
        self.variables |= {
            "HOME": self.root,
            "USER": "ranged",
            "PATH": self.root / "bin",
            "PYTHON": python.prefix("py310") / "bin" / "python3",
        }

    def tfci(self, *arguments, project=None, **variables):
        return (project or self.project).tfci(*arguments, **self.variables, **variables)

    def container(self, project=None):
        work = self.cache.work((project or self.project).root)
        return json.loads((work / "locked-podman" / "container.json").read_text())["id"]

    def leftovers(self):
        mounts = Path("/proc/self/mounts").read_text().splitlines()
        found = [line for line in mounts if str(self.root) in line or str(self.runtime) in line]
        for link in Path("/proc").glob("[0-9]*/exe"):
            with contextlib.suppress(OSError):
                if link.readlink().is_relative_to(self.cache.root):
                    found.append(link.readlink())
        return found + [path for path in [self.runtime] if path.exists()]


@pytest.fixture(scope="module", params=[0, USER], ids=["root", "rootless"])
def home(request):
    need_root()
    home = Home(Path(tempfile.mkdtemp(prefix="tfci-engines-")), request.param)
    yield home
    home.tfci("clean", "--all").expect(0)
    assert not home.leftovers()
    assert not list(home.cache.podman.glob("*"))
    remove_tree(home.root)


@pytest.mark.slow
def test_clean_leaves_nothing_of_podman_but_what_another_checkout_needs(home):
    assert home.tfci("wheel").expect(0).record["engine"]["name"] == "locked-podman"
    home.tfci("shell", "--", "true", project=home.other).expect(0)
    warm = home.container(home.other)
    home.tfci("clean").expect(0)
    home.tfci("shell", "--", "true", project=home.other).expect(0)
    assert home.container(home.other) == warm
    assert home.leftovers()
    home.tfci("clean", project=home.other).expect(0)
    assert not home.leftovers()


@pytest.mark.slow
def test_clean_unmounts_what_a_killed_container_left(home):
    home.tfci("shell", "--", "true", TFCI_DOCKER_ARGS="--shm-size=1m").expect(0)
    work = home.cache.work(home.project.root)
    for pid in sorted(processes_with(str(work / "activity")) + processes_with(home.container())):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not processes_with(str(work / "activity")))
    remove_tree(work)
    assert len(home.leftovers()) > 1
    home.tfci("clean").expect(0)
    assert not home.leftovers()
    home.tfci("shell", "--", "true").expect(0)


@pytest.mark.slow
def test_doctor_mends_half_deleted_tools_and_the_container_that_mounts_them(home):
    home.tfci("shell", "--", "true").expect(0)
    (patchelf,) = home.cache.toolchains.glob("tools-*/bin/patchelf")
    patchelf.unlink()
    home.tfci("doctor").expect(0, "tools is damaged", str(patchelf))
    result = home.tfci("shell", "--", "/bin/sh", "-c", "/opt/tfci/bin/patchelf --version")
    assert "damaged" not in result.expect(0).text
