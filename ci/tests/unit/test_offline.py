"""The guard in conftest.py notices a unit test that is not offline."""

import os

import pytest
import requests


def test_a_download_is_noticed(tripwire):
    with pytest.raises(requests.ConnectionError):
        requests.get("http://example.invalid/file", timeout=30)
    with pytest.raises(pytest.fail.Exception, match=r"GET http://example\.invalid/file"):
        tripwire.check()


def test_a_call_to_the_engine_is_noticed(tripwire):
    with pytest.raises(requests.ConnectionError):
        requests.get(os.environ["DOCKER_HOST"].replace("tcp:", "http:") + "/_ping", timeout=30)
    with pytest.raises(pytest.fail.Exception, match="GET /_ping"):
        tripwire.check()


def test_an_installed_toolchain_is_noticed(tripwire):
    assert os.environ["TFCI_CACHE_DIR"] == str(tripwire.cache.root)
    (tripwire.cache.toolchains / "cc").mkdir(parents=True)
    with pytest.raises(pytest.fail.Exception, match="toolchains/cc"):
        tripwire.check()
