"""Stand-ins on loopback for trusted publishing on PyPI and GitHub, and for the Sigstore signer."""

import base64
import contextlib
import email
import email.policy
import json
import ssl
import sys
import time

from certificates import self_signed
from indexes import PASSWORD, Handler, Proxy, answer, relay, running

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
        server.forms.append(self.form())
        if time.time() > server.tokens[token]:
            self.answer(403, f"Invalid API Token: {token} is expired".encode())
        else:
            login = base64.b64encode(f"__token__:{PASSWORD}".encode()).decode()
            self.headers.replace_header("Authorization", f"Basic {login}")
            relay(self)

    def form(self):
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        parts = email.message_from_bytes(head + self.body, policy=email.policy.HTTP).iter_parts()
        fields = {part.get_param("name", header="Content-Disposition"): part for part in parts}
        return {name: part.get_filename() or part.get_content() for name, part in fields.items()}


@contextlib.contextmanager
def publishing(port, packages):
    """Yield an index in front of the pypiserver at `port`. Its `login` makes a job on GitHub."""
    (packages.parent / "cert.pem").write_bytes(self_signed(packages.parent / "key.pem"))
    # twine mints only over HTTPS. The job's identity comes from a second server, over HTTP.
    index, github = Proxy(port, packages), Proxy(port, packages)
    index.RequestHandlerClass = github.RequestHandlerClass = Publisher
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(packages.parent / "key.pem")
    index.socket = tls.wrap_socket(index.socket, server_side=True)
    index.tokens, index.used, index.durations, index.skipped, index.refusal = {}, [], [], 0, None
    index.forms = []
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
    with running(index), running(github):
        yield index


def write_signer(folder, *, fails=False):
    """Put a `pypi-attestations` in `folder`. The real one signs only through Sigstore's servers."""
    folder.mkdir(exist_ok=True)
    program = folder / "pypi-attestations"
    program.write_text(f"""#!{sys.executable}
import hashlib, json, pathlib, sys
assert sys.argv[1] == "sign" and sys.argv[2:]
if {fails}:
    sys.exit("Failed to detect identity")
for file in map(pathlib.Path, sys.argv[2:]):
    signed = [file.name, hashlib.sha256(file.read_bytes()).hexdigest()]
    pathlib.Path(f"{{file}}.publish.attestation").write_text(json.dumps({{"signed": signed}}))
""")
    program.chmod(0o755)
    return folder


def attested(index):
    """Return the names of the files that came with an attestation of their own name and hash."""
    return [
        form["content"]
        for form in index.forms
        if json.loads(form.get("attestations", "[]"))
        == [{"signed": [form["content"], form["sha256_digest"]]}]
    ]
