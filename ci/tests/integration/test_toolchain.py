"""Installs from a real conda channel on loopback, through the real py-rattler."""

import asyncio
import functools
import hashlib
import http.server
import io
import json
import signal
import subprocess
import sys
import tarfile
import threading
import time
from dataclasses import replace

import pytest

from harness import Project, clean_environ, locked_prefix
from made_up import scripted
from support import REPO
from tfci.base.cache import Cache, is_complete
from tfci.base.contents import MARKER
from tfci.base.errors import MachineError, UsageError
from tfci.base.files import remove_tree
from tfci.toolchain import Toolchain, event_loop, lock

ENSURE = """
import os, sys
from pathlib import Path
from tfci.cli.context import Context
print(Context(os.environ, Path.cwd()).toolchain().ensure("small"))
"""


class Channel(http.server.ThreadingHTTPServer):
    def __init__(self, folder):
        self.folder, self.requests = folder, []
        self.asked, self.open = threading.Event(), threading.Event()
        self.open.set()
        super().__init__(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, *_):
        pass  # A client that we killed.

    def add(self, name):
        index = {
            "name": name,
            "version": "1",
            "build": "0",
            "build_number": 0,
            "subdir": "linux-64",
        }
        files = {
            "info/index.json": json.dumps(index),
            "info/files": f"bin/{name}\n",
            f"bin/{name}": name,
        }
        files["info/licenses/LICENSE"] = "free"
        path = self.folder / "linux-64" / f"{name}-1-0.tar.bz2"
        path.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(path, "w:bz2") as archive:
            for member, text in files.items():
                entry = tarfile.TarInfo(member)
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
        return lock.CondaPackage(
            name=name, version="1", build="0", subdir="linux-64", sha256=sha256, format="tar.bz2"
        )


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.asked.set()
        self.server.open.wait(60)
        super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def channel(tmp_path):
    with Channel(tmp_path / "channel") as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.open.set()
        server.shutdown()


def toolchain_of(package, channel, tmp_path):
    locked = lock.Lock(groups={"small": lock.Group(packages=[package])})
    lock.write(locked, tmp_path / "third_party" / "toolchain.lock.json")
    cache = Cache(tmp_path / "a cache")
    return Toolchain(locked, cache, channel=channel.url, environ={}, need_packages=lambda: None)


