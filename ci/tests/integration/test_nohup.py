"""A hang-up stops a run, unless it was started under `nohup`."""

import signal

import pytest

from harness import wait_until

pytestmark = pytest.mark.bazel

WAIT_AT_GATE = """
import os, time
open({gate!r} + ".reached", "w").close()
while not os.path.exists({gate!r}):
    time.sleep(0.02)
"""


@pytest.fixture
def tests_under_nohup():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    yield
    signal.signal(signal.SIGHUP, before)


def hang_up_in_a_step(project, gate, **options):
    code = WAIT_AT_GATE.format(gate=str(gate))
    process = project.start("wheel", TFCI_WHL_IMPORT_CODE=code, **options)
    wait_until(lambda: gate.with_suffix(".reached").exists() or process.poll() is not None)
    assert process.poll() is None, project.wait(process).text
    process.send_signal(signal.SIGHUP)
    gate.touch()
    return project.wait(process)


def test_a_run_under_nohup_survives_a_hang_up(tiny, tmp_path):
    result = hang_up_in_a_step(tiny, tmp_path / "gate", wrapper=["nohup"]).expect(0)
    assert result.steps["import"] == "passed"
    assert len(tiny.wheels()) == 1


def test_any_other_run_is_stopped_however_the_tests_were_started(tiny, tmp_path, tests_under_nohup):
    hang_up_in_a_step(tiny, tmp_path / "gate").expect(130)
    assert not tiny.wheels()
