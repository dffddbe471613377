import os

import pytest


def test_on_cpu():
    assert os.cpu_count()


@pytest.mark.skipif(not os.path.exists("tests/device.txt"), reason="there is no device")
def test_on_gpu():
    assert os.path.getsize("tests/device.txt")
