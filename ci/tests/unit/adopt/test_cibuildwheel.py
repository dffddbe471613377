"""[tool.cibuildwheel] as values of TFCI_*. A slow test compares the reader with cibuildwheel's."""

import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cibuildwheel_tables import as_toml, tables
from tfci.adopt import cibuildwheel
from tfci.adopt.cibuildwheel import forms, keys, selectors
from tfci.backends.shell import shell_command
from tfci.base.errors import UsageError
from tfci.platforms import TARGETS
from tfci.settings.conventions import Value

TABLE = """\
[tool.cibuildwheel]
test-command = ["pytest {project}/tests", "python -m demo"]
test-requires = ["pytest", "numpy >= 2; python_version > '3.10'"]
test-extras = ["fast", "test"]
test-groups = "test docs"
test-sources = ["my tests", "data"]
before-all = "general"
before-build = '''
make one
make two
'''
environment = { CFLAGS = "-O2 $CFLAGS", LEVEL = 3 }
environment-pass = ["CI"]
config-settings = { setup-args = ["-Da=1", "-Db=two words"], mode = "fast" }

[tool.cibuildwheel.linux]
before-all = "for linux"

[tool.cibuildwheel.macos]
before-all = "for macos"

[[tool.cibuildwheel.overrides]]
select = "cp3{12,13}-*"
inherit = { test-command = "prepend", environment = "append", config-settings = "append" }
test-command = "first"
environment = "NEW=1"
config-settings = { setup-args = "-Dc=3" }
test-requires = "pytest 'a b'"

[[tool.cibuildwheel.overrides]]
select = "*-musllinux*"
before-all = "apk add x"
"""


