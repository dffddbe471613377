import os

import who


def test_the_expected_tools_built_it():
    assert os.environ["EXPECTED_COMPILER"] == who.COMPILER
    assert who.BUILT_BY == "3.11"
