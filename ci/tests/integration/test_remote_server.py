"""`tfci remote-server` starts the locked server, and leaves nothing behind."""

import signal
import socket

import pytest

from harness import processes_with, wait_until
from remote_server import Server


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_the_server_ends_with_its_command(fresh, tmp_path, stop):
    with Server(fresh, "--dir", tmp_path / "a cache") as server:
        store = str(tmp_path / "a cache" / "store")
        assert processes_with(store)
        fresh.tfci("remote-server", "--dir", tmp_path / "a cache").expect(2, "Another server")
        fresh.tfci("remote-server", "--port", server.port).expect(3, "Cannot listen")
        server.process.send_signal(stop)
        assert server.process.wait(30) == (0 if stop == signal.SIGTERM else -stop)
        wait_until(lambda: not processes_with(store), 30)
    with socket.socket() as client:
        assert client.connect_ex(("127.0.0.1", server.port)) != 0


def test_a_server_without_a_folder_leaves_nothing(fresh, tmp_path):
    (tmp_path / "tmp").mkdir()
    with Server(fresh, "--jobs=0", TMPDIR=tmp_path / "tmp") as server:
        assert [*server.variables] == ["TFCI_REMOTE_CACHE_URL"]
        assert list((tmp_path / "tmp").iterdir())
    assert not list((tmp_path / "tmp").iterdir())
