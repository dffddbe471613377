"""Small parts of a run: limits, masked logs and live progress."""

import io
import os
import pty
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import clean_environ, wait_until
from tfci.backends.bazel.launcher import job_count
from tfci.base.secrets import Masker
from tfci.engine import log
from tfci.engine.record import StepRecord
from tfci.report import live
from tfci.runner.agent import limits

GIB = 1 << 30


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/a/b",
            {
                "a/cpu.max": "50000 100000",
                "a/b/cpu.max": "max 100000",
                "a/b/memory.max": str(GIB),
                "a/memory.max": "max",
            },
        ),
        (
            "2:cpu,cpuacct:/a\n1:memory:/seen/from/the/host",
            {
                "cpu,cpuacct/a/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/a/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": str(GIB),
            },
        ),
    ],
)
def test_limits_come_from_either_kind_of_cgroup(tmp_path, membership, files):
    for name, text in {"self/cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert limits(tmp_path, tmp_path) == (1, GIB)


@pytest.mark.parametrize(("cpus", "gib", "jobs"), [(2, 24, 2), (64, 6, 4), (8, 1, 1)])
def test_jobs_fit_both_cpus_and_memory(cpus, gib, jobs):
    assert job_count(cpus, gib * GIB) == jobs


@given(st.binary(max_size=30), st.binary(max_size=30), st.integers(1, 9))
def test_a_secret_is_masked_wherever_the_chunks_end(before, after, size):
    sink = io.BytesIO()
    stream, data = log.StepLog([sink], Masker(["planted-token"])), before + b"planted-token" + after
    for start in range(0, len(data), size):
        stream.write(data[start : start + size])
    stream.flush()
    assert sink.getvalue().rstrip(b"\n") == (before + b"***" + after).rstrip(b"\n")


def test_a_secret_is_masked_in_an_endless_line():
    sink = io.BytesIO()
    stream = log.StepLog([sink], Masker(["planted-token"]))
    stream.write(b"x" * (2 << 20) + b"planted-")
    assert sink.tell() > 1 << 20
    stream.write(b"token")
    stream.flush()
    assert sink.getvalue() == b"x" * (2 << 20) + b"***\n"


def test_a_ci_log_gets_a_heartbeat(monkeypatch, capsys):
    monkeypatch.setattr(live, "HEARTBEAT_SECONDS", 0)
    with live.Live({}, verbose=False) as progress:
        progress.begin("build")
        progress.output("build", "[1 / 9] Compiling a.cc\n")
        assert "Compiling a.cc" in wait_until(lambda: capsys.readouterr().out, 30)


def test_on_github_a_log_line_is_no_workflow_command(capsys):
    with live.Live({"GITHUB_ACTIONS": "true"}, verbose=False) as progress:
        progress.begin("build")
        progress.output("build", "::error::from a test\r::warning::too\n")
        progress.end(StepRecord(name="build", status="passed"))
    lines = capsys.readouterr().out.splitlines()
    assert [line for line in lines if line.lstrip().startswith("::")] == [
        "::group::build",
        "::endgroup::",
    ]


@pytest.mark.bazel
def test_a_terminal_gets_a_moving_line_and_a_closed_one_does_not_lose_the_record(tiny):
    ours, theirs = pty.openpty()
    environ = clean_environ(TFCI=tiny.listing, TERM="xterm")
    with subprocess.Popen(
        [*tiny.program, "wheel", "--force"], cwd=tiny.root, env=environ, stdout=theirs
    ) as run:
        os.close(theirs)
        shown = b""
        while b"build: " not in shown:
            shown += os.read(ours, 4096)
        os.close(ours)
    assert b"\r" in shown
    assert b"\n" not in shown
    assert run.returncode == 0
    assert '"verdict": "passed"' in (tiny.output / "run.json").read_text()
