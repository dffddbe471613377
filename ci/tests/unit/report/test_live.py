"""The live view stays readable while several steps run."""

import sys

from harness import wait_until
from tfci.engine.record import StepRecord
from tfci.report import live


def test_with_all_output_shown_each_steps_lines_stay_together(capsys):
    with live.Live({"GITHUB_ACTIONS": "true"}, verbose=False) as view:
        for title in "abc":
            view.begin(title)
        for number in "12":
            for title in "cba":
                view.output(title, f"{title}{number}\n")
        view.end(StepRecord(name="b", status="failed"))
        view.end(StepRecord(name="a", status="passed"))
        view.output("c", "c3\n")
        view.end(StepRecord(name="c", status="passed"))
    assert capsys.readouterr().out.splitlines() == [
        *("::group::a", "| a1", "| a2", "::endgroup::", "a: passed in 0 ms"),
        *("::group::b", "| b1", "| b2", "::endgroup::", "b: failed in 0 ms"),
        *("::group::c", "| c1", "| c2", "| c3", "::endgroup::", "c: passed in 0 ms"),
    ]


def test_a_terminal_gets_a_line_for_each_step_and_all_are_erased(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    seen = []
    with live.Live({}, verbose=False) as view:
        for number in range(10):
            view.begin(f"step {number}")
        wait_until(lambda: seen.append(capsys.readouterr().out) or "and 3 more" in seen[-1], 30)
    shown = "".join(seen) + capsys.readouterr().out
    assert "step 6: " in shown
    assert shown.count("\n") == shown.count("\x1b[A") > 0
    assert shown.endswith("\x1b[J")
