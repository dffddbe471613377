"""Remote builds of the tiny workspace, against the real server and worker."""

import contextlib
import gzip
import http.server
import json
import os
import shlex
import socket
import threading

import pytest

from harness import CACHE, CONTAINER, HOST, Project
from remote_server import Server
from tfci.base.files import remove_tree
from tfci.runner.agent import stop_daemon

pytestmark = pytest.mark.bazel
SECRET = "open-sesame-4567"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Remote settings change Bazel's analysis, so these tests have a checkout to themselves."""
    project = Project.from_fixture("tiny", tmp_path_factory.mktemp("remote") / "a checkout")
    yield project
    project.close()


@pytest.fixture
def project(shared):
    yield shared
    shared.restore()


@pytest.fixture(scope="module")
def server(shared):
    with Server(shared) as running:
        yield running.variables


def add_rule(project, command="true"):
    """Add //:new, whose action no cache has seen."""
    command = json.dumps(f"({command}) >$@ # {os.urandom(8).hex()}")
    project.append("BUILD", f'genrule(name = "new", outs = ["new.txt"], cmd = {command})\n')


def build_new(project, addon, *, listing=HOST, **variables):
    return project.tfci(
        "any", "//:new", TF_ANY_MODE="build", TFCI=f"{listing},{addon}", **variables
    )


def warnings(result):
    return [f["message"] for step in result.record["steps"] for f in step["findings"]]


@pytest.mark.slow
def test_the_wheel_is_compiled_and_linked_on_the_worker(project, server):
    result = project.tfci("wheel", TFCI=f"{HOST},rbe", **server).expect(0)
    assert result.step("build")["note"] == "5 actions ran, 4 of them remotely"
    said = f"{result.record['build']['remote_executed']} actions executed remotely"
    assert said in result.stdout
    assert said in (project.output / "index.html").read_text()
    assert warnings(result) == []


def test_no_action_holds_a_path_of_this_machine(project, server):
    add_rule(project)
    query = [
        "shell",
        "--",
        "bazel",
        "aquery",
        "--output=jsonproto",
        "deps(//:wheel + //:new + //:add_test)",
    ]
    text = project.tfci(*query, TFCI=f"{HOST},remote_cache", **server).expect(0).stdout
    assert "CppLink" in text
    assert str(CACHE.root) not in text
    assert str(project.root) not in text
    external = project.work / "host" / "bazel"
    files = ["shell", "--", "bazel", "cquery", "--output=files", "deps(//:wheel + //:add_test)"]
    names = set(
        project.tfci(*files, TFCI=f"{HOST},remote_cache", **server).expect(0).stdout.split()
    )
    inputs = [external / name for name in names if name.startswith("external/")]
    assert {"ld", "python3", "cc1plus"} <= {path.name for path in inputs}
    assert [path for path in inputs if os.fsencode(CACHE.root) in path.read_bytes()] == []


@pytest.mark.parametrize(("addon", "seen"), [("rbe", "no\n"), ("remote_cache", "yes\n")])
def test_only_a_local_action_sees_the_clients_cache(project, server, addon, seen):
    add_rule(project, f"test -e {shlex.quote(str(CACHE.toolchains))} && echo yes || echo no")
    build_new(project, addon, **server).expect(0)
    assert (project.root / "bazel-bin" / "new.txt").read_text() == seen


@pytest.mark.parametrize("addon", ["remote_cache_push", "rbe"])
def test_a_server_that_is_down_gives_a_warning_and_a_local_build(project, addon):
    add_rule(project)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"grpc://127.0.0.1:{deaf.getsockname()[1]}"
        result = build_new(project, addon, TFCI_REMOTE_CACHE_URL=url, TFCI_REMOTE_EXECUTOR_URL=url)
    result.expect(0, "1 warning", "0 actions executed remotely, 1 locally")
    assert warnings(result) == [f"{url} is down (Connection refused), so this build is local."]


class GuardedCache(http.server.BaseHTTPRequestHandler):
    """An empty HTTP cache. The real server checks no credentials."""

    def do_GET(self):
        self.server.seen.add(self.headers["Authorization"])
        self.send_response(404 if self.headers["Authorization"] == f"Bearer {SECRET}" else 401)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def guarded_cache():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), GuardedCache) as cache:
        cache.seen = set()
        threading.Thread(target=cache.serve_forever, daemon=True).start()
        yield cache
        cache.shutdown()


