"""`tfci upload` against a real pypiserver on loopback, with a proxy that injects faults."""

import base64
import contextlib
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from passlib.apache import HtpasswdFile

from output_folders import build, build_archive, contents, final, upload
from support import REPO
from tfci.release import simple

PASSWORD = "correct-horse-battery"


@pytest.fixture(scope="module")
def pypiserver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pypiserver")
    (folder / "packages").mkdir()
    users = HtpasswdFile(str(folder / "users"), new=True, default_scheme="ldap_sha1")
    for user in ("ann", "__token__"):
        users.set_password(user, PASSWORD)
    users.save()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"run -i 127.0.0.1 -p {port} -P users --disable-fallback --backend simple-dir"
    command = [sys.executable, "-m", "pypiserver", *options.split(), "packages"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            assert server.poll() is None, "pypiserver did not start"
            yield port, folder / "packages"
        finally:
            server.kill()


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


@pytest.fixture
def index(pypiserver):
    for path in pypiserver[1].iterdir():
        path.unlink()
    with running(Proxy(*pypiserver)) as proxy:
        yield proxy


@pytest.fixture
def wheels(tmp_path):
    paths = [build(tmp_path / "out", python) for python in ("cp310", "cp311")]
    return {path.name: path.read_bytes() for path in paths}


def test_the_real_command_sends_wheels_once_and_prints_no_password(tmp_path, index, wheels):
    build_archive(tmp_path / "out")
    environ = {"PATH": os.environ["PATH"], "HOME": tmp_path, "PYTHONPATH": REPO / "ci"}
    environ |= index.variables | index.login | {"TFCI_ARTIFACT_FINAL_PYPI_ARGS": "--verbose"}
    index.faults["POST"] = [store_then(answer(500, PASSWORD.encode()))]
    code = "import sys, tfci.cli.main; sys.exit(tfci.cli.main.main())"
    command = [sys.executable, "-c", code, "upload", "out"]
    done = subprocess.run(command, cwd=tmp_path, env=environ, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert PASSWORD not in done.stdout
    assert contents(index.packages) == wheels
    assert index.upload(tmp_path).output.endswith("0 files stored, 2 already there.\n")
    assert index.posts == 2


def test_a_dry_run_needs_no_login_and_sends_nothing(tmp_path, index, wheels):
    result = index.upload(tmp_path, "--dry-run", TFCI_ARTIFACT_FINAL_PYPI_TOKEN="")
    assert (result.status, result.output.count("would send"), index.posts) == (0, 2, 0)


@pytest.mark.parametrize("fault", [answer(502), hang, drop], ids=["502", "timeout", "reset"])
@pytest.mark.parametrize("stored", [True, False])
def test_after_a_fault_only_what_was_not_stored_is_sent_again(
    tmp_path, index, wheels, fault, stored
):
    index.faults["POST"] = [store_then(fault) if stored else fault]
    result = index.upload(tmp_path, TFCI_UPLOAD_TIMEOUT=2 if fault is hang else 60)
    assert (result.status, index.posts) == (0, 2 if stored else 3), result.output
    assert contents(index.packages) == wheels


def test_it_backs_off_gives_up_and_resumes(tmp_path, index, wheels):
    index.faults["POST"] = [relay, *[answer(503)] * 3, answer(429, Retry_After=60), answer(503)]
    result = index.upload(tmp_path, **final(latest="latest"))
    assert (result.status, "Gave up after 5 attempts" in result.output) == (3, True)
    assert result.waits == pytest.approx([2.25, 4.5, 9, 60], rel=0.12)
    assert len(contents(index.packages)) == 1
    assert not (tmp_path / "latest").exists()

    assert index.upload(tmp_path, **final(latest="latest")).status == 0
    assert (contents(index.packages), index.posts) == (wheels, 7)
    assert wheels.items() <= contents(tmp_path / "latest").items()


def test_another_hash_stops_the_release_before_its_first_file(tmp_path, index, wheels):
    (index.packages / max(wheels)).write_bytes(b"other")
    result = index.upload(tmp_path, **final())
    assert (result.status, f"[name-taken] {max(wheels)}" in result.output) == (1, True)
    assert index.posts == 0
    assert not (tmp_path / "final").exists()


@pytest.mark.parametrize("status", [200, 500])
def test_a_file_that_was_stored_damaged_is_an_error(tmp_path, index, wheels, status):
    def damage(handler):
        (index.packages / min(wheels)).write_bytes(wheels[min(wheels)][:-1])
        handler.answer(status)

    index.faults["POST"] = [damage]
    result = index.upload(tmp_path)
    assert (result.status, "holds another file" in result.output) == (1, True)


def test_a_yes_that_stored_nothing_is_not_a_pass(tmp_path, index, wheels):
    index.faults["POST"] = [answer(200)]
    result = index.upload(tmp_path)
    assert (result.status, "does not list it" in result.output) == (3, True)


def test_an_index_that_lists_late_is_waited_for(tmp_path, index, wheels):
    index.faults = {"POST": [store_then(answer(504))], "GET": [answer(500), *[answer(404)] * 6]}
    result = index.upload(tmp_path)
    assert (result.status, "already exists" in result.output) == (0, True), result.output
    assert contents(index.packages) == wheels


def test_a_wheel_that_twine_refuses_stops_the_release(tmp_path, index, wheels):
    metadata = "Requires-Dist: numpy>=1.23\nColour: blue\n"
    build(tmp_path / "out", "cp312", contents={"metadata": metadata})
    result = index.upload(tmp_path)
    assert (result.status, "twine refuses it" in result.output, index.posts) == (1, True, 0)


@pytest.mark.parametrize("way", ["token", "variables", "env file", "options", "url", "pypirc"])
def test_each_way_to_log_in_works_and_stays_secret(tmp_path, index, wheels, way):
    url, args = "TFCI_ARTIFACT_FINAL_PYPI_URL", "TFCI_ARTIFACT_FINAL_PYPI_ARGS"
    twine = {"TWINE_REPOSITORY_URL": index.url, "TWINE_USERNAME": "ann", "TWINE_PASSWORD": PASSWORD}
    (tmp_path / "login").write_text("".join(f"export {k}={v}\n" for k, v in twine.items()))
    (tmp_path / ".pypirc").write_text(
        f"[distutils]\nindex-servers = ours\n[ours]\nrepository = {index.url}\n"
        f"username = ann\npassword = {PASSWORD}\n"
    )
    login = {
        "token": index.login,
        "variables": twine,
        "env file": {"TFCI": "./login"},
        "options": {args: f"--skip-existing --repository-url {index.url} -u ann -p {PASSWORD}"},
        "url": {url: index.url.replace("//", f"//ann:{PASSWORD}@")},
        "pypirc": {args: "--repository ours"},
    }[way]
    index.faults["POST"] = [echo_login]
    result = index.upload(tmp_path, login=login)
    assert result.status == 1
    assert re.search(r"Basic \*\*\* is \w+:\*\*\*", result.output), result.output
    assert index.upload(tmp_path, login=login).status == 0
    assert contents(index.packages) == wheels


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("URL", "", "no index is named"),
        ("URL", "ftp://127.0.0.1/", "Invalid repository URL"),
        ("INDEX_URL", "simple", "starts with https://"),
        ("TOKEN", "", "Cannot log in"),
        ("TOKEN", "wrong-password", "403"),
        ("TOKEN", "pass\u2013word", "HTTP cannot carry"),
        ("ARGS", "--colour", "unrecognized arguments: --colour"),
        ("ARGS", "--sign", "--sign is not supported"),
    ],
)
def test_bad_settings_are_named_and_not_tried_again(
    tmp_path, index, wheels, setting, value, message
):
    result = index.upload(tmp_path, **{f"TFCI_ARTIFACT_FINAL_PYPI_{setting}": value})
    assert (result.status, message in result.output, result.waits) == (2, True, []), result.output
    assert contents(index.packages) == {}


