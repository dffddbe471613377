"""The container's promises, on a real Docker engine and on the lock's Podman."""

import contextlib
import json
import os
import shutil
import signal
import uuid

import pytest

from harness import (
    CONTAINER,
    Project,
    clean_environ,
    processes_with,
    start_endless_build,
    wait_until,
)
from support import REPO, missing
from tfci.base.files import sha256_file
from tfci.cli.context import Context
from tfci.runner.engines import find_engine
from tfci.runner.image import glibc_sysroot
from tfci.toolchain import lock

pytestmark = pytest.mark.container

NO_DOCKER = {"DOCKER_HOST": "unix:///nonexistent/docker.sock"}


def break_every_engine(project):
    """Return the variables for it. The project's lock gets a Podman with no packages."""
    locked = lock.Lock(groups={"podman": lock.Group()})
    lock.write(locked, project.root / "third_party" / "toolchain.lock.json")
    project.commit("Lock no Podman")
    return {**NO_DOCKER, "CONTAINER_HOST": "unix:///nonexistent/podman.sock"}


class Checkout(Project):
    engine = ""

    def choose(self, engine):
        self.engine = engine
        self.write("envs/engine", f"TFCI_DOCKER_ENGINE={engine}")
        self.listing = f"{CONTAINER},engine"
        self.commit("Choose the engine")
        return self

    def container(self):
        return json.loads((self.work / self.engine / "container.json").read_text())["id"]

    def running(self):
        with contextlib.closing(Context(clean_environ(), REPO).toolchain()) as toolchain:
            return find_engine(self.engine, toolchain).call("ps", "--quiet", "--no-trunc").split()


@pytest.fixture(scope="module", params=["docker", "locked-podman"])
def shared(request, tmp_path_factory):
    if request.param == "docker":
        request.getfixturevalue("docker")
    root = tmp_path_factory.mktemp("engine") / "it's José's, checkout"
    project = Checkout.from_fixture("tiny", root).choose(request.param)
    doctor = project.tfci("doctor")
    if doctor.status == 3:
        missing(f"{request.param} cannot start a container here: {doctor.stderr}")
    doctor.expect(0)
    yield project
    project.close()


@pytest.fixture
def inside(shared):
    yield shared
    shared.restore()


@pytest.fixture
def other(shared, tmp_path):
    """A second checkout, for tests that replace containers and need no Bazel."""
    project = Checkout.from_fixture("tiny", tmp_path / "other").choose(shared.engine)
    yield project
    project.close()


@pytest.mark.bazel
def test_the_main_job_gives_the_same_bytes_as_on_the_host(inside, tiny):
    result = inside.tfci("wheel", wrapper=["sh", "-c", 'umask 077; exec "$@"', "sh"]).expect(0)
    assert result.record["engine"]["name"] == inside.engine
    assert result.record["engine"]["image"].startswith("localhost/tfci-build:")
    assert {path.lstat().st_uid for path in inside.root.rglob("*")} == {os.getuid()}
    tiny.tfci("wheel").expect(0)
    assert sha256_file(*inside.wheels()) == sha256_file(*tiny.wheels())


@pytest.mark.bazel
def test_a_warm_container_and_server_are_reused(inside):
    def identity():
        pid = inside.tfci("shell", "--", "bazel", "info", "server_pid").expect(0).stdout
        return inside.container(), int(pid)

    assert identity() == identity()


@pytest.mark.bazel
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_bazel_and_leaves_a_record(inside, stop):
    process, word = start_endless_build(inside)
    process.send_signal(stop)
    wait_until(lambda: not processes_with(word), 5)
    result = inside.wait(process).expect(130)
    assert (result.record["verdict"], result.steps["build"]) == ("interrupted", "interrupted")
    assert not inside.wheels()


