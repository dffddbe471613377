"""Which Bazel is chosen. integration/test_bazelisk.py compares these rules with bazelisk's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import write_files
from tfci.backends.bazel import version, workspace
from tfci.backends.bazel.client import python_options
from tfci.backends.bazel.graph import Node
from tfci.base.errors import UsageError
from tfci.cli.context import Context


@pytest.fixture
def context(tmp_path):
    def make(files, **variables):
        write_files(tmp_path, {"MODULE.bazel": "", "envs/ci_default": "", **files})
        environ = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(tmp_path / "home"),
            "TFCI": "py311,linux_x86",
        }
        return Context(environ | variables, tmp_path)

    return make


def chosen(context):
    return version.choose(context.settings(), context.toolchain())


@pytest.mark.parametrize(
    ("text", "source", "group", "number"),
    [
        ("", "lock", "bazel", "7.7.1"),
        ("7.7.1\n", "lock", "bazel", "7.7.1"),
        ("\ufeff8.7.0\r\n# Why.\r\n", "lock", "bazel8", "8.7.0"),
        ("8.x", "lock", "bazel8", "8.7.0"),
        ("9.*", "lock", "bazel9", "9.0.0"),
        ("latest", "lock", "bazel9", "9.0.0"),
        ("8.7.0rc1", "bazelisk", "", ""),
        ("8.1.0", "bazelisk", "", ""),
        ("10.x", "bazelisk", "", ""),
        ("last_green", "bazelisk", "", ""),
        ("a-fork/8.7.0", "bazelisk", "", ""),
        ("/opt/bazel", "user", "", ""),
    ],
)
def test_only_what_is_asked_for_is_installed(context, text, source, group, number):
    context = context({".bazelversion": text})
    bazel = chosen(context)
    assert (bazel.source, bazel.group, bazel.version) == (source, group, number)
    installed = workspace.groups(context.settings(), context.toolchain()).programs
    assert installed == ([group] if group else [])


def test_an_env_file_may_choose_and_the_origin_is_named(context):
    files = {".bazelversion": "7.7.1", "envs/ci_default": "USE_BAZEL_VERSION=9.x"}
    assert str(chosen(context(files))) == "9.0.0 from the lock, as USE_BAZEL_VERSION asks"


@pytest.mark.parametrize(
    ("files", "variables", "said"),
    [
        ({".bazelversion": "8.7"}, {}, "'8.7', which is no Bazel version"),
        ({".bazeliskrc": "USE_BAZEL_VERSION=../x/y"}, {}, ".bazeliskrc asks for"),
        ({}, {"USE_BAZEL_FALLBACK_VERSION": "error:8.x"}, "allows no fallback"),
    ],
)
def test_what_names_no_version_is_refused(context, files, variables, said):
    with pytest.raises(UsageError, match=said):
        chosen(context(files, **variables))


@given(st.tuples(*[st.integers(0, 12)] * 3), st.integers(0, 12), st.booleans())
def test_a_track_takes_its_own_releases_and_a_star_its_candidates_too(numbers, track, is_candidate):
    text = ".".join(map(str, numbers)) + ("rc2" if is_candidate else "")
    assert version.satisfies(text, f"{track}.*") == (numbers[0] == track)
    assert version.satisfies(text, f"{track}.x") == (numbers[0] == track and not is_candidate)
    assert version.release_of(f"{text}- (@non-git)") == version.release_of(text) == text


def test_a_users_bazel_of_another_version_is_refused():
    version.check_version("8.7.0", version.Value("last_rc", ".bazelversion"), "Mine")
    with pytest.raises(UsageError, match=r"Mine is version 8.7.0rc1, but .bazelversion asks for 8"):
        version.check_version("8.7.0rc1", version.Value("8.7.0", ".bazelversion"), "Mine")


@pytest.mark.parametrize(
    ("python", "values"),
    [
        ("py312", ["python_version=3.12"]),
        ("py314t", ["python_version=3.14", "py_freethreaded=yes"]),
    ],
)
def test_rules_python_is_told_the_python(context, python, values):
    package = "@rules_python//python/config_settings"
    flag = {"TFCI_BAZEL_PYTHON_FLAG": f"{package}:python_version", "TFCI": f"{python},linux_x86"}
    assert python_options(context({}, **flag).settings()) == [f"--{package}:{v}" for v in values]


@pytest.mark.parametrize(
    "name", ["@zlib", "@@zlib~", "@@zlib~1.3", "@@zlib+", "@@_main~libs~zlib", "@@m++libs+zlib"]
)
def test_a_repository_has_one_name_in_each_version(name):
    assert Node(f"{name}//:z").repository == "zlib"
    assert Node("@@//:z").repository == ""