def check_token(project, listing):
    add_rule(project, "env")
    with guarded_cache() as cache:
        variables = {
            "TFCI_REMOTE_CACHE_URL": f"http://127.0.0.1:{cache.server_port}",
            "TFCI_REMOTE_TOKEN": SECRET,
        }
        # What Bazel itself records, with no masking of ours.
        raw = ["--build_event_json_file=events.json", "--profile=raw.json.gz", "--announce_rc"]
        shell = ["shell", "--", "bazel", "build", *raw, "//:new"]
        text = project.tfci(*shell, TFCI=f"{listing},remote_cache", **variables).expect(0).text
        result = build_new(project, "remote_cache", listing=listing, **variables).expect(0)
    assert cache.seen == {f"Bearer {SECRET}"}
    assert warnings(result) == []
    assert "HERMETIC_CREDENTIAL_SOCKET" in (project.root / "events.json").read_text()
    files = [
        *project.output.rglob("*"),
        *project.root.glob("*.json*"),
        project.root / "bazel-bin/new.txt",
    ]
    files += [
        path
        for depth in ("*", "*/*", "*/bazel/*", "*/bazel/server/*")
        for path in project.work.glob(depth)
    ]
    for path in filter(os.path.isfile, files):
        content = path.read_bytes()
        assert SECRET.encode() not in (
            gzip.decompress(content) if path.suffix == ".gz" else content
        ), path
    assert SECRET not in text + result.text


def test_the_token_reaches_the_server_and_no_record(project):
    check_token(project, HOST)


@pytest.mark.parametrize("scheme", ["http", "grpc"])
def test_a_cache_that_answers_wrongly_gives_a_warning_and_a_local_build(project, scheme):
    add_rule(project)
    with guarded_cache() as cache:
        url = f"{scheme}://127.0.0.1:{cache.server_port}"
        result = build_new(project, "remote_cache", TFCI_REMOTE_CACHE_URL=url)
    result.expect(0, "1 warning", "[remote-unavailable]", "1 locally")


def test_an_executor_that_answers_wrongly_is_not_passed_over_in_silence(project):
    add_rule(project)
    with guarded_cache() as cache:
        url = f"grpc://127.0.0.1:{cache.server_port}"
        result = build_new(project, "rbe", TFCI_REMOTE_EXECUTOR_URL=url)
    result.expect(3, "could not use the remote cache or executor")


@pytest.mark.slow
def test_the_wheel_is_built_on_the_worker_from_a_workspace(fresh, server):
    fresh.use_workspace()
    result = fresh.tfci("wheel", TFCI=f"{HOST},rbe", **server).expect(0, "bazel 7.7.1")
    assert result.record["build"]["remote_executed"] >= 4


@pytest.mark.slow
@pytest.mark.parametrize("version", ["7.7.1", "9.0.0"])
def test_the_other_bazels_execute_share_and_fall_back(fresh, server, version):
    fresh.write(".bazelversion", version)
    fresh.write("MODULE.bazel", 'bazel_dep(name = "platforms")\n')
    fresh.append("envs/ci_default", "TFCI_TOOLCHAIN_GROUPS=\n")
    fresh.write("BUILD", "")
    add_rule(fresh)
    result = build_new(fresh, "rbe", **server).expect(0, f"bazel {version}")
    assert result.record["build"]["remote_executed"] == 1
    fresh.tfci("shell", "--", "bazel", "clean").expect(0)
    assert build_new(fresh, "rbe", **server).expect(0).record["build"]["remote_hits"] == 1
    for scheme in ("http", "grpc"):
        fresh.write("BUILD", "")
        add_rule(fresh)
        with guarded_cache() as cache:
            url = f"{scheme}://127.0.0.1:{cache.server_port}"
            result = build_new(fresh, "remote_cache", TFCI_REMOTE_CACHE_URL=url)
        result.expect(0, "1 warning", "[remote-unavailable]", "1 locally")


@pytest.mark.slow
def test_from_the_container(docker, fresh, server):
    add_rule(fresh, "echo $$PATH")
    result = build_new(fresh, "rbe", listing=CONTAINER, **server).expect(0)
    assert (result.record["engine"]["name"], result.record["build"]["remote_executed"]) == (
        "docker",
        1,
    )
    fresh.restore()
    fresh.tfci("wheel", TFCI=f"{CONTAINER},rbe", **server).expect(0, "executed remotely")


@pytest.mark.slow
def test_the_token_from_the_container(docker, fresh):
    check_token(fresh, CONTAINER)


@pytest.mark.slow
def test_another_checkout_with_another_cache_runs_nothing_again(fresh, tmp_path):
    other = Project.from_fixture("tiny", tmp_path / "elsewhere" / "second")
    cache = tmp_path / "another cache"
    arguments = ["pycpp", "--", "//:wheel"]
    for each in (fresh, other):
        each.append(".bazelrc", "build:linux_cpu_pycpp_test -- //:add_test\n")
    try:
        with Server(fresh, "--jobs=0") as server:
            first = fresh.tfci(*arguments, TFCI=f"{HOST},remote_cache_push", **server.variables)
            ran = first.expect(0).record["build"]["executed"]
            variables = {
                "TFCI": f"{HOST},remote_cache",
                "TFCI_CACHE_DIR": cache,
                **server.variables,
            }
            build = other.tfci(*arguments, **variables).expect(0).record["build"]
        assert (build["remote_hits"], build["executed"]) == (ran, 0)
        assert ran >= 6
    finally:
        for base in cache.glob("checkouts/*/host/bazel"):
            stop_daemon(str(base / "server" / "server.pid.txt"), f"--output_base={base}")
        remove_tree(cache)