def test_values_arrive_unchanged_and_others_not_at_all(inside):
    value = 'it\'s "quoted"  $HOME `id` \\n\nsecond line é\n'
    code = "import json, os, sys; print(json.dumps([sys.argv[1], dict(os.environ)]))"
    passed = {"TFCI_LIB_SUFFIX": value, "MINE": value, "TFCI_PASS_ENV": "MINE", "UNASKED": "1"}
    result = inside.tfci("shell", "--", "python3", "-c", code, value, **passed).expect(0)
    argument, environ = json.loads(result.stdout)
    assert argument == environ["TFCI_LIB_SUFFIX"] == environ["MINE"] == value
    assert "UNASKED" not in environ


def test_the_toolchain_is_read_only_and_the_host_is_not_there(inside):
    inside.tfci(
        "shell", "--", "sh", "-c", "! touch /opt/tfci/x && grep -qx ID=tfci /etc/os-release"
    ).expect(0)
    assert inside.tfci("shell", "--", "sh", "-c", "exit 7").status == 7


def test_checkouts_do_not_share_and_a_stale_container_is_replaced(inside, other):
    inside.tfci("doctor").expect(0)
    other.tfci("doctor").expect(0)
    first = other.container()
    assert first != inside.container()
    other.tfci("doctor", TFCI_DOCKER_ARGS="--env=A=1").expect(0)
    second = other.container()
    # The same path, but another folder: the container's mount leads to the old one.
    shutil.copytree(other.root, other.root.with_name("copy"), symlinks=True)
    shutil.rmtree(other.root)
    other.root.with_name("copy").rename(other.root)
    other.tfci("doctor", TFCI_DOCKER_ARGS="--env=A=1").expect(0)
    running = other.running()
    assert {inside.container(), other.container()} <= set(running)
    assert not {first, second} & set(running)


def test_a_container_outlives_a_long_command_and_ends_when_idle(other):
    other.tfci("shell", "--", "sleep", "3", TFCI_BAZEL_IDLE_TIMEOUT="1s").expect(0)
    wait_until(lambda: other.container() not in other.running(), 30)


def test_a_container_that_does_not_see_the_checkout_is_refused(other):
    other.tfci("wheel", TFCI_DOCKER_ARGS=f"--tmpfs={other.output}").expect(2, "cannot see or write")
    assert not list(other.root.rglob("*.marker"))


def test_a_wrong_argument_is_a_settings_error_that_names_it(other):
    arguments = "--env API_TOKEN=planted-value --netwrok=none --env B=2"
    engine = {"TFCI": CONTAINER} | ({} if other.engine == "docker" else NO_DOCKER)
    result = other.tfci("wheel", TFCI_DOCKER_ARGS=arguments, **engine)
    result.expect(2, "TFCI_DOCKER_ARGS has `--netwrok=none`")
    assert "planted-value" not in result.text
    assert (result.record["engine"]["name"], result.steps["build"]) == ("none", "not run")


@pytest.mark.slow
@pytest.mark.parametrize(
    "option",
    ["--memory=lots", "--privileged stray", "--env", "--network=no-such-network", "--help"],
)
def test_any_kind_of_wrong_argument_is_named(other, option):
    other.tfci("doctor", TFCI_DOCKER_ARGS=f"-e A=1 {option}").expect(2, f"has `{option}`")


def test_an_engine_without_gpus_does_not_pretend_and_names_the_fix(other):
    if shutil.which("nvidia-ctk"):
        pytest.skip("this machine has NVIDIA's container toolkit")
    fix = "restart Docker" if other.engine == "docker" else "nvidia-ctk cdi generate"
    other.tfci("doctor", TFCI_DOCKER_ARGS="--gpus device=0").expect(3, fix)


def test_a_build_may_have_more_than_2048_threads(inside):
    code = """
import threading
threading.stack_size(1 << 18)
done = threading.Event()
for _ in range(2200):
    threading.Thread(target=done.wait, daemon=True).start()
"""
    inside.tfci("shell", "--", "python3", "-c", code).expect(0)


