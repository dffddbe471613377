import pytest

from tfci.toolchain import lock
from tfci.verify import pythons
from tfci.verify.subject import read_subject
from wheel_factory import make_wheel


@pytest.mark.parametrize(
    ("tag", "allowed", "claimed", "first"),
    [
        ("py3-none-any", "", 0, "3.8"),
        ("py2.py3-none-any", ">=2.7, !=3.0.*, !=3.1.*", 2, "3.8"),
        ("py3-none-any", ">=3.9.2", 9, "3.9"),
        ("py3-none-any", ">=3.40", 40, None),
        ("cp36-abi3-linux_x86_64", "", 6, "3.8"),
        ("cp39-abi3-linux_x86_64", ">=3.11", 11, "3.11"),
        ("cp37-cp37m-linux_x86_64", "", 7, None),
        ("cp314-cp314-linux_x86_64", "", 14, "3.14"),
        ("cp314-cp314t-linux_x86_64", "", 14, "3.14t"),
        ("pp311-pypy311_pp73-linux_x86_64", "", None, None),
    ],
)
def test_the_oldest_python(tmp_path, tag, allowed, claimed, first):
    metadata = f"Requires-Python: {allowed}\n"
    wheel = read_subject(make_wheel(tmp_path, tag=tag, metadata=metadata)).wheel
    fitting = pythons.candidates(wheel, lock.load(), "")
    assert (pythons.oldest_claimed(wheel), next(map(str, fitting), None)) == (claimed, first)
    assert not pythons.fits_no_python(wheel)


@pytest.mark.parametrize(
    ("tag", "fits_none"), [("cp311-cp311-win_amd64", True), ("py2.py3-none-any", False)]
)
def test_a_range_that_excludes_the_tags(tmp_path, tag, fits_none):
    wheel = read_subject(make_wheel(tmp_path, tag=tag, metadata="Requires-Python: <3\n")).wheel
    assert pythons.fits_no_python(wheel) == fits_none
