import itertools
import re

from hypothesis import given
from hypothesis import strategies as st

from run_records import quick
from tfci.engine.record import RunRecord, StepRecord
from tfci.report import html, summary
from tfci.report.critical_path import critical_path


def run_of(**spans):
    steps = [
        StepRecord(name=name, status="passed", start=start, seconds=end - start)
        for name, (start, end) in spans.items()
    ]
    return RunRecord(id="a", pipeline="wheel", steps=[*steps, StepRecord(name="left out")])


OVERLAPPING = run_of(
    setup=(0, 0.1), build=(0.1, 20), audit=(20, 24), install=(20, 22), tests=(22, 30), out=(30, 30)
)


def test_the_page_marks_what_the_last_step_waited_for(tmp_path):
    page = html.write(OVERLAPPING, tmp_path).read_text()
    marked = re.findall(r'class="critical".*\n<td>(\w+)', page)
    assert marked == ["setup", "build", "install", "tests", "out"]


def test_the_summary_names_its_long_steps_only_if_steps_overlapped(tmp_path):
    said = summary.render(OVERLAPPING, tmp_path, tmp_path, color=False)
    assert "Critical   build 19.9 s > install 2.0 s > tests 8.0 s\n" in said
    in_turn = run_of(build=(0, 20), tests=(20, 30))
    assert "Critical" not in summary.render(in_turn, tmp_path, tmp_path, color=False)


@quick
@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 9)), min_size=1, max_size=20))
def test_it_fills_the_run_without_a_gap_or_an_overlap(choices):
    ends, spans = [0], {}
    for index, (after, seconds) in enumerate(choices):
        start = ends[after % len(ends)]
        ends.append(start + seconds)
        spans[f"step{index}"] = (start, start + seconds)
    path = critical_path(run_of(**spans).steps)
    assert all(a.start + a.seconds == b.start for a, b in itertools.pairwise(path))
    assert sum(step.seconds for step in path) == max(ends)
