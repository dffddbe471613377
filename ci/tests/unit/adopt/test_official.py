"""In a checkout with the ci/official layout, tfci agrees with plain bash and with its drivers."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Project, clean_environ
from support import WORKSPACES
from tfci.cli.context import Context

PYTHONS = ["py39", "py310", "py311", "py312", "py313"]
PLATFORMS = [
    "linux_x86",
    "linux_x86_cuda",
    "linux_x86_tpu",
    "linux_arm64",
    "linux_arm64_onednn",
    "linux_arm64_cross_compile",
    "macos_arm64",
    "windows_x86_2022",
    "windows_x86_ml_actions",
]
ADD_ONS = [
    "disk_cache",
    "enable_pycpp_build",
    "installer_wheel_tensorflow",
    "installer_wheel_tensorflow_cpu",
    "nightly_upload",
    "no_docker",
    "no_upload",
    "numpy1",
    "public_cache",
    "public_cache_push",
    "versions_upload",
]
OUTSIDE = {"KOKORO_KEYSTORE_DIR": "/keys", "TFCI_CACHE_DIR": None}
PLAIN_BASH = """
set -ae
netsh() { :; }
for name in ci_default ${TFCI//,/ }; do source "ci/official/envs/$name" >&2; done
env -0
"""
SELECTING = re.compile(r"--noanalyze|--config=tfci_selection")
REPORTING = ("--build_event_", "--nobuild_event_", "--profile", "--test_tag_filters=<")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("official") / "a checkout")
    shutil.copytree(WORKSPACES / "official", project.root, dirs_exist_ok=True)
    project.git("init", "--quiet")
    project.commit("Start")
    return project


def under_bash(checkout, listing, **variables):
    environ = clean_environ(TFCI=listing, **OUTSIDE, **variables)
    said = subprocess.run(
        ["bash", "-c", PLAIN_BASH], cwd=checkout.root, env=environ, capture_output=True, check=True
    )
    pairs = (item.split("=", 1) for item in os.fsdecode(said.stdout).split("\0") if item)
    values = {name: value for name, value in pairs if name.startswith("TFCI_")}
    return values | {"TFCI_GIT_DIR": str(checkout.root)}


def assert_same_values(checkout, listing, **variables):
    expected = under_bash(checkout, listing, **variables)
    assert len(expected) >= 52
    environ = clean_environ(TFCI=listing, **OUTSIDE, **variables)
    shown = Context(environ, checkout.root / "ci" / "official").settings().shown()
    assert {name: shown[name] for name in expected} == expected


def bazel_lines(checkout, listing, *arguments, **variables):
    result = checkout.tfci(*arguments, "--dry-run", TFCI=listing, **variables).expect(0)
    # A suite also shows the call that lists its tests, and the one for a selection by file.
    shown = (line for line in result.stdout.splitlines() if not SELECTING.search(line))
    lines = (shlex.split(line, comments=True) for line in shown)
    commands = (words[words.index("bazel") :] for words in lines if "bazel" in words)
    kept = ([word for word in words if not word.startswith(REPORTING)] for words in commands)
    return [words for words in kept if {"build", "test", "run"} & set(words)]


def parts(checkout, listing):
    values = under_bash(checkout, listing)
    names = ("BAZELRC_ARGS", "COMMON_ARGS", "TARGET_SELECTING_CONFIG_PREFIX")
    start, common, (prefix,) = (values[f"TFCI_BAZEL_{name}"].split() for name in names)
    return values, ["bazel", *start], common, prefix


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("python", ["py39", "py311", "py313"])
def test_each_platform_resolves_as_under_bash(checkout, python, platform):
    assert_same_values(checkout, f"{python},{platform}")


@settings(max_examples=40)
@given(
    st.sampled_from(PYTHONS),
    st.sampled_from(PLATFORMS),
    st.lists(st.sampled_from(ADD_ONS), min_size=1, max_size=5),
    st.sampled_from([",", " ", ",,", ", "]),
)
def test_any_add_ons_in_any_order_resolve_as_under_bash(checkout, python, platform, add_ons, comma):
    assert_same_values(checkout, comma.join([python, platform, *add_ons]))


@pytest.mark.parametrize(
    ("listing", "variables"),
    [
        ("py312,linux_x86_cuda,rbe,no_docker", {}),
        ("py312,windows_x86_2022,rbe", {}),
        ("py312,linux_x86,versions_upload", {"_LOUHI_EXECUTION_ID": "run-7"}),
        ("py312,windows_x86_ml_actions", {"TFCI_GITHUB_ACTIONS": "true", "TFCI_BAZEL_SH": "sh"}),
    ],
)
def test_conditions_and_outside_variables(checkout, listing, variables):
    assert_same_values(checkout, listing, **variables)


@pytest.mark.parametrize("listing", ["installer_wheel_tensorflow,nightly_upload", "disk_cache"])
def test_env_shows_a_line_without_python_or_platform(checkout, listing):
    result = checkout.tfci("env", "--json", TFCI=listing, **OUTSIDE).expect(0)
    variables = json.loads(result.stdout)["variables"]
    expected = under_bash(checkout, listing)
    assert {name: variables[name]["value"] for name in expected} == expected


def test_a_file_that_exits_ends_the_run_with_its_words(checkout):
    result = checkout.tfci("env", TFCI="py311,macos_arm64,rbe")
    result.expect(2, "ci/official/envs/rbe:5", "asks for 'rbe_macos_arm64'")


@pytest.mark.parametrize("listing", ["linux_x86,py311", "py311,disk_cache,linux_x86"])
def test_an_order_that_loses_a_file_is_refused(checkout, listing):
    checkout.tfci("env", TFCI=listing).expect(2, "wrong order", "TFCI=py311,linux_x86")


def test_what_tfci_does_not_act_on_gets_a_warning(checkout):
    checkout.write("ci/official/envs/mine", 'TFCI_NEW_THING=1\nTFCI_BAZEL_COMMON_ARGS="-c dbg"\n')
    listing = "py312,macos_arm64,nightly_upload,numpy1,mine"
    for command in (["env"], ["wheel", "--dry-run"]):
        warnings = checkout.tfci(*command, TFCI=listing).expect(0).stderr
        assert "mine:1: TFCI_NEW_THING is not known" in warnings
        assert "mine:2 replaces TFCI_BAZEL_COMMON_ARGS" in warnings
        assert ("was never tried" in warnings) == (command != ["env"])
        for name in (
            "DOCKER_REBUILD_UPLOAD_ENABLE",
            "ARTIFACT_STAGING_GCS_ENABLE",
            "NIGHTLY_UPDATE_VERSION_ENABLE",
            "WHL_NUMPY_VERSION",
        ):
            assert f"TFCI_{name}" in warnings
    assert "TFCI_NEW_THING=1" in checkout.tfci("env", TFCI=listing).stdout


def test_a_mac_gets_its_preparations(checkout):
    result = checkout.tfci("wheel", "--dry-run", TFCI="py313,macos_arm64")
    result.expect(
        0, "brew upgrade pyenv", "--skip-existing 3.13", "/Volumes/BuildData/bazel_output"
    )


def test_loading_the_windows_file_leaves_the_host_alone(checkout, tmp_path):
    (tmp_path / "netsh").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (tmp_path / "netsh").chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    checkout.tfci("env", TFCI="py311,windows_x86_2022", PATH=path).expect(0, "did not run `netsh`")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("platform", PLATFORMS)
def test_wheel_gives_the_drivers_commands(checkout, platform):
    python = PYTHONS[PLATFORMS.index(platform) % len(PYTHONS)]
    listing = f"{python},{platform},public_cache,disk_cache"
    values, bazel, common, prefix = parts(checkout, listing)
    names = [values["TFCI_BUILD_PIP_PACKAGE_WHEEL_NAME_ARG"]]
    for name in values["TFCI_BUILD_PIP_PACKAGE_ADDITIONAL_WHEEL_NAMES"].split():
        names.append(f"--repo_env=WHEEL_NAME={name}")
    target = ["--config=cuda_wheel", "//tensorflow/tools/pip_package:wheel"]
    expected = [[*bazel, "build", *common, *target, name, "--verbose_failures"] for name in names]
    if values["TFCI_WHL_BAZEL_TEST_ENABLE"] == "1":
        version = f"--repo_env=TF_PYTHON_VERSION={values['TFCI_PYTHON_VERSION']}"
        expected.append([*bazel, "test", *common, *names, version, f"--config={prefix}_wheel_test"])
    assert bazel_lines(checkout, listing, "wheel") == expected


def test_a_nightly_is_renamed(checkout):
    build, test = bazel_lines(checkout, "py312,linux_x86,nightly_upload,no_upload", "wheel")
    assert "--repo_env=WHEEL_NAME=tf_nightly_cpu" in set(build) & set(test)


@pytest.mark.parametrize(
    ("listing", "verb"),
    [
        ("py39,linux_x86_cuda,rbe", "test"),
        ("py312,macos_arm64", "test"),
        ("py310,linux_arm64_cross_compile,enable_pycpp_build", "build"),
    ],
)
def test_pycpp_gives_the_drivers_command(checkout, listing, verb):
    _, bazel, common, prefix = parts(checkout, listing)
    cuda = "--@local_config_cuda//cuda:override_include_cuda_libs=true"
    expected = [*bazel, verb, *common, cuda, f"--config={prefix}_pycpp_test"]
    assert bazel_lines(checkout, listing, "pycpp") == [expected]


def test_any_gives_the_drivers_command(checkout):
    listing = "py311,linux_x86,public_cache"
    _, bazel, common, _ = parts(checkout, listing)
    (line,) = bazel_lines(
        checkout, listing, "any", TF_ANY_TARGETS="//a:b //c/...", TF_ANY_MODE="build"
    )
    assert line[: len(bazel) + 1 + len(common)] == [*bazel, "build", *common]
    assert [word for word in line if word.startswith("//")] == ["//a:b", "//c/..."]


@pytest.mark.parametrize(
    ("platform", "configs"),
    [
        (
            "linux_x86_cuda",
            {"test": "linux_libtensorflow_test", "build": "linux_libtensorflow_build"},
        ),
        ("macos_arm64", {"test": "linux_libtensorflow_test", "build": "linux_libtensorflow_build"}),
        ("windows_x86_2022", {"build": "windows_libtensorflow_build"}),
    ],
)
def test_libtensorflow_gives_the_drivers_commands(checkout, platform, configs):
    _, bazel, common, _ = parts(checkout, f"py311,{platform}")
    expected = [[*bazel, verb, *common, f"--config={name}"] for verb, name in configs.items()]
    assert bazel_lines(checkout, f"py311,{platform}", "libtensorflow") == expected


def test_the_checkout_keeps_its_own_bazel_and_compiler(checkout):
    result = checkout.tfci("wheel", "--dry-run", TFCI="py311,linux_x86").expect(0)
    assert "install tools, py311-test\n" in result.stdout


def test_a_real_run_needs_its_python_in_the_lock(checkout):
    checkout.tfci("wheel", TFCI="py39,linux_x86").expect(2, "tfci lock --python 3.9")


def test_init_leaves_the_checkout_alone(checkout):
    checkout.tfci("init").expect(2, "needs no set-up")
    assert not (checkout.root / "envs").exists()
