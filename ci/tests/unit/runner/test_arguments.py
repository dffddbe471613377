"""TFCI_DOCKER_ARGS, and the advice for an engine that fails."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfci.runner import advice
from tfci.runner.arguments import cdi_devices, split_options
from tfci.runner.engines import Engine


def test_an_option_keeps_its_value():
    words = ["stray", "-e", "A=1", "--init", "--pids-limit", "-1", "--memory=1g"]
    options = [["stray"], ["-e", "A=1"], ["--init"], ["--pids-limit", "-1"], ["--memory=1g"]]
    assert split_options(words) == options


@given(st.lists(st.text("-=a1 ", max_size=4)))
def test_the_engine_gets_every_word_in_its_order(words):
    assert [word for option in split_options(words) for word in option] == words


@pytest.mark.parametrize(
    ("value", "names"),
    [
        ("all", ["all"]),
        ("2", ["0", "1"]),
        ("count=1", ["0"]),
        ("device=GPU-3a23", ["GPU-3a23"]),
        ('"device=0,2"', ["0", "2"]),
        ('all,"capabilities=compute,utility"', ["all"]),
        ("driver=nvidia", ["0"]),
    ],
)
def test_podman_gets_gpus_as_cdi_devices_and_docker_as_written(value, names):
    devices = [f"--device=nvidia.com/gpu={name}" for name in names]
    for podman in ("podman", "locked-podman"):
        assert Engine(podman, [], {}).gpu_options([value]) == devices
    assert Engine("docker", [], {}).gpu_options([value]) == [f"--gpus={value}"]


@pytest.mark.parametrize("value", ["", "alll", "devise=0", "device=", "device=0,2", "1,2", "-3"])
def test_a_request_for_gpus_that_docker_would_refuse_is_refused(value):
    with pytest.raises(ValueError):  # noqa: PT011
        cdi_devices(value)


@pytest.mark.parametrize(
    ("user", "rule", "is_named"), [(1000, "1\n", True), (1000, "0\n", False), (0, "1\n", False)]
)
def test_ubuntus_apparmor_rule_is_named_where_it_applies(
    tmp_path, monkeypatch, user, rule, is_named
):
    monkeypatch.setattr(os, "getuid", lambda: user)
    (tmp_path / "rule").write_text(rule)
    said = "failed to reexec: Permission denied"
    fix = advice.fix_for("locked-podman", said, {}, apparmor_rule=tmp_path / "rule")
    assert ("AppArmor" in fix and "apt-get install podman" in fix) == is_named


def test_a_podman_that_lacks_newuidmap_gets_the_package_named():
    said = 'command required for rootless mode with multiple IDs: exec: "newuidmap": not found'
    assert "package uidmap" in advice.fix_for("podman", said, {})


@pytest.mark.parametrize(("program", "is_named"), [("snap", True), ("docker-ce", False)])
def test_a_mount_that_snap_cannot_see_gets_its_rule(tmp_path, program, is_named):
    (tmp_path / program).touch(mode=0o755)
    (tmp_path / "docker").symlink_to(program)
    said = 'invalid mount config for type "bind": bind source path does not exist: /srv/a'
    assert ("home folder" in advice.fix_for("docker", said, {"PATH": str(tmp_path)})) == is_named
