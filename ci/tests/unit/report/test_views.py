"""The terminal summary, JUnit and GitHub views. The page has test_page.py."""

import re
import subprocess
import sys
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from run_records import awkward, filled, is_plain, quick, sample, write_logs
from support import REPO
from tfci.base.text import format_seconds, one_line, printable
from tfci.engine import record as run_record
from tfci.engine.record import CaseRecord, RunRecord, StepRecord, TargetRecord
from tfci.report import github, html, junit, summary
from tfci.report.logs import LogReader


def junit_of(record, run_dir):
    return ElementTree.parse(junit.write(record, run_dir)).getroot()


def summary_of(record, *, color=False):
    return summary.render(record, Path("/out/runs/1"), Path("/out"), color=color)


@quick
@given(awkward)
def test_printable_text_is_plain_and_stable(text):
    assert is_plain(printable(text))
    assert printable(printable(text)) == printable(text)
    assert len(one_line(text).splitlines()) <= 1


def test_printable_drops_colours_and_spells_out_the_rest():
    assert printable("\x1b[31mé\x1b[0m\r\n\t\x1b[2J\udcff\u202e") == "é\n\t\\x1b[2J\\xff\\u202e"


def test_times():
    times = [format_seconds(s) for s in (0.0123, 0.9999, 59.96, 125, 7260)]
    assert times == ["12 ms", "1.0 s", "1 min 00 s", "2 min 05 s", "2 h 01 min"]


def test_summary_of_a_failure():
    lines = [" ".join(line.split()) for line in summary_of(sample()).split("\n")]
    for expected in (
        "passed build 1 min 01 s 412 actions",
        "OFF size - TFCI_WHL_SIZE_LIMIT_ENABLE is off",
        "NOT RUN publish to the output folder -",
        "Engine the host, WITHOUT a container, because no container engine could be used",
        "Tried docker: the daemon is not running",
        "Tests 4 targets: 1 passed, 1 failed, 1 flaky, 1 no cases (1 cached); "
        "4 cases: 2 passed, 1 failed, 1 skipped",
        "Flaky //:race_test needed 2 attempts",
        "Log /out/runs/1/logs/race_test.log",
        "Artifact /out/demo-1.2.0-cp311-cp311-manylinux_2_17_x86_64.whl (977.5 KiB)",
        "Warning [debug-sections] demo/_core.so: It has 1.2 MiB of debug sections.",
        "Note The earlier wheel was moved aside.",
        "Case test_sum: assert 3 == 4",
        "Cause test: 2 of 4 test targets failed.",
        "| //:sum_test FAILED in 3 out of 3",
        "Error [no-cases] //:empty_test: It ran no case.",
        "Fix Give it a case.",
        "Log /out/runs/1/logs/test.log",
        "Reproduce ci/any.sh //:sum_test",
    ):
        assert expected in lines
    assert lines[-1] == 'FAILED: wheel after 1 min 36 s, at "test" (exit status 1)'


def test_a_pass_says_what_it_left_undone():
    steps = [StepRecord(name="build", status="passed"), StepRecord(name="audit", status="off")]
    record = RunRecord(id="1", pipeline="wheel", verdict="passed", seconds=2, steps=steps)
    assert summary_of(record).endswith("\nPASSED: wheel in 2.0 s (1 step off)")


def test_colour_only_adds_colour():
    coloured = summary_of(sample(), color=True)
    assert "\x1b[" in coloured
    assert printable(coloured) == summary_of(sample())


def test_a_mass_failure_keeps_the_summary_and_annotations_short():
    record = sample()
    record.tests = [TargetRecord(label=f"//:t{i}", status="timeout") for i in range(500)]
    assert "The first 15 of 500 failed tests follow." in summary_of(record)
    assert summary_of(record).count("\n") < 60
    errors = [line for line in github.annotations(record) if line.startswith("::error")]
    assert len(errors) == 10
    assert errors[-1].endswith("493 more errors.")


@quick
@given(awkward)
def test_any_text_stays_text_on_the_terminal(text):
    shown = summary_of(filled(sample(), text))
    assert is_plain(shown)
    assert shown.split("\n")[-1].startswith("FAILED: ")
    assert not re.search(r"^\s*::", shown, re.MULTILINE)


def test_the_light_views_need_only_the_standard_library():
    code = "import tfci.report.summary, tfci.report.github, tfci.report.junit"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=REPO / "ci", check=True)


