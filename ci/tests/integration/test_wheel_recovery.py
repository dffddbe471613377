"""However a run ends, nothing half-made passes for an artifact, and the next run succeeds."""

import json
import signal

import pytest

from harness import add_endless_target, processes_with, start_endless_build, wait_until
from small_disk import fill, small_disk
from tfci.base.files import sha256_file

pytestmark = pytest.mark.bazel

STEPS = [
    "toolchain",
    "preflight",
    "bazel",
    "build",
    "repair",
    "audit",
    "size",
    "metadata",
    "compile",
    "install",
    "import",
    "test files",
    "tests",
    "packages",
    "collect",
]


def assert_only_whole_wheels(output):
    for wheel in output.glob("*.whl"):
        receipt = json.loads(wheel.with_name(f"{wheel.name}.receipt.json").read_text())
        assert receipt["sha256"] == sha256_file(wheel)


@pytest.mark.slow
def test_sigkill_at_each_step(tiny):
    tiny.tfci("wheel").expect(0)
    for number, step in enumerate(STEPS, start=1):
        pattern = f"runs/*/logs/{number:02}-{step.replace(' ', '-')}.log"
        earlier = set(tiny.output.glob(pattern))
        process = tiny.start("wheel", "--force")
        while not set(tiny.output.glob(pattern)) - earlier:
            assert process.poll() is None or step == "collect", tiny.wait(process).text
        process.kill()
        result = tiny.wait(process)
        assert_only_whole_wheels(tiny.output)
        if number <= STEPS.index("tests"):
            assert not tiny.wheels()
            assert result.record["verdict"] == "running"
            assert not (tiny.output / "junit.xml").exists()
    tiny.tfci("wheel").expect(0)
    assert len(tiny.wheels()) == 1
    assert tiny.git("status", "--porcelain") == ""


def test_sigkill_stops_bazel_too(tiny):
    process, word = start_endless_build(tiny)
    process.kill()
    assert tiny.wait(process).status == -signal.SIGKILL
    wait_until(lambda: not processes_with(word), 30)


def test_a_step_is_stopped_at_its_time_limit(tiny):
    tiny.tfci("wheel").expect(0)
    word = add_endless_target(tiny)
    result = tiny.tfci("wheel", TFCI_WHL_TARGET="//:endless", TFCI_STEP_TIMEOUT="3s")
    assert result.expect(1, "time limit of 3s").steps["build"] == "failed"
    wait_until(lambda: not processes_with(word), 30)


def test_a_second_run_waits_for_the_first(tiny):
    first, _ = start_endless_build(tiny)
    second = tiny.start("wheel")
    assert "Waiting for another tfci run" in second.stdout.readline()
    first.terminate()
    tiny.wait(first).expect(130)
    tiny.wait(second).expect(0)
    assert len(tiny.wheels()) == 1


def test_a_full_disk(tiny, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        output, filler = disk / "out", disk / "filler"
        for leave in (0, 64 << 10):  # The second has room for logs, but not for the wheel.
            process = tiny.start("wheel", "--force", TFCI_OUTPUT_DIR=output)
            while not process.stdout.readline().startswith("audit"):
                assert process.poll() is None
            fill(filler, leave=leave)
            tiny.wait(process).expect(3, "No space left")
            assert not list(output.glob("*.whl"))
            tiny.tfci("wheel", TFCI_OUTPUT_DIR=output).expect(3)
            filler.unlink()
        tiny.tfci("wheel", TFCI_OUTPUT_DIR=output).expect(0)
        assert len(list(output.glob("*.whl"))) == 1
        assert_only_whole_wheels(output)
