"""A project that tfci 0.1.0 set up and built keeps working, with all that it stored.

The archive holds a folder after `tfci init`, `tfci lock --group images --no-deps zlib` and
`tfci wheel`. Its absolute paths were made neutral, and Bazel's profiles were left out.
It stands for what users keep, so never edit it.
"""

import contextlib
import json
import shutil
import subprocess

import pytest

from harness import CONTAINER, Project
from support import REPO
from tfci.base.files import sha256_file
from tfci.engine import record as run_record

ARCHIVE = REPO / "ci" / "tests" / "stored" / "project-0.1.0.tar.gz"
WHEEL = "demo-0.1.0-cp311-cp311-manylinux2014_x86_64.manylinux_2_17_x86_64.whl"


@pytest.fixture
def old(tmp_path):
    with contextlib.closing(Project(tmp_path / "a checkout")) as project:
        subprocess.run(["tar", "--no-same-owner", "-xf", ARCHIVE], cwd=project.root, check=True)
        project.git("init", "--quiet")
        project.commit("Start")
        yield project


def test_its_lock_and_its_run_record_open(old):
    old.tfci("lock", "--group", "images").expect(0, "zlib", "1.3.2")
    record = run_record.load(old.output / "run.json")
    assert record.verdict == "passed"
    assert [case.name for case in record.tests[0].cases] == ["tests.test_core.test_add"]
    assert [artifact.file for artifact in record.artifacts] == [WHEEL]


def test_its_wheel_is_published_by_its_receipt(old, tmp_path):
    shelf = tmp_path / "shelf"
    destination = {"TFCI_ARTIFACT_FINAL_GCS_ENABLE": "1", "TFCI_ARTIFACT_FINAL_GCS_URI": shelf}
    # The stored project has no history, so what is checked out is not the receipt's commit.
    brought = shutil.copytree(old.output, tmp_path / "brought")
    old.tfci("upload", str(brought), **destination).expect(0)
    (published,) = shelf.rglob("*.whl")
    assert sha256_file(published) == sha256_file(old.output / WHEEL)


@pytest.mark.bazel
@pytest.mark.container
def test_its_driver_builds_it_over_the_old_output_folder(old, docker):
    (earlier_run,) = old.output.glob("runs/*/run.json")
    earlier_record = earlier_run.read_bytes()
    # The driver looks for tfci on the PATH.
    launcher = old.write("../bin/tfci", f'#!/bin/sh\nexec "{REPO}/ci/tfci.sh" "$@"\n')
    launcher.chmod(0o755)
    old.program = ["sh", "-c", f'PATH="{launcher.parent}:$PATH" exec ci/wheel.sh']

    result = old.tfci(TFCI=f"{CONTAINER},disk_cache").expect(0)
    assert {result.steps[gate] for gate in ("audit", "import", "tests")} == {"passed"}
    assert [test["label"] for test in result.record["tests"]] == ["//:py_tests.wheel"]
    assert old.wheels() == [old.output / WHEEL]
    receipt = json.loads((old.output / f"{WHEEL}.receipt.json").read_text())
    assert receipt["source"]["commit"] == old.git("rev-parse", "HEAD")
    assert earlier_run.read_bytes() == earlier_record
    assert old.git("status", "--porcelain") == ""
