import contextlib
import os

import pytest

from tfci.backends.bazel.action_cache import ActionCache, trim
from tfci.base.errors import CheckError
from tfci.engine.record import TargetRecord


@pytest.mark.parametrize("outcome", ["passed", "flaky", "failed", "stopped"])
def test_only_a_clean_run_of_tests_leaves_its_cache(tmp_path, outcome):
    cache, tests = ActionCache(tmp_path / "tests"), []
    with contextlib.suppress(CheckError), cache.testing(tests):
        cache.folder.mkdir()
        if outcome == "stopped":
            raise CheckError("No test has a result.")
        tests.append(TargetRecord(label="//:a", status=outcome))
    with cache.testing([]):
        assert cache.folder.exists() == (outcome == "passed")


def test_the_oldest_entries_go_past_the_limit(tmp_path):
    folder = tmp_path / "builds" / "cas" / "00"
    folder.mkdir(parents=True)
    for name, used in {"a": 2, "b": 1, "c": 3}.items():
        (folder / name).write_text("four")
        os.utime(folder / name, (used, used))
    trim(tmp_path, limit=8)
    assert sorted(os.listdir(folder)) == ["a", "c"]
