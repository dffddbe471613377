import contextlib
import importlib
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))
support = importlib.import_module("cluster_support")


@pytest.fixture
def spawn():
    """spawn(code, *arguments, env={}) starts a Process, which is killed after the test."""
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(support.Process(*args, **options))


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return support.Authority(tmp_path_factory.mktemp("an authority"))
