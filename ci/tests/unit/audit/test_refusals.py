"""Damaged and oversized input gets a refusal, never a traceback; the readers are fuzzed."""

import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzing import EDITS, SEEDED, audit, mutate, survives
from tfci.audit import listing
from tfci.audit.binary import CorruptError, Strings
from tfci.base.errors import UsageError
from wheel_factory import make_wheel, poke


def directory_entry(data, name):
    return data.rindex(name.encode()) - 46


@pytest.mark.parametrize(
    ("field", "layout", "value", "words"),
    [
        (8, "H", 1, "encrypted"),
        (10, "H", zipfile.ZIP_BZIP2, "unusual compression"),
        (16, "I", 1, "CRC"),
        (20, "I", 5, "ends after"),
        (20, "I", 1 << 30, "past the end"),
        (24, "I", 10, "expands past its declared 10 bytes"),
        (42, "I", 0, "overlaps"),
        (46, "B", ord("x"), "differs from the directory"),
    ],
)
def test_a_directory_that_lies(tmp_path, field, layout, value, words):
    wheel = make_wheel(tmp_path, {"demo/data": "abc" * 999})
    data = wheel.read_bytes()
    wheel.write_bytes(poke(data, directory_entry(data, "demo/data") + field, layout, value))
    with pytest.raises(UsageError, match=words):
        audit(wheel)


def test_an_archive_that_expands_past_the_limit(tmp_path):
    wheel = make_wheel(tmp_path)
    with (
        zipfile.ZipFile(wheel, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("demo/zeros", "w") as stream,
    ):
        for _ in range(257):
            stream.write(bytes(1 << 20))
    with pytest.raises(UsageError, match=r"257\.0 MiB, past the limit of 256\.0 MiB.*demo/zeros"):
        audit(wheel)


def test_too_many_members(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MAX_MEMBERS", 3)
    with pytest.raises(UsageError, match="4 members; the limit is 3"):
        audit(make_wheel(tmp_path))


def test_a_huge_metadata_file(tmp_path):
    with pytest.raises(UsageError, match=r"METADATA is 33\.0 MiB, past the limit of 32\.0 MiB"):
        audit(make_wheel(tmp_path, metadata="\n" * (33 << 20)))


def test_a_file_that_is_missing_or_misnamed(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        audit(tmp_path / "demo-1.0-py3-none-any.whl")
    with pytest.raises(UsageError, match="is not a file"):
        audit(tmp_path)
    with pytest.raises(UsageError, match="not named like a wheel"):
        audit(make_wheel(tmp_path).rename(tmp_path / "demo.whl"))


def test_corrupt_test_data_is_only_a_warning(tmp_path):
    (item,) = audit(make_wheel(tmp_path, {"demo/sample.bin": b"\x7fELF"})).findings
    assert (item.rule, item.severity) == ("unloadable", "warning")


def test_names_that_share_one_long_string_are_refused():
    strings = Strings(b"x" * 100_000 + b"\0")
    with pytest.raises(CorruptError, match="many times longer"):
        list(map(strings.text, range(100_000)))
    with pytest.raises(CorruptError, match="many times longer"):
        Strings(b"x" * 100_000 + b"\0").raw(range(100))


@settings(SEEDED, max_examples=400)
@given(edits=EDITS)
def test_fuzzed_archives(tmp_path, edits):
    wheel = make_wheel(tmp_path, {"demo/ü": "abc" * 50})
    wheel.write_bytes(mutate(wheel.read_bytes(), edits))
    survives(wheel)


@settings(SEEDED)
@given(data=st.binary(max_size=40), offsets=st.lists(st.integers(0, 45), max_size=5))
def test_a_name_runs_from_its_offset_to_the_next_nul(data, offsets):
    tails = [data[offset:] for offset in offsets]
    if all(b"\0" in tail for tail in tails):
        assert Strings(data).raw(offsets) == [tail.partition(b"\0")[0] for tail in tails]
    else:
        with pytest.raises(CorruptError, match="outside its string table"):
            Strings(data).raw(offsets)
