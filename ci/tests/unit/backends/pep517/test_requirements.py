"""What a build asks for: Python packages, system packages, and whether it must run at all."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfci.backends.pep517 import requires
from tfci.backends.pep517.inside.package_managers import missing_packages
from tfci.backends.pep517.steps import suits
from tfci.backends.pip_settings import as_config
from tfci.base.errors import UsageError


def test_a_lone_setup_py_needs_setuptools(tmp_path):
    assert requires.declared(tmp_path) == ("setuptools>=40.8.0",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('\ufeff[build-system]\nrequires = ["a"]', "byte order mark"),
        ('[build-system]\nrequires = "a"', "not a list of strings"),
        ("[build-system]\n", "not a list of strings"),
        ('[build-system]\nrequires = ["--index-url=x"]', "not a requirement"),
        ("[build-system", "not valid TOML"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "pyproject.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        requires.declared(tmp_path)


@pytest.mark.parametrize(
    ("wheel", "pythons"),
    [
        ("a-1-py2.py3-none-any.whl", ["3.10", "3.11", "3.12"]),
        ("a-1-py3-none-linux_x86_64.whl", ["3.10", "3.11", "3.12"]),
        ("a-1-7-cp311-abi3-linux_x86_64.whl", ["3.11", "3.12"]),
        ("a-1-cp311-cp311-linux_x86_64.whl", ["3.11"]),
    ],
)
def test_which_pythons_a_wheel_serves(wheel, pythons):
    assert [python for python in ("3.10", "3.11", "3.12") if suits(wheel, python)] == pythons


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("install -y libffi-devel gcc-c++ cmake3", ["libffi"]),
        (
            "-y -o Acquire::Retries=3 install libssl-dev libyaml-dev=0.2 zlib1g-dev",
            ["openssl", "yaml"],
        ),
        ("add --no-cache --virtual .deps gmp-dev gmp-static", ["gmp"]),
        ("install zlib-devel", []),
        ("update", []),
    ],
)
def test_a_package_managers_call_is_put_in_conda_forges_names(line, missing):
    assert missing_packages(line.split(), locked=["zlib"]) == missing


@given(st.lists(st.from_regex(r"[a-z][a-z0-9]{0,8}(-devel|-dev)?", fullmatch=True), max_size=5))
def test_locking_what_is_named_as_missing_lets_the_call_pass(packages):
    call = ["install", "-y", *packages]
    assert missing_packages(call, locked=missing_packages(call, locked=[])) == []


def test_hooks_get_pips_index_and_nothing_else_of_its_settings():
    listing = (
        ":env:.index-url='https://b.invalid/simple?a=1'\nglobal.index-url='https://a.invalid'\n"
        "global.constraint='/etc/held.txt'\nglobal.find-links='\\n/a\\n/b'\n"
    )
    assert as_config(listing).splitlines() == [
        "[global]",
        "index-url = https://b.invalid/simple?a=1",
        "find-links = /a /b",
    ]
