"""What `--failed` remembers, and what `--changed-since` takes for changed."""

import pytest

from support import write_files
from tfci.backends.bazel.failures import Failures
from tfci.backends.bazel.links import with_aliases
from tfci.backends.bazel.test_log import unfinished_gtest_case
from tfci.engine.record import CaseRecord, TargetRecord

FILTER = ["--test_filter=b"]


@pytest.fixture
def run(tmp_path):
    """Enters a run of //:t with these cases, and returns whether it is still remembered."""
    failures = Failures(tmp_path / "failures.json")

    def run(options=(), status="", **cases):
        status = status or ("failed" if "failed" in cases.values() else "passed")
        cases = [CaseRecord(name=name, status=outcome) for name, outcome in cases.items()]
        record = TargetRecord(label="//:t", status=status, cases=cases)
        failed = [] if status == "passed" else ["//:t"]
        failures.update(["//:t"], [record], failed=failed, options=options)
        return failures.load() == ["//:t"]

    return run


def test_a_failure_stays_until_that_case_passes(run):
    assert run(a="failed", b="failed")
    assert run(FILTER, b="failed")
    assert run(FILTER, b="passed")
    assert run(a="skipped", b="passed")
    assert not run(["--test_arg=-ka"], a="passed")


def test_a_case_that_was_deleted_is_forgotten(run):
    assert run(["--test_env=A=1"], a="failed", b="passed")
    assert not run(["--test_env=A=1"], b="passed")


def test_a_target_that_did_not_finish_needs_a_whole_run(run):
    assert run(status="timeout", b="failed")
    assert run(FILTER, b="passed")
    assert not run(a="passed", b="passed")


def test_a_list_without_details_is_read(run, tmp_path):
    write_files(tmp_path, {"failures.json": '{"schema_version": 1, "labels": ["//:t"]}'})
    assert Failures(tmp_path / "failures.json").load() == ["//:t"]
    assert not run(a="passed")


def test_a_change_is_seen_under_each_name_that_links_give_it(tmp_path):
    write_files(tmp_path, {"own/a b.txt": "", "other.txt": "", "r/.keep": ""})
    links = {"r/one": "../own/a b.txt", "two": "r/one", "folder": tmp_path / "own"}
    links |= {"three": "folder/a b.txt", "apart": "other.txt", "broken": "absent", "self": "self"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)

    def aliases(file):
        return set(with_aliases(tmp_path, [file], output_dir=tmp_path / "out")) - {file}

    assert aliases("own/a b.txt") == {"r/one", "two", "folder/a b.txt", "three"}
    assert aliases("r/one") == {"two"}
    assert aliases("folder") == {"three"}
    for name in "xyz":
        (tmp_path / name).symlink_to(".")
    assert aliases("other.txt") == {"apart", "x/other.txt", "y/other.txt", "z/other.txt"}


def test_googletests_log_names_the_case_that_did_not_end():
    log = "[ RUN      ] A.First\n[       OK ] A.First (0 ms)\n"
    assert unfinished_gtest_case(log) == ""
    assert unfinished_gtest_case(f"{log}[ RUN      ] P/A.Hangs/0\nsaid") == "P/A.Hangs/0"
