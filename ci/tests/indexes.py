"""A real pypiserver on loopback, behind a proxy that injects faults."""

import base64
import contextlib
import http.client
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from passlib.apache import HtpasswdFile

from output_folders import upload

PASSWORD = "correct-horse-battery"


@contextlib.contextmanager
def listening(command, port, folder):
    """Run a server, and wait until it takes connections."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, **quiet) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            assert server.poll() is None, f"{command} did not start"
            yield
        finally:
            server.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextlib.contextmanager
def serving_pypiserver(folder):
    (folder / "packages").mkdir()
    users = HtpasswdFile(str(folder / "users"), new=True, default_scheme="ldap_sha1")
    for user in ("ann", "__token__"):
        users.set_password(user, PASSWORD)
    users.save()
    port = free_port()
    options = f"run -i 127.0.0.1 -p {port} -P users --disable-fallback --backend simple-dir"
    command = [sys.executable, "-m", "pypiserver", *options.split(), "packages"]
    with listening(command, port, folder):
        yield port, folder / "packages"


class Handler(BaseHTTPRequestHandler):
    """Passes requests on. A fault is a function that answers one request in its own way."""

    def handle_request(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.command, self.headers.get("Authorization")))
        faults = self.server.faults.get(self.command)
        (faults.pop(0) if faults else relay)(self)

    do_GET = do_POST = handle_request

    def do_CONNECT(self):
        self.server.strays.append(self.path)
        self.answer(502)

    def forward(self):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.behind)) as to:
            to.request(self.command, self.path, self.body, dict(self.headers))
            response = to.getresponse()
            return response.status, response.read()

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def relay(handler):
    handler.answer(*handler.forward())


def answer(status, body=b"", **headers):
    return lambda handler: handler.answer(status, body, **headers)


def hang(handler):
    handler.rfile.read(1)  # Returns when the client gives up.


def drop(handler):
    handler.close_connection = True


def store_then(fault):
    return lambda handler: (handler.forward(), fault(handler))


def echo_login(handler):
    login = handler.headers["Authorization"]
    handler.answer(400, login.encode() + b" is " + base64.b64decode(login.split()[1]))


class Proxy(ThreadingHTTPServer):
    def __init__(self, behind, packages):
        super().__init__(("127.0.0.1", 0), Handler)
        self.behind, self.packages = behind, packages
        self.faults, self.seen, self.strays = {}, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/"
        # Should a request ever aim at a public index, it ends here.
        self.variables = {
            "https_proxy": self.url,
            "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
            "TFCI_ARTIFACT_FINAL_PYPI_ENABLE": "1",
        }
        self.login = {
            "TFCI_ARTIFACT_FINAL_PYPI_URL": self.url,
            "TFCI_ARTIFACT_FINAL_PYPI_TOKEN": PASSWORD,
        }

    @property
    def posts(self):
        return sum(method == "POST" for method, _ in self.seen)

    def upload(self, root, *arguments, login=None, **variables):
        login = self.login if login is None else login
        result = upload(root, "out", *arguments, **self.variables | login | variables)
        assert PASSWORD not in result.output
        return result


@contextlib.contextmanager
def running(proxy):
    with proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield proxy
        proxy.shutdown()
    assert proxy.strays == []
