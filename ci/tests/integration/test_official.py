"""The real tfci in a checkout with the ci/official layout: its plans, warnings and refusals."""

import json
import os
import shlex

import pytest

from official_envs import OUTSIDE, PLATFORMS, PYTHONS, under_bash
from tfci.cli.dry_run import WIDTH

SELECTING = {"--noanalyze", "--config=tfci_selection"}
REPORTING = ("--build_event_", "--nobuild_event_", "--profile", "--test_tag_filters=<")


def bazel_lines(official, listing, *arguments, **variables):
    result = official.tfci(*arguments, "--dry-run", TFCI=listing, **variables).expect(0)
    # A suite also shows the call that lists its tests, and the one for a selection by file.
    lines = (words for words in result.planned if SELECTING.isdisjoint(words))
    commands = (words[words.index("bazel") :] for words in lines if "bazel" in words)
    kept = ([word for word in words if not word.startswith(REPORTING)] for words in commands)
    return [words for words in kept if {"build", "test", "run"} & set(words)]


def parts(official, listing):
    values = under_bash(official, listing)
    names = ("BAZELRC_ARGS", "COMMON_ARGS", "TARGET_SELECTING_CONFIG_PREFIX")
    start, common, (prefix,) = (values[f"TFCI_BAZEL_{name}"].split() for name in names)
    return values, ["bazel", *start], common, prefix


@pytest.mark.parametrize("listing", ["installer_wheel_tensorflow,nightly_upload", "disk_cache"])
def test_env_shows_a_line_without_python_or_platform(official, listing):
    result = official.tfci("env", "--json", TFCI=listing, **OUTSIDE).expect(0)
    variables = json.loads(result.stdout)["variables"]
    expected = under_bash(official, listing)
    assert {name: variables[name]["value"] for name in expected} == expected


def test_a_file_that_exits_ends_the_run_with_its_words(official):
    result = official.tfci("env", TFCI="py311,macos_arm64,rbe")
    result.expect(2, "ci/official/envs/rbe:5", "asks for 'rbe_macos_arm64'")


@pytest.mark.parametrize("listing", ["linux_x86,py311", "py311,disk_cache,linux_x86"])
def test_an_order_that_loses_a_file_is_refused(official, listing):
    official.tfci("env", TFCI=listing).expect(2, "wrong order", "TFCI=py311,linux_x86")


def test_what_tfci_does_not_act_on_is_told(official):
    official.write("ci/official/envs/mine", 'TFCI_NEW_THING=1\nTFCI_BAZEL_COMMON_ARGS="-c dbg"\n')
    listing = "py312,macos_arm64,nightly_upload,numpy1,mine"
    for command in (["env"], ["wheel", "--dry-run"]):
        result = official.tfci(*command, TFCI=listing).expect(0)
        assert "warning: ci/official/envs/mine:1: TFCI_NEW_THING is not known" in result.stderr
        assert "warning: ci/official/envs/mine:2 replaces TFCI_BAZEL_COMMON_ARGS" in result.stderr
        notes = result.stderr if command == ["env"] else result.stdout
        assert ("was never tried" in notes) == (command != ["env"])
        for name in (
            "DOCKER_REBUILD_UPLOAD_ENABLE",
            "ARTIFACT_STAGING_GCS_ENABLE",
            "NIGHTLY_UPDATE_VERSION_ENABLE",
            "WHL_NUMPY_VERSION",
        ):
            assert f"TFCI_{name}" in notes
    assert "TFCI_NEW_THING=1" in official.tfci("env", TFCI=listing).stdout


@pytest.mark.parametrize(
    "listing",
    [
        "py39,linux_x86_cuda,rbe,nightly_upload,no_upload",
        "py312,linux_x86,public_cache_push,disk_cache,versions_upload,numpy1",
        "py313,linux_arm64_cross_compile,enable_pycpp_build",
        "py311,macos_arm64,no_docker",
        "py311,windows_x86_2022",
    ],
)
def test_a_plan_of_stock_files_has_no_warning_and_no_long_line(official, listing):
    result = official.tfci("wheel", "--dry-run", TFCI=listing).expect(0)
    assert result.stderr == ""
    too_long = [line for line in result.stdout.splitlines() if len(line) > WIDTH]
    assert [line for line in too_long if len(shlex.split(line.strip("#\\"))) > 1] == []