def start_ensure(toolchain, tmp_path):
    env = clean_environ(
        TFCI_CACHE_DIR=toolchain.cache.root,
        TFCI_CONDA_CHANNEL=toolchain.channel,
        PYTHONPATH=REPO / "ci",
    )
    return subprocess.Popen(
        [sys.executable, "-c", ENSURE],
        cwd=tmp_path,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_a_group_is_installed_once_with_its_licences(channel, tmp_path):
    toolchain = toolchain_of(channel.add("one"), channel, tmp_path)
    assert toolchain.ensure("small") == ["small"]
    assert (toolchain.prefix("small") / "bin" / "one").read_text() == "one"
    assert (toolchain.prefix("small") / "licenses" / "one" / "LICENSE").is_file()
    assert toolchain.ensure("small") == []
    assert len(channel.requests) == 1


@pytest.mark.parametrize("lost", ["bin/one", "bin", "licenses/one/LICENSE"])
@pytest.mark.parametrize("download_lost", [None, "bin/one", "info"])
def test_a_half_deleted_group_is_named_and_mended(channel, tmp_path, capsys, lost, download_lost):
    toolchain = toolchain_of(channel.add("one"), channel, tmp_path)
    toolchain.ensure("small")
    remove_tree(toolchain.prefix("small") / lost)
    if download_lost:
        remove_tree(toolchain.cache.packages / "one-1-0" / download_lost)
    assert toolchain.ensure("small") == ["small"]
    assert str(toolchain.prefix("small") / lost) in capsys.readouterr().err
    assert (toolchain.prefix("small") / lost).exists()
    assert len(channel.requests) == (2 if download_lost else 1)
    assert toolchain.ensure("small") == []


@pytest.mark.parametrize("lost", [None, "bin/one", "bin", "conda-meta"])
def test_a_group_that_0_1_0_installed_is_kept_only_if_it_is_whole(channel, tmp_path, lost):
    toolchain = toolchain_of(channel.add("one"), channel, tmp_path)
    toolchain.ensure("small")
    prefix = toolchain.prefix("small")
    (prefix / MARKER).write_text(f"{prefix.name}\n")
    if lost:
        remove_tree(prefix / lost)
    assert toolchain.ensure("small") == (["small"] if lost else [])
    assert (prefix / "bin" / "one").is_file()


def test_a_package_with_another_hash_is_refused(channel, tmp_path):
    toolchain = toolchain_of(replace(channel.add("one"), sha256="0" * 64), channel, tmp_path)
    with pytest.raises(MachineError, match=r"(?i)hash"):
        toolchain.ensure("small")
    assert toolchain.missing(["small"]) == ["small"]


def test_a_missing_package_is_the_networks_fault(channel, tmp_path):
    toolchain = toolchain_of(replace(channel.add("one"), version="2"), channel, tmp_path)
    with pytest.raises(MachineError, match="'small'") as caught:
        toolchain.ensure("small")
    assert "TFCI_CONDA_CHANNEL" in caught.value.hint


def test_a_killed_install_does_not_count_and_the_next_one_finishes(channel, tmp_path):
    toolchain = toolchain_of(channel.add("one"), channel, tmp_path)
    channel.open.clear()
    with start_ensure(toolchain, tmp_path) as first:
        assert channel.asked.wait(60)
        first.send_signal(signal.SIGKILL)
    channel.open.set()
    assert not is_complete(toolchain.prefix("small"))
    (toolchain.prefix("small") / "debris").touch()
    assert toolchain.ensure("small") == ["small"]
    assert (toolchain.prefix("small") / "bin" / "one").is_file()
    assert not (toolchain.prefix("small") / "debris").exists()


def test_two_installs_at_once_download_once(channel, tmp_path):
    toolchain = toolchain_of(channel.add("one"), channel, tmp_path)
    channel.open.clear()
    with start_ensure(toolchain, tmp_path) as first:
        assert channel.asked.wait(60)
        with start_ensure(toolchain, tmp_path) as second:
            assert "Waiting for another tfci" in second.stderr.readline()
            channel.open.set()
            assert (first.wait(60), second.wait(60)) == (0, 0)
    assert len(channel.requests) == 1
    assert is_complete(toolchain.prefix("small"))


def test_a_lock_cannot_name_a_path(channel, tmp_path):
    toolchain_of(replace(channel.add("one"), name="../../one"), channel, tmp_path)
    with pytest.raises(UsageError, match="malformed"):
        lock.read(tmp_path / "third_party" / "toolchain.lock.json")


@pytest.mark.parametrize("module", ["venv", "ensurepip"])
def test_a_python_without_venv_or_pip_gets_the_fix(fresh, tmp_path, module):
    launcher = str(REPO / "ci" / "launch.py")
    code = f"import runpy, sys; sys.modules[{module!r}] = None; runpy.run_path({launcher!r})"
    crippled = Project(fresh.root, program=[sys.executable, "-I", "-S", "-c", code])
    crippled.tfci("wheel", TFCI_CACHE_DIR=tmp_path / "cache").expect(3, module, "apt-get install")


@pytest.mark.slow
def test_a_checkout_on_python_3_10_reads_the_projects_toml(made_up):
    python = locked_prefix("py310") / "bin" / "python3"
    made_up(scripted()).tfci("wheel", "--dry-run", PYTHON=python).expect(0)


def test_a_missing_python_is_named(fresh):
    fresh.tfci("wheel", PYTHON="no-such-python").expect(3, "no-such-python was not found")


@pytest.mark.parametrize(
    ("variables", "phrase"),
    [
        ({"TFCI_PYTHON_VERSION": "3.8"}, "the lock has no Python 3.8"),
        ({"TFCI_TOOLCHAIN_GROUPS": "cc pybind"}, "Did you mean pybind11?"),
        ({"TFCI_CACHE_DIR": "/no/a:b"}, "has a colon"),
        ({"TFCI_TOOLCHAIN_LOCK": "nowhere.json"}, "does not exist"),
    ],
)
def test_what_cannot_be_installed_is_refused(fresh, variables, phrase):
    fresh.tfci("wheel", **variables).expect(2, phrase)


def test_the_event_loop_outlasts_the_thread_that_delivers_its_result():
    left = threading.Event()

    def call_soon_threadsafe(loop, future):
        loop.call_soon_threadsafe(future.set_result, 7)
        time.sleep(0.2)  # As if it were waiting for the GIL.
        left.set()

    async def result():
        loop = asyncio.get_running_loop()
        future = loop.create_future()
        threading.Thread(target=call_soon_threadsafe, args=(loop, future)).start()
        return await future

    assert event_loop.run(result()) == 7
    assert left.is_set()
