"""Options from outside the commit are told of, and those that may leave tests out narrow the run."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import clean_environ
from tfci.backends.bazel import rc, workspace
from tfci.backends.bazel.weakenings import of_options
from tfci.cli.context import Context
from tfci.pipelines.weakenings import of_settings
from tfci.runner.layout import Layout
from tfci.source.watch import Watch

CONFIGS = """
build:quick --config=inner
test:inner --test_tag_filters=-slow --config=quick
build:fast --jobs=8 --copt -O1
try-import %workspace%/.bazelrc.user
"""


@pytest.fixture
def project(fresh):
    fresh.append(".bazelrc", CONFIGS)
    fresh.append(".gitignore", ".bazelrc.user\nenvs/mine\n")
    fresh.commit("Configs")
    return fresh


def told(project, arguments="", add_on="", **variables):
    environ = clean_environ(TFCI=f"{project.listing},{add_on}", **variables)
    context = Context(environ, project.root)
    settings = context.settings()
    layout = Layout(
        settings, context.toolchain(), ["3.11"], workspace.groups(settings, context.toolchain())
    )
    watch = Watch(project.root, environ, ours=[])
    found = [*of_options(workspace.Workspace(layout, shlex.split(arguments)), watch)]
    return [(each.kind, each.narrows) for each in [*found, *of_settings(settings, watch, environ)]]


@pytest.mark.parametrize(
    ("options", "narrows"),
    [
        ("--test_filter=test_add", True),
        ("--test_filter test_add", True),
        ("--test_arg -k --test_arg add", True),
        ("--test_env=PYTEST_ADDOPTS=-kadd", True),
        ("--run_under=true", True),
        ("--config=quick", True),
        ("--//my:flag", True),
        ("--keep_going -- -//tests:slow", True),
        ("--config fast -j 4 --verbose_failures", False),
        ("--test_env=API_TOKEN --remote_cache=grpc://127.0.0.1:1", False),
    ],
)
def test_options_from_each_place_outside_the_commit(project, options, narrows):
    assert told(project) == []
    assert told(project, options) == [("arguments", narrows)]
    common = f"--config=release_cpu_linux {options}"
    assert told(project, TFCI_BAZEL_COMMON_ARGS=common)[0] == ("setting", narrows)
    project.write("envs/mine", f'TFCI_BAZEL_COMMON_ARGS="$TFCI_BAZEL_COMMON_ARGS {options}"\n')
    assert told(project, add_on="mine,disk_cache")[0] == ("setting", narrows)
    project.write(
        ".bazelrc.user", f"\ufeff# Mine.\r\ntest \\\r\n  {options}\r\nbuild:unused --x\r\n"
    )
    assert told(project) == [("rc-file", narrows)]


def test_an_rc_file_that_a_startup_option_names(project):
    project.write("../my rc", "test --test_lang_filters=cc\n")
    found = told(project, TFCI_BAZEL_BAZELRC_ARGS="--bazelrc '../my rc'")
    assert found == [("setting", False), ("rc-file", True)]


def test_a_committed_env_file_counts_only_if_it_filters_cases(project):
    for name, option in (("sized", "--test_size_filters=small"), ("one", "--test_filter=a")):
        project.write(f"envs/{name}", f'TFCI_BAZEL_COMMON_ARGS="$TFCI_BAZEL_COMMON_ARGS {option}"')
    project.commit("Add-ons")
    assert (told(project, add_on="sized"), told(project, add_on="one")) == ([], [("setting", True)])


def test_an_export_that_replaces_the_projects_tests(project):
    assert told(project, TFCI_WHL_SIZE_LIMIT="1G") == [("setting", False)]
    assert told(project, TFCI_WHL_TEST_COMMAND="pytest") == [("test-setting", False)]
    assert told(project, TFCI_WHL_BAZEL_TEST_ENABLE="0") == [("test-setting", True)]
    project.append("envs/ci_default", "TFCI_WHL_TEST_COMMAND='pytest tests'\n")
    project.commit("A command")
    assert told(project, TFCI_WHL_TEST_COMMAND="pytest tests") == []
    assert told(project, TFCI_WHL_TEST_COMMAND="true") == [("test-setting", True)]


@given(
    st.lists(st.text(st.characters(min_codepoint=32, max_codepoint=126), min_size=1), min_size=1)
)
def test_an_rc_file_gives_back_the_words_that_were_quoted_into_it(tmp_path_factory, words):
    root = tmp_path_factory.getbasetemp()
    (root / ".bazelrc").write_text(f"test:a {shlex.join(words)} # A remark.\nimport .bazelrc\n")
    assert rc.read_all(root, root, []) == [rc.Line(root / ".bazelrc", "test", "a", tuple(words))]


def test_what_a_committed_file_takes_from_the_caller_is_the_callers(project):
    options = "--test_tag_filters=-gpu --test_env=GH_PAT=$GH_PAT $EXTRA"
    project.write("envs/extra", f'TFCI_BAZEL_COMMON_ARGS="$TFCI_BAZEL_COMMON_ARGS {options}"\n')
    project.write("envs/passing", "TFCI_PASS_ENV=PYTEST_ADDOPTS\n")
    project.commit("Extra")
    assert told(project, add_on="extra,passing", EXTRA="", GH_PAT="made-up-login") == []
    assert told(project, add_on="extra", EXTRA="--jobs=3", GH_PAT="") == [("setting", False)]
    assert told(project, add_on="extra", EXTRA="--test_arg=-x", GH_PAT="") == [("setting", True)]
    assert told(project, add_on="passing", PYTEST_ADDOPTS="-k add") == [("test-setting", True)]
