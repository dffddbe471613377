"""What `pycpp` and `any` do before any Bazel starts: usage, dry runs, scripts and disarming."""

import json
import shlex

import pytest

from support import REPO


@pytest.mark.parametrize(
    ("arguments", "variables", "phrase"),
    [
        (["pycpp", "--shard=0/2"], {}, "I from 1 to N"),
        (["pycpp", "--shard=3/2"], {}, "I from 1 to N"),
        (["pycpp", "--changed-since="], {}, "it is empty"),
        (["pycpp", "--changed-since=absent"], {}, "git knows no such commit"),
        (["any"], {}, "TF_ANY_TARGETS"),
        (["any", "//:a"], {"TF_ANY_MODE": "biuld"}, "Did you mean build?"),
        (["any", "//:a", "--mode=run", "--failed"], {}, "choose among tests"),
        (["any", "//:a"], {"TF_ANY_EXTRA_ENV": "absent"}, "no env file 'absent'"),
        (["any"], {"TF_ANY_SCRIPT": "README.md"}, "not an executable file"),
    ],
)
def test_bad_usage_is_refused(fresh, arguments, variables, phrase):
    fresh.tfci(*arguments, **variables).expect(2, phrase)
    assert not fresh.output.exists()


def test_a_dry_run_starts_no_bazel(fresh):
    for extra in ([], ["--list"], ["--changed-since=HEAD", "--failed", "--shard=1/2"]):
        fresh.tfci("pycpp", "--dry-run", *extra).expect(0, "--config=linux_cpu_pycpp_test")
    assert not fresh.output.exists()
    assert not fresh.work.exists()


@pytest.fixture
def armed(fresh):
    push = "--config tf_public_cache_push --config=team_cache_push --remote_upload_local_results"
    lines = [f'TFCI_BAZEL_COMMON_ARGS="$TFCI_BAZEL_COMMON_ARGS {push}"']
    lines += [f"TFCI_ARTIFACT_{n}_ENABLE=1" for n in ("STAGING_GCS", "FINAL_GCS", "FINAL_PYPI")]
    fresh.write("envs/armed", "\n".join(lines))
    return fresh


def assert_cannot_push(dry_run):
    lines = dry_run.expect(0).planned
    commands = [words for words in lines if words[:2] in (["bazel", "test"], ["bazel", "build"])]
    assert commands
    for words in commands:
        assert not [word for word in words if word.endswith("_push")]
        assert "--config=tf_public_cache" in words
        uploads = [word for word in words if "remote_upload_local_results" in word]
        assert uploads[-1] == "--noremote_upload_local_results"


def test_any_drops_every_push(armed):
    typed = ("--", "--config=tf_public_cache_push", "--remote_upload_local_results")
    assert_cannot_push(armed.tfci("any", "//:a", "--dry-run", *typed, TF_ANY_EXTRA_ENV="armed"))
    assert "_push" in armed.tfci("pycpp", "--dry-run", TFCI=f"{armed.listing},armed").stdout


def test_a_script_inherits_the_disarming(armed):
    def script(arguments, **variables):
        text = f"#!/bin/bash\nexec {shlex.quote(str(REPO / 'ci' / 'tfci.sh'))} {arguments}\n"
        armed.write("my script.sh", text).chmod(0o755)
        return armed.tfci(
            "any", TF_ANY_SCRIPT="my script.sh", TF_ANY_EXTRA_ENV="armed", **variables
        )

    assert_cannot_push(script("wheel --dry-run"))
    shown = script("env --json", TFCI_ARTIFACT_FINAL_PYPI_ENABLE=1).expect(0).stdout
    variables = json.loads(shown)["variables"]
    switches = [n for n in variables if n.startswith("TFCI_ARTIFACT_") and n.endswith("_ENABLE")]
    assert [variables[name]["value"] for name in switches] == ["0", "0", "0"]
    script("any").expect(2, "There is nothing to build")