def test_junit_has_steps_and_cases(tmp_path):
    record = sample()
    write_logs(record, tmp_path, b"the log")
    root = junit_of(record, tmp_path)
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == list(
        map(str, (10, 3, 0, 3))
    )
    failed = [case.get("name") for case in root.iterfind(".//testcase[failure]")]
    assert failed == ["test", "test_sum", "//:empty_test"]
    flaky = root.find("testsuite[@name='//:race_test']")
    assert flaky.find(".//property[@name='status']").get("value") == "flaky"
    assert flaky.findtext("system-out") == "the log"


@quick
@given(
    st.sampled_from(["running", "failed", "interrupted"]),
    st.lists(st.sampled_from(run_record.StepStatus.__args__), max_size=3),
)
def test_only_a_run_that_passed_looks_green(tmp_path_factory, verdict, statuses):
    steps = [StepRecord(name="step", status=status) for status in statuses]
    record = RunRecord(id="1", pipeline="any", verdict=verdict, steps=steps)
    root = junit_of(record, tmp_path_factory.getbasetemp())
    assert int(root.get("failures")) + int(root.get("errors")) > 0
    assert github.annotations(record)[0].startswith("::error ")
    assert "PASSED" not in summary_of(record)


@pytest.mark.parametrize("status", ["failed", "timeout", "no cases", "not built"])
def test_a_target_that_failed_fails_though_its_cases_passed(tmp_path, status):
    target = TargetRecord(
        label="//:t", status=status, cases=[CaseRecord(name="a", status="passed")]
    )
    root = junit_of(RunRecord(id="1", pipeline="any", tests=[target]), tmp_path)
    assert root.find("testsuite[@name='//:t']").get("failures") == "1"


@quick
@given(awkward, st.binary(max_size=50))
def test_any_text_and_bytes_leave_the_xml_valid(tmp_path_factory, text, data):
    run_dir, record = tmp_path_factory.getbasetemp(), filled(sample(), text)
    write_logs(record, run_dir, b"<script>\xff\0" + data)
    root = junit_of(record, run_dir)
    assert {case.get("name") for case in root.iter("testcase")} == {one_line(text)}
    assert root.findtext(".//system-out").startswith("<script>\\xff\\x00")
    assert root.find(".//script") is None


def test_a_gigabyte_of_log_costs_little_memory(tmp_path):
    record = sample()
    write_logs(record, tmp_path, b"the first line\n")
    with (tmp_path / "logs/sum_test.log").open("r+b") as log:
        log.seek(1 << 30)
        log.write(b"\nthe last line\n")
    tracemalloc.start()
    try:
        reports = [view.write(record, tmp_path) for view in (junit, html)]
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()
    for report in reports:
        assert re.search(r"(?s)the first line.*iB left out.*the last line", report.read_text())


def test_many_large_logs_share_one_budget(tmp_path):
    (tmp_path / "log").write_bytes(b"line\n" * 100_000)
    tests = [TargetRecord(label=f"//:t{i}", status="failed", log="log") for i in range(300)]
    report = junit.write(RunRecord(id="1", pipeline="any", tests=tests), tmp_path)
    assert 1 << 20 < report.stat().st_size < 3 << 20


@pytest.mark.parametrize("log", ["missing", "../unmasked", "link", ".", "a\0b"])
def test_only_files_in_the_runs_folder_are_shown(tmp_path, log):
    (tmp_path / "unmasked").write_text("hunter2")
    (tmp_path / "run").mkdir()
    (tmp_path / "run/link").symlink_to(tmp_path / "unmasked")
    assert LogReader(sample(), tmp_path / "run").read(log).startswith("[The log ")


def test_workflow_commands_are_escaped():
    assert github.group("50%\n::x") == "::group::50%25 ::x"
    assert github.end_group() == "::endgroup::"
    record = sample()
    record.tests[2].label = "//a:b,c"
    lines = github.annotations(record)
    assert "::error title=//a%3Ab%2Cc::test_sum: assert 3 == 4%0Awhere 3 = total([1, 2])" in lines
    assert "::warning title=//%3Arace_test::Flaky: it needed 2 attempts." in lines


@quick
@given(awkward)
def test_any_text_stays_text_on_github(tmp_path_factory, text):
    record, path = filled(sample(), f"a{text}z"), tmp_path_factory.getbasetemp() / "summary.md"
    for line in github.annotations(record):
        assert re.fullmatch(r"::(error|warning) title=[^:,\n\r]*::[^\n\r]*", line)
    path.write_text("earlier\n")
    github.write_step_summary(record, path)
    blocks = MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
    inline = [token for block in blocks for token in block.children or []]
    assert {token.type for token in inline} == {"text"}
    assert inline[0].content == "earlier"
    assert one_line(f"a{text}z") in [token.content for token in inline]
    fences = [block.content for block in blocks if block.type == "fence"]
    assert fences == [printable(f"a{text}z\n")] * 2