def test_a_variable_of_a_later_release_is_no_slip(official):
    official.append("ci/official/envs/ci_default", "TFCI_LATER_A=\nTFCI_LATER_B=1\n")
    try:
        result = official.tfci("wheel", "--dry-run", TFCI="py311,linux_x86").expect(0)
    finally:
        official.restore()
    assert result.stderr == ""
    assert "tfci does not act on TFCI_LATER_B" in result.plan
    assert "TFCI_LATER_A" not in result.plan


def test_the_plan_names_the_image_and_the_version_of_bazel(official):
    image = under_bash(official, "py311,linux_x86")["TFCI_DOCKER_IMAGE"]
    version = (official.root / ".bazelversion").read_text().strip()
    plan = official.tfci("pycpp", "--dry-run", TFCI="py311,linux_x86")
    plan.expect(0, image, f"use Bazel {version} of your own, as .bazelversion asks")


def test_a_mac_gets_its_preparations(official):
    result = official.tfci("wheel", "--dry-run", TFCI="py313,macos_arm64")
    result.expect(
        0, "brew upgrade pyenv", "--skip-existing 3.13", "/Volumes/BuildData/bazel_output"
    )


def test_loading_the_windows_file_leaves_the_host_alone(official, tmp_path):
    (tmp_path / "netsh").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (tmp_path / "netsh").chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    official.tfci("env", TFCI="py311,windows_x86_2022", PATH=path).expect(0, "did not run `netsh`")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("platform", PLATFORMS)
def test_wheel_gives_the_drivers_commands(official, platform):
    python = PYTHONS[PLATFORMS.index(platform) % len(PYTHONS)]
    listing = f"{python},{platform},public_cache,disk_cache"
    values, bazel, common, prefix = parts(official, listing)
    names = [values["TFCI_BUILD_PIP_PACKAGE_WHEEL_NAME_ARG"]]
    for name in values["TFCI_BUILD_PIP_PACKAGE_ADDITIONAL_WHEEL_NAMES"].split():
        names.append(f"--repo_env=WHEEL_NAME={name}")
    target = ["--config=cuda_wheel", "//tensorflow/tools/pip_package:wheel"]
    expected = [[*bazel, "build", *common, *target, name, "--verbose_failures"] for name in names]
    if values["TFCI_WHL_BAZEL_TEST_ENABLE"] == "1":
        version = f"--repo_env=TF_PYTHON_VERSION={values['TFCI_PYTHON_VERSION']}"
        expected.append([*bazel, "test", *common, *names, version, f"--config={prefix}_wheel_test"])
    assert bazel_lines(official, listing, "wheel") == expected


def test_a_nightly_is_renamed(official):
    build, test = bazel_lines(official, "py312,linux_x86,nightly_upload,no_upload", "wheel")
    assert "--repo_env=WHEEL_NAME=tf_nightly_cpu" in set(build) & set(test)


@pytest.mark.parametrize(
    ("listing", "verb"),
    [
        ("py39,linux_x86_cuda,rbe", "test"),
        ("py312,macos_arm64", "test"),
        ("py310,linux_arm64_cross_compile,enable_pycpp_build", "build"),
    ],
)
def test_pycpp_gives_the_drivers_command(official, listing, verb):
    _, bazel, common, prefix = parts(official, listing)
    cuda = "--@local_config_cuda//cuda:override_include_cuda_libs=true"
    expected = [*bazel, verb, *common, cuda, f"--config={prefix}_pycpp_test"]
    assert bazel_lines(official, listing, "pycpp") == [expected]


def test_any_gives_the_drivers_command(official):
    listing = "py311,linux_x86,public_cache"
    _, bazel, common, _ = parts(official, listing)
    (line,) = bazel_lines(
        official, listing, "any", TF_ANY_TARGETS="//a:b //c/...", TF_ANY_MODE="build"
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
def test_libtensorflow_gives_the_drivers_commands(official, platform, configs):
    _, bazel, common, _ = parts(official, f"py311,{platform}")
    expected = [[*bazel, verb, *common, f"--config={name}"] for verb, name in configs.items()]
    assert bazel_lines(official, f"py311,{platform}", "libtensorflow") == expected


def test_the_checkout_keeps_its_own_bazel_and_compiler(official):
    result = official.tfci("wheel", "--dry-run", TFCI="py311,linux_x86").expect(0)
    assert "install tools, py311-test\n" in result.stdout


def test_a_real_run_needs_its_python_in_the_lock(official):
    official.tfci("wheel", TFCI="py39,linux_x86").expect(2, "tfci lock --python 3.9")


def test_init_leaves_the_checkout_alone(official):
    official.tfci("init").expect(2, "needs no set-up")
    assert not (official.root / "envs").exists()
