import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfci.base.errors import UsageError
from tfci.base.sizes import format_size, parse_size


@settings(derandomize=True)
@given(st.integers(0, 10**15 - 1), st.sampled_from(list(enumerate("ckMG"))))
def test_units_are_powers_of_1024(number, unit):
    assert parse_size(f"{number}{unit[1]}") == number * 1024 ** unit[0]


def test_fractions_are_exact():
    assert parse_size("1.5G") == 3 << 29
    assert parse_size("0.1k") == 102


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("260", "260M"),
        ("260MB", "260M"),
        ("260 MiB", "260M"),
        ("1.5 gb", "1.5G"),
        ("900 bytes", "900c"),
        ("10M\n", "10M"),
        ("-1M", "240M"),
        ("1,5G", "240M"),
        ("5T", "240M"),
        ("", "240M"),
    ],
)
def test_a_near_miss_is_refused_with_what_was_meant(text, meant):
    with pytest.raises(UsageError, match="is not a size") as caught:
        parse_size(text)
    assert f"such as {meant}:" in caught.value.hint


@settings(derandomize=True)
@given(st.text() | st.text("0123456789.ckmMGB "))
def test_any_text_is_a_size_or_gets_a_hint_that_is_one(text):
    try:
        size = parse_size(text)
    except UsageError as error:
        size = parse_size(error.hint.partition("such as ")[2].partition(":")[0])
    assert size >= 0


@settings(derandomize=True)
@given(st.integers(-(2**40) + 2**27, 2**40 - 2**27) | st.integers(2**20 - 99, 2**20 + 99))
def test_a_formatted_size_is_close_and_in_the_largest_unit(size):
    number, name = format_size(size).split()
    unit = 1024 ** ["B", "KiB", "MiB", "GiB"].index(name)
    assert abs(float(number) * unit - size) <= unit * 0.0501
    assert abs(float(number)) < 1024
