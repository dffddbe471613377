import pytest


def test_sum():
    assert sum([1, 2]) == 3


@pytest.mark.skip(reason="it shows a skip")
def test_skipped():
    raise AssertionError
