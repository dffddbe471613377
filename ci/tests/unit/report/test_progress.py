"""Live progress in the log of a CI service."""

from harness import wait_until
from tfci.engine.record import StepRecord
from tfci.report import live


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