def test_a_drivers_library_is_found_after_what_nvidias_hook_does(other):
    """The hook names the library's folder in ld.so.conf.d, and updates a cache that exists."""
    if os.getuid() != 0 and other.engine == "docker":
        pytest.skip("the hook acts as root")
    with contextlib.closing(Context(clean_environ(), REPO).toolchain()) as toolchain:
        ldconfig = glibc_sysroot(toolchain) / "sbin" / "ldconfig"
    script = """
        mkdir /driver; cp /opt/tfci/lib/libgomp.so.1 /driver
        echo /driver > /etc/ld.so.conf.d/00-driver.conf
        test -f /etc/ld.so.cache; "$0" -f /etc/ld.so.conf -C /etc/ld.so.cache
        LD_PRELOAD=libgomp.so.1 /lib64/ld-linux-x86-64.so.2 --list /lib64/libm.so.6
    """
    other.tfci("shell", "--", "bash", "-ec", script, ldconfig).expect(0, "=> /driver/libgomp")


def test_jobs_fit_the_containers_memory(other):
    if os.getuid() != 0 and other.engine != "docker":
        missing("rootless Podman may not limit memory")
    other.tfci("doctor", TFCI_DOCKER_ARGS="--memory=2g").expect(0, "1 job for", "2.0 GiB")
    other.tfci("doctor", TFCI_DOCKER_ARGS="--memory=300m").expect(3, "300.0 MiB")


@pytest.mark.bazel
def test_another_image_runs_the_gates_again(inside):
    own = inside.tfci("wheel").expect(0).record["engine"]["image"]
    again = ("wheel", "--from", *inside.wheels())
    inside.tfci(*again, TFCI_WHL_BAZEL_TEST_ENABLE="0").expect(0)
    assert inside.tfci(*again, TFCI_WHL_BAZEL_TEST_ENABLE="0").expect(0).steps["import"] == "cached"
    inside.write("image/Dockerfile", f"FROM {own}\nENV FROM_THE_IMAGE=yes-{uuid.uuid4()}\n")
    image = {
        "TFCI_DOCKER_IMAGE": "localhost/tfci-test-image:1",
        "TFCI_DOCKER_REBUILD_ENABLE": "1",
        "TFCI_DOCKER_REBUILD_ARGS": "--network=host image",
    }
    inside.tfci("shell", "--", "printenv", "FROM_THE_IMAGE", **image).expect(0, "yes")
    result = inside.tfci(*again, TFCI_WHL_BAZEL_TEST_ENABLE="0", **image)
    cached = {name for name, status in result.expect(0).steps.items() if status == "cached"}
    assert cached <= {"audit", "size", "metadata"}  # These run no command.


def test_without_docker_a_podman_takes_over(fresh):
    result = fresh.tfci("doctor", TFCI=CONTAINER, **NO_DOCKER).expect(0, "not docker")
    if "steps run on the host" in result.stdout:
        missing(f"no Podman can start a container here: {result.stdout}")
    assert "podman localhost/tfci-build:" in result.stdout


@pytest.mark.bazel
def test_with_no_engine_the_host_runs_it_and_everything_says_why(tiny):
    result = tiny.tfci("wheel", TFCI=CONTAINER, **break_every_engine(tiny))
    result.expect(0, "host", "nonexistent/docker.sock")
    (receipt,) = tiny.output.glob("*.whl.receipt.json")
    for engine in (result.record["engine"], json.loads(receipt.read_text())["engine"]):
        assert engine["name"] == "host"
        assert list(engine["failures"]) == ["docker", "podman", "locked-podman"]


@pytest.mark.parametrize(
    "choice",
    [
        {"TFCI": f"{CONTAINER},release"},
        {"TFCI": CONTAINER, "TFCI_DOCKER_ENGINE": "docker"},
        {"TFCI": CONTAINER, "TFCI_DOCKER_ARGS": "--network=none"},
    ],
)
def test_a_release_a_chosen_engine_or_arguments_do_not_fall_back(fresh, choice):
    result = fresh.tfci("wheel", **choice, **break_every_engine(fresh)).expect(
        3, "No container could start", "docker:"
    )
    assert result.steps["build"] == "not run"
