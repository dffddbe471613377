"""In a checkout with the ci/official layout, tfci reads the env files as plain bash does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import clean_environ
from official_envs import OUTSIDE, PLATFORMS, PYTHONS, under_bash
from tfci.cli.context import Context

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


def assert_same_values(official, listing, **variables):
    expected = under_bash(official, listing, **variables)
    assert len(expected) >= 52
    environ = clean_environ(TFCI=listing, **OUTSIDE, **variables)
    shown = Context(environ, official.root / "ci" / "official").settings().shown()
    assert {name: shown[name] for name in expected} == expected


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("python", ["py39", "py311", "py313"])
def test_each_platform_resolves_as_under_bash(official, python, platform):
    assert_same_values(official, f"{python},{platform}")


@settings(max_examples=40)
@given(
    st.sampled_from(PYTHONS),
    st.sampled_from(PLATFORMS),
    st.lists(st.sampled_from(ADD_ONS), min_size=1, max_size=5),
    st.sampled_from([",", " ", ",,", ", "]),
)
def test_any_add_ons_in_any_order_resolve_as_under_bash(official, python, platform, add_ons, comma):
    assert_same_values(official, comma.join([python, platform, *add_ons]))


@pytest.mark.parametrize(
    ("listing", "variables"),
    [
        ("py312,linux_x86_cuda,rbe,no_docker", {}),
        ("py312,windows_x86_2022,rbe", {}),
        ("py312,linux_x86,versions_upload", {"_LOUHI_EXECUTION_ID": "run-7"}),
        ("py312,windows_x86_ml_actions", {"TFCI_GITHUB_ACTIONS": "true", "TFCI_BAZEL_SH": "sh"}),
    ],
)
def test_conditions_and_outside_variables(official, listing, variables):
    assert_same_values(official, listing, **variables)
