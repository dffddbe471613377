"""With Bazel, each Python keeps its own results, and none of them is stale."""

import pytest

BREAKS = """
def test_nothing_is_in_the_way():
    import os, sys
    assert not os.path.exists({folder!r} + "/stop-3.%d" % sys.version_info.minor)
"""


def run(project, status, *arguments):
    result = project.tfci("wheel", "--python=3.11,3.12", *arguments, TFCI="linux_x86,no_docker")
    return result.expect(status).record


def ran(record):
    return {test["step"]: test["status"] for test in record["tests"] if not test["cached"]}


@pytest.mark.slow
@pytest.mark.bazel
def test_each_python_keeps_its_results_until_they_are_in_doubt(fresh, tmp_path):
    fresh.append("tests/add_test.py", BREAKS.format(folder=str(tmp_path)))
    cold, again = run(fresh, 0), run(fresh, 0)
    assert ran(cold) == {"tests (3.11)": "passed", "tests (3.12)": "passed"}
    assert (ran(again), again["build"]["executed"]) == ({}, 0)
    assert again["artifacts"] == cold["artifacts"]

    # Bazel cannot see this cause, so the earlier pass still has the right key.
    (tmp_path / "stop-3.11").touch()
    assert ran(run(fresh, 1, "--force"))["tests (3.11)"] == "failed"
    assert ran(run(fresh, 1))["tests (3.11)"] == "failed"
    (tmp_path / "stop-3.11").unlink()

    fresh.append("tiny/__init__.py", "EDITED = True\n")
    edited = run(fresh, 0)
    assert ran(edited) == ran(cold)
    hashes = [{each["sha256"] for each in record["artifacts"]} for record in (cold, edited)]
    assert hashes[0].isdisjoint(hashes[1])
