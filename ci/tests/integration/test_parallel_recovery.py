"""A run that ends while several steps are running leaves no artifact, and the next one passes."""

import os
import shutil
import signal
import uuid

import pytest

from harness import CACHE, CONTAINER, processes_with, wait_until
from made_up import MadeUp, scripted
from small_disk import fill, small_disk
from support import missing
from tfci.runner.agent import limits

PYTHONS = ("3.10", "3.11")
ARGUMENTS = ("wheel", f"--python={','.join(PYTHONS)}")
IMPORTS = [f"import ({python})" for python in PYTHONS]


class Held(MadeUp):
    """A project whose import gates, one for each Python, wait for as long as a file exists."""

    def __init__(self, root, **options):
        super().__init__(root, scripted(f"echo {uuid.uuid4()} > out/demo/new.txt"), **options)
        self.output.mkdir()
        self.brake = self.output / "brake"
        script = f"while test -e {str(self.brake)!r}; do sleep 0.05; done"
        self.word = str(uuid.uuid4())
        self.code = f"import subprocess; subprocess.run(['sh', '-c', {script!r}, {self.word!r}])"

    def start(self, *arguments, **variables):
        return super().start(*arguments, TFCI_WHL_IMPORT_CODE=self.code, **variables)

    def start_until_both_wait(self, **variables):
        if limits()[0] < 2:
            missing("two steps at once need two CPUs")
        self.brake.touch()
        process = self.start(*ARGUMENTS, **variables)
        logs = "runs/*/logs/*-import-*.log"
        out = variables.get("TFCI_OUTPUT_DIR", self.output)
        wait_until(
            lambda: (
                process.poll() is not None
                or (len(list(out.glob(logs))) == 2 and len(processes_with(self.word)) >= 2)
            ),
            600,
        )
        assert process.poll() is None, self.wait(process).text
        return process

    def expect_the_next_run_to_pass(self, **variables):
        self.brake.unlink(missing_ok=True)
        return self.tfci(*ARGUMENTS, **variables).expect(0)


@pytest.fixture
def held(tmp_path):
    project = Held(tmp_path / "a project")
    yield project
    project.brake.unlink(missing_ok=True)
    project.close()


@pytest.mark.container
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_in_a_container(docker, held, stop):
    held.listing = CONTAINER
    process = held.start_until_both_wait()
    process.send_signal(stop)
    result = held.wait(process)
    wait_until(lambda: not processes_with(held.word), 30)
    if stop == signal.SIGINT:
        result.expect(130)
        assert [result.steps[name] for name in IMPORTS] == ["interrupted"] * 2
    else:
        assert result.record["verdict"] == "running"
    assert not held.wheels()
    result = held.expect_the_next_run_to_pass()
    # What had ended is kept, and what was cut short is not.
    assert [result.steps[name] for name in ("build (3.10)", *IMPORTS)] == [
        *("cached", "passed", "passed")
    ]
    assert len(held.wheels()) == 1


def test_a_full_output_folder(held, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        out = disk / "out"
        process = held.start_until_both_wait(TFCI_OUTPUT_DIR=out)
        fill(disk / "filler")
        held.brake.unlink()
        held.wait(process).expect(3, "No space left")
        assert not list(out.glob("*.whl"))
        (disk / "filler").unlink()
        held.expect_the_next_run_to_pass(TFCI_OUTPUT_DIR=out)
        assert len(list(out.glob("*.whl"))) == 1


def test_a_full_store(held, tmp_path):
    held.tfci(*ARGUMENTS, "--force").expect(0)  # It installs the toolchains where they belong.
    held.wheels()[0].unlink()
    shutil.rmtree(held.output / "runs")
    cache = tmp_path / "cache"
    cache.mkdir()
    for name in ("host", "locks", "packages", "toolchains"):
        os.symlink(CACHE.root / name, cache / name)
    with small_disk(cache / "store") as store:
        process = held.start_until_both_wait(TFCI_CACHE_DIR=cache)
        fill(store / "filler")
        held.brake.unlink()
        held.wait(process).expect(3, "No space left")
        assert not held.wheels()
        (store / "filler").unlink()
        held.expect_the_next_run_to_pass(TFCI_CACHE_DIR=cache)
        assert len(held.wheels()) == 1


def test_a_wheel_that_serves_two_pythons_and_fails_on_one_stays_in(held):
    held.code = "import tomllib"
    result = held.tfci(*ARGUMENTS).expect(1, "also serves Python 3.10")
    assert [result.steps[name] for name in IMPORTS] == ["failed", "passed"]
    assert not held.wheels()
    held.code = ""
    held.tfci(*ARGUMENTS).expect(0)
    assert held.receipt()["gates"]["import (3.11)"] == "passed"
    assert any(text.startswith("tests (3.11): none") for text in held.receipt()["warnings"])
