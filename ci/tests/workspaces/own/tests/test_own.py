import sys

from own import built_by


def test_its_own_python_built_it():
    assert sys.version_info.minor == built_by.MINOR
