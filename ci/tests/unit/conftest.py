"""Keeps the unit tests offline: one that reaches for the network, an engine or a toolchain fails."""

import socketserver
import sys
import threading

import pytest

from harness import Project
from support import REPO
from tfci.base.cache import Cache
from tfci.base.files import remove_tree

PROXIES = ("http_proxy", "https_proxy", "all_proxy")


class Tripwire(socketserver.TCPServer):
    """Stands in for the proxy and the container engine. It notes each call, and hangs up."""

    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.cache, self.calls = cache, []

    def finish_request(self, request, client_address):
        self.calls.append(request.recv(200).partition(b"\r\n")[0].decode(errors="replace"))

    def check(self):
        """Fail if there was a call, or an install into the cache, since the last check."""
        reached, self.calls = self.calls, []
        for folder in (self.cache.host, self.cache.packages, self.cache.toolchains):
            reached += [f"installed {path}" for path in folder.glob("*")]
            remove_tree(folder)
        if reached:
            pytest.fail(f"This test is not offline, so it belongs in integration/: {reached[:3]}")


@pytest.fixture(scope="package", autouse=True)
def tripwire(tmp_path_factory):
    cache = Cache(tmp_path_factory.mktemp("empty cache"))
    with Tripwire(cache) as server, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        for name in PROXIES:
            patch.setenv(name, f"http://{server.address}")
            patch.setenv(name.upper(), f"http://{server.address}")
        for name in ("no_proxy", "NO_PROXY"):
            patch.setenv(name, "localhost,127.0.0.1")  # For the servers that tests start.
        patch.setenv("DOCKER_HOST", f"tcp://{server.address}")
        patch.setenv("TFCI_CACHE_DIR", str(cache.root))
        # ci/tfci.sh would install tfci's packages into the cache. This Python has them already.
        patch.setenv("PYTHONPATH", str(REPO / "ci"))
        patch.setattr(Project, "program", (sys.executable, "-m", "tfci"))
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def _stays_offline(tripwire):
    yield
    tripwire.check()
