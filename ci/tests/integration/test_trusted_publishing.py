"""twine's trusted publishing, against a stand-in on loopback for PyPI's and GitHub's endpoints."""

import base64
import json
import ssl
import time

import pytest
import twine.utils

from certificates import self_signed
from indexes import PASSWORD, Handler, Proxy, answer, relay, running, serving_pypiserver
from output_folders import build, contents

LIFETIME = 900


class Publisher(Handler):
    """Mints tokens, and lets an upload through to pypiserver while its token lasts."""

    def do_GET(self):
        if self.path == "/_/oidc/audience":
            self.answer(200, b'{"audience": "loopback"}')
        elif self.path.startswith("/identity"):
            claims = base64.urlsafe_b64encode(b'{"aud": "loopback"}').decode()
            self.answer(200, json.dumps({"value": f"head.{claims}.signature"}).encode())
        else:
            self.handle_request()

    def do_POST(self):
        server = self.server
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/_/oidc/mint-token":
            token = f"minted-secret-{len(server.tokens)}"
            server.tokens[token] = time.time() + LIFETIME
            minted = json.dumps({"token": token, "expires": int(server.tokens[token])})
            (server.refusal or answer(200, minted.encode()))(self)
            return
        server.skipped += server.durations.pop(0) if server.durations else 0
        token = base64.b64decode(self.headers["Authorization"].split()[1]).decode().split(":")[1]
        server.used.append(token)
        if time.time() > server.tokens[token]:
            self.answer(403, f"Invalid API Token: {token} is expired".encode())
        else:
            login = base64.b64encode(f"__token__:{PASSWORD}".encode()).decode()
            self.headers.replace_header("Authorization", f"Basic {login}")
            relay(self)


@pytest.fixture(scope="module")
def behind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pypiserver")
    (folder / "cert.pem").write_bytes(self_signed(folder / "key.pem"))
    with serving_pypiserver(folder) as server:
        yield server


@pytest.fixture
def index(behind, tmp_path, monkeypatch):
    port, packages = behind
    for path in packages.iterdir():
        path.unlink()
    for python in ("cp310", "cp311", "cp312"):
        build(tmp_path / "out", python)
    # twine mints only over HTTPS. The job's identity comes from a second server, over HTTP.
    index, github = Proxy(port, packages), Proxy(port, packages)
    index.RequestHandlerClass = github.RequestHandlerClass = Publisher
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(packages.parent / "key.pem")
    index.socket = tls.wrap_socket(index.socket, server_side=True)
    index.tokens, index.used, index.durations, index.skipped, index.refusal = {}, [], [], 0, None
    url = index.url.replace("http:", "https:")
    index.login = {
        "TFCI_ARTIFACT_FINAL_PYPI_URL": url,
        "REQUESTS_CA_BUNDLE": packages.parent / "cert.pem",
        "https_proxy": github.url,
        "no_proxy": "127.0.0.1",
        "GITHUB_ACTIONS": "true",
        "ACTIONS_ID_TOKEN_REQUEST_URL": f"{github.url}identity",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "the-jobs-token",
    }
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + index.skipped)
    monkeypatch.setattr(twine.utils, "TEST_REPOSITORY", url)  # It mints for no other index.
    with running(index), running(github):
        yield index


def test_a_dry_run_mints_no_token(tmp_path, index):
    result = index.upload(tmp_path, "--dry-run")
    assert (result.status, result.output.count("would send"), index.tokens) == (0, 3, {})


def test_a_token_is_renewed_before_it_expires(tmp_path, index):
    index.durations = [60, LIFETIME - 120]
    result = index.upload(tmp_path, TFCI_UPLOAD_RETRIES=0)
    assert (result.status, len(contents(index.packages))) == (0, 3), result.output
    assert index.used == ["minted-secret-0", "minted-secret-0", "minted-secret-1"]


def test_a_file_is_sent_again_if_its_token_expired_on_the_way(tmp_path, index):
    index.durations = [LIFETIME + 1, LIFETIME + 1]
    result = index.upload(tmp_path)
    assert (result.status, len(contents(index.packages))) == (0, 3), result.output
    assert result.output.count("Invalid API Token: *** is expired") == 2


def test_a_refusal_to_mint_is_quoted(tmp_path, index):
    errors = [{"code": "invalid-publisher", "description": "No publisher has these claims."}]
    index.refusal = answer(422, json.dumps({"errors": errors}).encode())
    result = index.upload(tmp_path)
    assert (result.status, "No publisher has these claims." in result.output) == (2, True)
    assert "trusted publisher" in result.output
