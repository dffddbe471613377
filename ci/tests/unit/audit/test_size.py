"""The size limit, and growth over a baseline."""

import random

import pytest

from tfci.audit.size import changes, check_size
from tfci.base.errors import UsageError
from tfci.base.sizes import parse_growth
from wheel_factory import make_wheel


def noise(size):
    return random.Random(size).randbytes(size)


@pytest.fixture
def old(tmp_path):
    files = {"demo/same": noise(90_000), "demo/gone": noise(500), "l/a-0123abcd.so.1": noise(9000)}
    return make_wheel(tmp_path, files)


@pytest.fixture
def new(tmp_path):
    files = {
        "demo/same": noise(90_000),
        "demo/new": noise(3000),
        "l/a-89abcdef.so.1": noise(19_240),
    }
    return make_wheel(tmp_path, files, version="1.1")


def test_the_limit_is_on_the_file_to_the_byte(new):
    size = new.stat().st_size
    assert check_size(new, limit=size) == check_size(new, limit=None) == []
    (item,) = check_size(new, limit=size - 1)
    assert (item.rule, item.severity) == ("size", "error")
    assert "1 bytes over" in item.message
    assert "compressed: demo/same (87.9 KiB), l/a-89abcdef.so.1 (18.8 KiB)" in item.message


def test_growth_is_explained_across_renamed_files(old, new):
    found = [str(change) for change in changes(new, old) if abs(change.growth) > 100]
    assert found == [
        "l/a-89abcdef.so.1 (+10.0 KiB)",
        "demo/new (+2.9 KiB, new)",
        "demo/gone (-505 B, removed)",
    ]
    (item,) = check_size(new, limit=None, baseline=old)
    assert (item.rule, item.severity) == ("size-growth", "warning")
    assert found[0] in item.message
    assert check_size(old, limit=None, baseline=new) == []


@pytest.mark.parametrize(
    ("limit", "passes"),
    [("12k", False), ("13k", True), ("12%", False), ("13.5%", True), ("0%", False)],
)
def test_the_growth_limit(old, new, limit, passes):
    findings = check_size(new, limit=None, baseline=old, growth_limit=limit)
    assert [item.severity for item in findings] == ([] if passes else ["error"])


@pytest.mark.parametrize("text", ["", "5", "-5%", "%", "5MB", "1e9%"])
def test_a_malformed_growth_limit(text):
    with pytest.raises(UsageError, match="is not a growth limit"):
        parse_growth(text)


def test_a_growth_limit_needs_a_baseline_that_exists(new, tmp_path):
    with pytest.raises(UsageError, match="no baseline"):
        check_size(new, limit=None, growth_limit="5%")
    with pytest.raises(UsageError, match="does not exist"):
        check_size(new, limit=None, baseline=tmp_path / "absent.whl")
