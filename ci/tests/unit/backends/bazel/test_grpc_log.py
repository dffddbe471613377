"""The log of Bazel's calls to a cache. test_remote.py reads one that Bazel wrote."""

from hypothesis import given
from hypothesis import strategies as st

from tfci.backends.bazel.remote import grpc_log


def sized(content):
    return bytes([len(content)]) + content


def call(method, code=0):
    status = b"\x08" + bytes([code]) + b"\x12" + sized(b"no token\nmore") if code else b""
    return sized(b"\x12" + sized(status) + b"\x1a" + sized(b"Service/" + method))


def refusal(folder, content):
    (folder / "log").write_bytes(content)
    return grpc_log.refusal(["--jobs=2", f"{grpc_log.OPTION}{folder / 'log'}"])


def test_only_a_cache_that_never_let_bazel_in_is_reported(tmp_path):
    refused = call(b"GetCapabilities", 16)
    assert refusal(tmp_path, refused * 2) == "no token (gRPC status 16)"
    assert refusal(tmp_path, refused + call(b"GetCapabilities")) == ""
    assert refusal(tmp_path, call(b"GetCapabilities") + call(b"GetActionResult", 5)) == ""
    assert refusal(tmp_path, b"") == grpc_log.refusal([]) == ""


@given(st.binary())
def test_a_damaged_log_is_no_error(tmp_path_factory, content):
    assert refusal(tmp_path_factory.mktemp("log"), content) == ""
