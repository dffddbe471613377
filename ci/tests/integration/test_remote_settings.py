"""The remote settings and the credential helper, with no Bazel."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import HOST, clean_environ
from support import REPO
from tfci.backends.bazel.remote import configured, credentials
from tfci.backends.bazel.remote.options import bazel_options
from tfci.backends.bazel.version import choose
from tfci.base.errors import UsageError
from tfci.cli.context import Context
from tfci.settings import Value

URL = "grpc://127.0.0.1:9"
SECRET = "open-sesame-0123"


def settings(addons, **variables):
    named = {f"TFCI_{name}": value for name, value in variables.items()}
    return Context(clean_environ(TFCI=f"{HOST},{addons}", **named), REPO).settings()


@pytest.mark.parametrize(
    ("addon", "missing"),
    [("remote_cache", "CACHE"), ("remote_cache_push", "CACHE"), ("rbe", "EXECUTOR")],
)
def test_an_endpoint_has_no_default(fresh, addon, missing):
    result = fresh.tfci("wheel", "--dry-run", TFCI=f"{HOST},{addon}")
    result.expect(2, f"TFCI_REMOTE_{missing}_URL is not set")


def test_an_endpoint_alone_changes_nothing():
    assert configured(settings("disk_cache", REMOTE_CACHE_URL=URL)) is None


@pytest.mark.parametrize(
    ("addon", "variables", "said"),
    [
        ("remote_cache", {"CACHE_URL": "127.0.0.1:9"}, "not a server's address"),
        ("remote_cache", {"CACHE_URL": "grpc://127.0.0.1:99999"}, "not a server's address"),
        ("remote_cache", {"CACHE_URL": f"{URL}/path"}, "not a server's address"),
        ("remote_cache", {"CACHE_URL": "grpc://$(id):9"}, "not a server's address"),
        ("remote_cache", {"CACHE_URL": f"http://me:{SECRET}@127.0.0.1:9"}, "Bazel would record"),
        ("rbe", {"EXECUTOR_URL": "http://127.0.0.1:9"}, "one of grpc, grpcs."),
        ("rbe", {"EXECUTOR_URL": URL, "TOKEN": f"{SECRET}\nmore"}, "one line"),
        ("rbe", {"EXECUTOR_URL": URL, "AUTH_HEADER": "a b"}, "header's name"),
        ("rbe", {"EXECUTOR_URL": "grpc://[::1]:9", "TOKEN": SECRET}, "IPv6"),
    ],
)
def test_a_bad_setting_is_refused(fresh, addon, variables, said):
    named = {f"TFCI_REMOTE_{name}": value for name, value in variables.items()}
    result = fresh.tfci("wheel", "--dry-run", TFCI=f"{HOST},{addon}", **named).expect(2, said)
    assert SECRET not in result.text


@pytest.fixture(scope="module")
def reading():
    return settings("remote_cache")


@given(st.sampled_from(["grpc://", "https://", ""]), st.text("a1.:/[]@$ '\n-é", max_size=12))
def test_any_address_is_refused_or_safe_in_a_command(reading, scheme, rest):
    reading.values["TFCI_REMOTE_CACHE_URL"] = Value(scheme + rest, "exported")
    try:
        endpoint = configured(reading).cache
    except UsageError:
        return
    assert not set(endpoint.url) & set("@$ '\né")
    reading.values["TFCI_REMOTE_CACHE_URL"] = Value(endpoint.url, "exported")
    assert configured(reading).cache == endpoint


@pytest.mark.parametrize(
    ("addon", "read_only", "pushes"),
    [
        ("remote_cache", "0", False),
        ("remote_cache_push", "0", True),
        ("remote_cache_push", "1", False),
        ("rbe", "0", False),
    ],
)
def test_only_the_push_file_uploads(addon, read_only, pushes):
    urls = {"REMOTE_CACHE_URL": URL, "REMOTE_EXECUTOR_URL": URL}
    remote = configured(settings(addon, READ_ONLY_ENABLE=read_only, **urls))
    bazel = choose(settings(addon), Context(clean_environ(), REPO).toolchain())
    options = bazel_options(remote, REPO, bazel, jobs=1, jobs_are_fixed=False)
    assert ("--noremote_upload_local_results" not in options) == pushes
    assert (f"--remote_executor={URL}" in options) == (addon == "rbe")


def test_a_dry_run_shows_the_server_and_no_token(fresh):
    variables = {
        "TFCI_REMOTE_EXECUTOR_URL": URL,
        "TFCI_REMOTE_TOKEN": SECRET,
        "TFCI": f"{HOST},rbe",
    }
    plan = fresh.tfci("wheel", "--dry-run", **variables).expect(0, "--config=rbe_base", URL)
    assert SECRET not in plan.text + fresh.tfci("env", "--json", **variables).expect(0).text


def test_rbe_refuses_a_compiler_that_is_no_input(fresh):
    fresh.write("MODULE.bazel", "")
    result = fresh.tfci("wheel", "--dry-run", TFCI=f"{HOST},rbe", TFCI_REMOTE_EXECUTOR_URL=URL)
    result.expect(2, "a remote worker does not have")


def test_the_helper_gets_the_token_only_while_the_run_lasts(tmp_path):
    folder = tmp_path / ("a long name " * 12)
    credentials.write_helper(folder / "helper", sys.executable)
    variables = {"REMOTE_CACHE_URL": URL, "REMOTE_TOKEN": SECRET, "REMOTE_AUTH_HEADER": "x-key"}
    with credentials.serving(
        configured(settings("remote_cache", **variables)).headers, folder
    ) as env:
        answer = subprocess.check_output([folder / "helper", "get"], input=b"{}", env=env)
        assert os.stat(env[credentials.SOCKET_VARIABLE]).st_mode & 0o077 == 0
    assert json.loads(answer) == {"headers": {"x-key": [SECRET]}}
    assert [path.name for path in folder.iterdir()] == ["helper"]