def test_an_index_that_is_down_is_the_machines_fault(tmp_path, index, wheels):
    index.faults["GET"] = [drop] * 2
    result = index.upload(tmp_path, TFCI_UPLOAD_RETRIES=1)
    assert (result.status, len(result.waits), index.posts) == (3, 1, 0)


def test_another_server_gets_no_login_and_a_fallback_is_not_followed(tmp_path, index, wheels):
    with running(Proxy(index.behind, index.packages)) as other:
        index.faults["GET"] = [answer(303, Location=f"{other.url}simple/demo-pkg/")] * 2
        assert index.upload(tmp_path, "--dry-run").status == 0
        assert other.seen == []
        result = index.upload(tmp_path, TFCI_ARTIFACT_FINAL_PYPI_INDEX_URL=f"{other.url}simple")
        assert result.status == 0
        assert set(other.seen) == {("GET", None)}


def test_a_file_is_downloaded_if_the_index_gives_no_sha256(tmp_path, index, wheels):
    def without_hashes(handler):
        status, body = handler.forward()
        handler.answer(status, re.sub(rb"#sha256=\w+", b"#md5=00", body))

    for name, data in wheels.items():
        (index.packages / name).write_bytes(data)
    index.faults["GET"] = [without_hashes] * 20
    assert (index.upload(tmp_path).status, index.posts) == (0, 0)
    (index.packages / max(wheels)).write_bytes(b"other")
    assert index.upload(tmp_path).status == 1


def test_both_forms_of_a_page_give_the_same_links():
    name, href, digest = "a-1+x-py3-none-any.whl", "../../f/a-1%2Bx-py3-none-any.whl", "ab" * 32
    as_json = json.dumps({"files": [{"filename": name, "url": href, "hashes": {"sha256": digest}}]})
    for text, kind in ((as_json, "v1+json"), (f'<a href="{href}#sha256={digest}">a</a>', "html")):
        links = simple.parse_page(text, kind, "https://index.test/simple/a/")
        assert links == {name: ("https://index.test/f/a-1%2Bx-py3-none-any.whl", digest)}


def test_the_simple_index_is_found_beside_the_upload_url():
    assert simple.beside("https://upload.pypi.org/legacy/") == "https://pypi.org/simple/"
    assert simple.beside("https://test.pypi.org/legacy/") == "https://test.pypi.org/simple/"
    assert simple.beside("https://index.test/team") == "https://index.test/team/simple/"
