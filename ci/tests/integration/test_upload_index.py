"""`tfci upload` against real indexes on loopback."""

import html
import json
import os
import re
import subprocess
import sys

import pytest
import requests

from indexes import (
    PASSWORD,
    Proxy,
    answer,
    drop,
    echo_login,
    free_port,
    hang,
    listening,
    relay,
    running,
    serving_pypiserver,
    store_then,
)
from output_folders import build, build_archive, build_sdist, contents, final, upload
from support import REPO
from tfci.release import simple


@pytest.fixture(scope="module")
def pypiserver(tmp_path_factory):
    with serving_pypiserver(tmp_path_factory.mktemp("pypiserver")) as server:
        yield server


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


def test_an_sdist_goes_alone_or_after_the_wheels(tmp_path, index):
    sdist = build_sdist(tmp_path / "out")
    wheel = build(tmp_path / "other")
    planned = index.upload(tmp_path, "other", "--dry-run").output
    assert planned.index(f"send    {wheel.name}") < planned.index(f"send    {sdist.name}")
    assert index.upload(tmp_path).status == 0
    assert contents(index.packages) == {sdist.name: sdist.read_bytes()}
    assert index.upload(tmp_path, "other").output.endswith("1 file stored, 1 already there.\n")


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
    assert (result.status, "does not list it after 6 min" in result.output) == (3, True)


def test_a_new_projects_cached_404_is_waited_out_with_no_retry_and_no_second_upload(
    tmp_path, index, wheels
):
    # Two looks for the plan, one before each file is sent, and then the polls.
    index.faults["GET"] = [answer(404)] * (4 + 9)
    result = index.upload(tmp_path, TFCI_UPLOAD_RETRIES=0)
    assert (result.status, index.posts) == (0, 2), result.output
    assert sum(result.waits) > 60


@pytest.mark.parametrize("method", ["POST", "GET"])
@pytest.mark.parametrize(
    ("status", "reason", "exit_status", "is_login"),
    [
        (403, "Project quota of 10 GB exceeded.", 1, False),
        (403, "The user 'ann' isn't allowed to upload to project 'demo-pkg'.", 1, False),
        (403, "The owner of the API token used has no two-factor authentication.", 1, False),
        (403, "Invalid or non-existent authentication information.", 2, True),
        (403, "Your token has expired.", 2, True),
        (403, "Access was denied", 2, True),
        (401, "Who are you?", 2, True),
        (400, "Size must be < 5 MB & > 0.", 1, False),
        (413, "Too large for this plan.", 1, False),
        (429, "Only 5 new projects an hour.", 3, False),
        (507, "Volume pool-7 is full.", 3, False),
    ],
)
def test_a_refusal_is_quoted_and_the_login_is_blamed_only_for_its_own_faults(
    tmp_path, index, wheels, method, status, reason, exit_status, is_login
):
    page = f"<html><style>p {{color: red}}</style><body><p>{html.escape(reason)}</p></body></html>"
    index.faults[method] = [answer(status, page.encode())] * 9
    result = index.upload(tmp_path, TFCI_UPLOAD_RETRIES=1)
    assert (result.status, "TWINE_PASSWORD" in result.output) == (exit_status, is_login)
    assert reason in result.output.partition("tfci: error")[2]
    assert "color" not in result.output


def test_a_refusal_is_not_lost_when_the_look_after_it_fails_too(tmp_path, index, wheels):
    def refuse(handler):
        index.faults["GET"] = [answer(500)] * 9
        handler.answer(400, b"Unknown classifier.")

    index.faults["POST"] = [refuse]
    result = index.upload(tmp_path)
    assert (result.status, "Unknown classifier." in result.output) == (1, True)


def test_a_redirected_upload_says_where_to(tmp_path, index, wheels):
    index.faults["POST"] = [answer(308, Location=f"{index.url}moved/")]
    result = index.upload(tmp_path)
    assert (result.status, f"{index.url}moved/" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("upload_path", "simple_path"),
    [
        ("legacy/", "simple"),
        ("org/project/_packaging/feed/pypi/upload/", "org/project/_packaging/feed/pypi/simple"),
        ("artifactory/api/pypi/local", "artifactory/api/pypi/local/simple"),
        ("api/v4/projects/7/packages/pypi", "api/v4/projects/7/packages/pypi/simple"),
        ("ann/dev/", "ann/dev/+simple"),
        ("repository/hosted/", "repository/hosted/simple"),
    ],
    ids=["Warehouse", "Azure Artifacts", "Artifactory", "GitLab", "devpi", "another"],
)
def test_the_simple_api_is_found_where_each_kind_of_index_has_it(
    tmp_path, index, wheels, upload_path, simple_path
):
    def moved(handler):
        paths = {f"/{upload_path}": "/", f"/{simple_path}/demo-pkg/": "/simple/demo-pkg/"}
        if handler.path not in paths:
            return handler.answer(404)
        handler.path = paths[handler.path]
        return relay(handler)

    index.faults = {"GET": [moved] * 99, "POST": [moved] * 2}
    url = {"TFCI_ARTIFACT_FINAL_PYPI_URL": index.url + upload_path}
    result = index.upload(tmp_path, **url)
    assert (result.status, result.waits) == (0, []), result.output
    assert index.upload(tmp_path, **url).output.endswith("0 files stored, 2 already there.\n")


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
    assert simple.beside("https://upload.pypi.org/legacy/") == ["https://pypi.org/simple/"]
    assert simple.beside("https://test.pypi.org/legacy/") == ["https://test.pypi.org/simple/"]
    assert simple.beside("https://index.test/team") == ["https://index.test/team/simple/"]


@pytest.mark.slow
def test_a_real_devpi_takes_a_release_once_and_says_why_it_refuses(tmp_path, wheels):
    programs, port = tmp_path / "venv" / "bin", free_port()
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "-q", "devpi-server==6.22.0"], check=True)
    state = ["--serverdir", tmp_path / "devpi"]
    first = [programs / "devpi-init", *state, "--no-root-pypi", "--root-passwd", PASSWORD]
    subprocess.run(first, check=True, capture_output=True)
    command = [programs / "devpi-server", *state, "--offline-mode", f"--listen=127.0.0.1:{port}"]
    url = f"http://127.0.0.1:{port}/root/dev"
    with listening(command, port, tmp_path), requests.Session() as session:
        session.trust_env = False
        # A volatile index lets a file be overwritten, so only the look beforehand protects it.
        config = {"bases": [], "volatile": True}
        session.put(url, json=config, auth=("root", PASSWORD)).raise_for_status()

        def publish(folder="out", password=PASSWORD):
            twine = {"TWINE_REPOSITORY_URL": f"{url}/", "TWINE_USERNAME": "root"}
            on = {"TFCI_ARTIFACT_FINAL_PYPI_ENABLE": 1}
            return upload(tmp_path, folder, TWINE_PASSWORD=password, **twine, **on)

        refused = publish(password="not-the-password")
        assert (refused.status, "TWINE_PASSWORD" in refused.output) == (2, True), refused.output
        assert publish().output.endswith("2 files stored, 0 already there.\n")
        assert publish().output.endswith("0 files stored, 2 already there.\n")
        build(tmp_path / "other", contents={"library": b"other"})
        assert "[name-taken]" in publish("other").output
