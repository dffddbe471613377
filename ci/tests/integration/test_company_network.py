"""A proxy and a company CA reach Bazel's JVM in the container."""

import contextlib
import hashlib
import http.server
import ssl
import threading

import pytest

from certificates import self_signed
from harness import CONTAINER

pytestmark = [pytest.mark.bazel, pytest.mark.container]

FETCH = """
def _fetch(ctx):
    # Plain HTTP needs a hash. With one, the others would be found in Bazel's download cache.
    ctx.download(ctx.attr.url, "file", sha256 = "SHA256" if ctx.name.endswith("proxied") else "")
    ctx.file("BUILD", "")

fetch = repository_rule(implementation = _fetch, attrs = {"url": attr.string()})
"""


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"ok")


@contextlib.contextmanager
def serving(pem=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths = []
        if pem:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(pem)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_bazel_downloads_through_the_proxy_and_trusts_just_that_ca(docker, fresh, tmp_path):
    fresh.listing = CONTAINER
    fresh.tfci("doctor").expect(0)
    bundle = tmp_path / "company ca.pem"
    bundle.write_bytes(self_signed(tmp_path / "company.pem").replace(b"\n", b"\r\n"))
    self_signed(tmp_path / "stranger.pem")
    with (
        serving() as proxy,
        serving(tmp_path / "company.pem") as ours,
        serving(tmp_path / "stranger.pem") as theirs,
    ):
        urls = {
            "proxied": "http://files.example.invalid/a",
            "trusted": f"https://127.0.0.1:{ours.server_port}/b",
            "untrusted": f"https://127.0.0.1:{theirs.server_port}/c",
        }
        fresh.write("fetch.bzl", FETCH.replace("SHA256", hashlib.sha256(b"ok").hexdigest()))
        fresh.append("MODULE.bazel", 'fetch = use_repo_rule("//:fetch.bzl", "fetch")\n')
        fresh.append(
            "MODULE.bazel", "".join(f'fetch(name = "{n}", url = "{u}")\n' for n, u in urls.items())
        )
        network = dict.fromkeys(["https_proxy", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"])
        network |= {
            "http_proxy": f"http://127.0.0.1:{proxy.server_port}",
            "no_proxy": "127.0.0.1",
            "SSL_CERT_FILE": bundle,
        }
        query = ("shell", "--", "bazel", "query", "--http_connector_attempts=1")
        fresh.tfci(*query, "@proxied//:* + @trusted//:*", **network).expect(0)
        refused = fresh.tfci(*query, "@untrusted//:*", **network)
    assert refused.status != 0
    assert "unable to find valid certification path" in refused.stderr
    assert (proxy.paths, ours.paths, theirs.paths) == ([urls["proxied"]], ["/b"], [])