@pytest.fixture
def read(tmp_path):
    def read(text, python="3.11", platform="linux_x86", name="pyproject.toml", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return cibuildwheel.read(tmp_path, python, TARGETS[platform], **options)

    return read


def texts(found):
    return {name.removeprefix("TFCI_"): value.text for name, value in found.values.items()}


def test_strings_lists_and_tables_become_variables(read):
    found = read(TABLE)
    values = texts(found)
    assert shlex.split(values.pop("WHL_TEST_REQUIRES")) == [
        "pytest",
        "numpy >= 2; python_version > '3.10'",
    ]
    assert values == {
        "WHL_TEST_COMMAND": "pytest {project}/tests && python -m demo",
        "WHL_TEST_EXTRAS": "fast test",
        "WHL_TEST_GROUPS": "test docs",
        "WHL_TEST_SOURCES": "'my tests' data",
        "BUILD_BEFORE_ALL": "for linux",
        "BUILD_BEFORE": "make one\nmake two",
        "BUILD_ENVIRONMENT": 'CFLAGS="-O2 $CFLAGS" LEVEL="3"',
        "PASS_ENV": "CI",
        "BUILD_CONFIG_SETTINGS": "setup-args=-Da=1 'setup-args=-Db=two words' mode=fast",
    }
    origin = found.values["TFCI_BUILD_BEFORE_ALL"].origin
    assert origin == "pyproject.toml [tool.cibuildwheel.linux] before-all"
    assert not found.warnings


def test_an_override_replaces_or_joins_for_the_builds_that_it_selects(read):
    found = read(TABLE, "3.13")
    values = texts(found)
    assert values["WHL_TEST_COMMAND"] == "first && pytest {project}/tests && python -m demo"
    assert values["WHL_TEST_REQUIRES"] == "pytest 'a b'"
    assert values["BUILD_ENVIRONMENT"] == 'CFLAGS="-O2 $CFLAGS" LEVEL="3" NEW=1'
    assert values["BUILD_CONFIG_SETTINGS"] == "mode=fast setup-args=-Dc=3"
    assert found.values["TFCI_WHL_TEST_COMMAND"].origin == (
        "pyproject.toml [[tool.cibuildwheel.overrides]] #1 test-command, "
        "then pyproject.toml [tool.cibuildwheel] test-command"
    )
    assert texts(read(TABLE, "3.13t")) == texts(read(TABLE, "3.11"))
    assert texts(read(TABLE, platform="macos_arm64"))["BUILD_BEFORE_ALL"] == "for macos"


@pytest.mark.parametrize(
    ("line", "python", "platform", "left_out_by"),
    [
        ('build = "cp311-*"', "3.11", "linux_x86", None),
        ('build = "cp311-*"', "3.12", "linux_x86", "build"),
        ('build = ""', "3.12", "linux_x86", None),
        ('build = ["cp3{10..12}-*"]\nskip = "pp* *-musllinux*"', "3.11", "linux_x86", None),
        ('skip = "cp31?t-*"', "3.14", "linux_x86", None),
        ('skip = "cp31?t-*"', "3.14t", "linux_x86", "skip"),
        ('skip = ["*_aarch64"]', "3.11", "linux_x86", None),
        ('skip = ["*_aarch64"]', "3.11", "linux_arm64", "skip"),
    ],
)
def test_build_and_skip_select_builds(read, line, python, platform, left_out_by):
    values = read(f"[tool.cibuildwheel]\n{line}", python, platform).values
    origin = f"pyproject.toml [tool.cibuildwheel] {left_out_by}"
    assert values == ({"TFCI_BUILD_SKIP": Value("1", origin)} if left_out_by else {})


@pytest.mark.parametrize(
    ("more", "origin"),
    [
        ('test-skip = "cp311-*"', "[tool.cibuildwheel] test-skip"),
        ('[tool.cibuildwheel.linux]\ntest-command = ""', "[tool.cibuildwheel.linux] test-command"),
    ],
)
def test_the_table_can_turn_off_its_tests_but_not_the_users(read, more, origin):
    table = f'[tool.cibuildwheel]\ntest-command = "pytest"\ntest-requires = "pytest"\n{more}'
    assert read(table).values["TFCI_WHL_TEST_SKIP"] == Value("1", f"pyproject.toml {origin}")
    assert texts(read(table, given=["TFCI_WHL_TEST_COMMAND"])) == {"WHL_TEST_REQUIRES": "pytest"}


def test_keys_that_matter_here_are_named_and_others_are_not(read):
    warnings = read("""
        [tool.cibuildwheel]
        test-comand = "pytest"
        manylinux-x86_64-image = "manylinux2014"
        manylinux-aarch64-image = "manylinux2014"
        xbuild-tools = ["cmake"]
        [tool.cibuildwheel.linux]
        repair-wheel-command = "mine"
        [tool.cibuildwheel.windows]
        archs = ["AMD64"]
        [[tool.cibuildwheel.overrides]]
        select = "*-macosx*"
        build-frontend = "pip"
        skip = "*"
    """).warnings
    expected = [
        "'test-comand' is no key that tfci knows. Did you mean test-command?",
        "#1: skip is not read in an override.",
        "[tool.cibuildwheel]: tfci does not honour manylinux-x86_64-image, manylinux-aarch64-image.",
        "[tool.cibuildwheel.linux]: tfci does not honour repair-wheel-command.",
    ]
    assert len(warnings) == len(expected)
    for warning, part in zip(warnings, expected, strict=True):
        assert part in warning


def test_a_file_with_a_bom_and_crlf_reads_the_same(read):
    assert read(b"\xef\xbb\xbf" + TABLE.replace("\n", "\r\n").encode()) == read(TABLE)


def test_a_file_of_cibuildwheels_own_takes_the_place_of_pyproject(read):
    read(TABLE)
    found = read('[tool.cibuildwheel]\nbefore-all = "x"', name="cibuildwheel.toml")
    origin = "cibuildwheel.toml [tool.cibuildwheel] before-all"
    assert found.values == {"TFCI_BUILD_BEFORE_ALL": Value("x", origin)}


def test_a_project_without_the_table_needs_no_toml_reader(read):
    found = read("[project\n", need_packages=lambda: pytest.fail("packages were installed"))
    assert (found.values, found.warnings) == ({}, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[tool.cibuildwheel\n", r"pyproject.toml is not valid TOML: .*line 1"),
        (TABLE.encode("utf-16"), "pyproject.toml is not UTF-8"),
        ("[tool]\ncibuildwheel = 1", "tool.cibuildwheel must be a table"),
        ("[tool.cibuildwheel]\nlinux = []", "tool.cibuildwheel.linux must be a table"),
        ("[tool.cibuildwheel.overrides]\nselect = '*'", "must be a list of tables"),
        ("[[tool.cibuildwheel.overrides]]\ntest-command = 'x'", "#1 has no select"),
        ("[tool.cibuildwheel]\ninherit.environment = 'add'", "inherit must give each key one of"),
        ("[tool.cibuildwheel]\ntest-command = { a = 1 }", "test-command has a value that cannot"),
        ("[tool.cibuildwheel]\ntest-command = false", "test-command has a value that cannot"),
        ("[tool.cibuildwheel]\ntest-requires = 'a \"b'", "test-requires has a value that cannot"),
        ("[tool.cibuildwheel]\nenvironment = ['A=1']", "environment has a value that cannot"),
        ("[tool.cibuildwheel.environment]\n'a; b' = 1", "environment has a value that cannot"),
    ],
)
def test_a_broken_table_is_refused_with_its_place(read, text, cause):
    with pytest.raises(UsageError, match=cause) as caught:
        read(text)
    assert caught.value.hint


PARTS = {
    "true": True,
    "echo 'a; b' 2>&1": True,
    "true # why": True,
    "false || true": True,
    "true; true": True,
    "true\ntrue\n": True,
    "true &": True,
    "false": False,
    "false && true": False,
    "false; true": False,
}


@given(parts=st.lists(st.sampled_from(list(PARTS)), min_size=1, max_size=4))
def test_a_list_of_commands_fails_if_any_of_them_does(parts):
    command = shell_command(forms.COMMANDS.to_text(parts), {}, cwd=Path(), env={})
    assert (subprocess.run(command.argv).returncode == 0) == all(map(PARTS.get, parts))


ANY_KEY = st.sampled_from([*keys.NAMES, "linux", "overrides", "inherit", "select", "other"])
ANY_VALUE = st.recursive(
    st.booleans() | st.integers(0, 9) | st.text("a*'\"\\ =;:{,}\n\0", max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_KEY, inner, max_size=3),
    max_leaves=8,
)


@given(table=tables() | st.dictionaries(ANY_KEY, ANY_VALUE, max_size=4))
def test_any_table_gives_values_or_a_usage_error(tmp_path_factory, table):
    root = tmp_path_factory.getbasetemp()
    (root / "cibuildwheel.toml").write_text(as_toml(table))
    try:
        found = cibuildwheel.read(root, "3.11", TARGETS["linux_x86"])
    except UsageError as error:
        found = error
    if isinstance(found, UsageError):
        assert found.message.startswith("cibuildwheel.toml")
    else:
        assert all("\0" not in value.text for value in found.values.values())


BRACES = st.recursive(
    st.text("ab3-", max_size=2) | st.builds("{{{}..{}}}".format, *[st.integers(8, 12)] * 2),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=3).map(lambda parts: "{" + ",".join(parts) + "}")
        | st.lists(inner, max_size=3).map("".join)
    ),
    max_leaves=5,
)


@given(BRACES)
def test_braces_expand_as_in_bash(pattern):
    echoed = subprocess.check_output(["bash", "-c", f"echo cp{pattern}"], text=True)
    assert selectors.expand(f"cp{pattern}") == set(echoed.split())
