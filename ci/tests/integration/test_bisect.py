"""`tfci bisect`: with real Bazel where the verdict comes from a run, and with scripts elsewhere."""

import json
import random
import signal

import pytest

from harness import CACHE, HOST, processes_with, wait_until
from tfci.base.files import remove_tree
from tfci.engine.record import Failure, RunRecord, StepRecord, TargetRecord
from tfci.pipelines.bisect.verdict import judge

BUILD = """
load("@tfci//:defs.bzl", "python_wheel")
cc_test(name = "add_test", srcs = ["add_test.c"], tags = ["no_test_xml"])
py_library(name = "package", srcs = ["pure.py"], data = ["table.bin"])
python_wheel(name = "wheel", data = ["README.md"], pyproject = "pyproject.toml", deps = [":package"])
"""


@pytest.fixture
def project(fresh):
    yield fresh
    remove_tree(CACHE.work(tree(fresh)))


def tree(project):
    return project.work / "bisect" / "tree"


def history(project, name, contents):
    commits = []
    for number, content in enumerate(contents):
        project.write(name, content)
        commits.append(project.commit(f"Change {number}"))
    return commits


def scripted(project, lines):
    """Make one commit for each line, in which ci/try.sh runs that line."""
    project.write("ci/try.sh", "").chmod(0o755)
    return history(project, "ci/try.sh", [f"#!/bin/sh\n{line}\n" for line in lines])


def statuses(project, numbers):
    return scripted(project, [f"echo status {number}; exit {number}" for number in numbers])


def bisect(project, commits, *arguments, script="ci/try.sh", **variables):
    return project.tfci("bisect", "--good", commits[0], "--script", script, *arguments, **variables)


def record(project):
    return json.loads(max(project.output.glob("runs/*-bisect/run.json")).read_text())


def snapshot(project):
    files = {
        path: path.read_bytes()
        for path in project.root.rglob("*")
        if path.is_file() and not path.is_relative_to(project.output)
    }
    return files, project.git("worktree", "list")


@pytest.mark.slow
@pytest.mark.bazel
def test_it_skips_what_does_not_build_and_names_the_commit_and_its_failure(project, tmp_path):
    project.write("BUILD", BUILD)
    bodies = ["return 0;", "return 0 ;", "does not compile", "return 0;", "return 1;", "return 2;"]
    bodies.insert(1, "return 0;  ")
    commits = history(project, "add_test.c", [f"int main(void) {{ {b} }}\n" for b in bodies])
    result = project.tfci(
        "bisect",
        TFCI=f"{HOST},disk_cache",
        TF_BISECT_GOOD=commits[0],
        TF_BISECT_BAD="main",
        TF_BISECT_SCRIPT="any",
        TF_ANY_TARGETS="//:add_test",
    )
    result.expect(0, f"The first bad commit is {commits[5]}", "Change 5", "//:add_test: failed")
    verdicts = {step["name"].split(" ", 1)[1]: step["note"] for step in record(project)["steps"]}
    assert [*verdicts.items()][:2] == [("Change 6", "bad"), ("Change 0", "good")]
    assert verdicts["Change 3"] == "does not build"
    assert list(project.output.glob("cache/ac/*/*"))
    assert list(project.output.glob(f"runs/*-bisect/*-{commits[5][:12]}/index.html"))
    assert not processes_with(f"--output_base={CACHE.work(tree(project))}/host/bazel")


@pytest.mark.slow
@pytest.mark.bazel
def test_it_finds_the_commit_that_broke_the_size_gate(project):
    project.write("BUILD", BUILD)
    project.write("pure.py", "")
    tables = [random.Random(0).randbytes(size) for size in (10, 20, 60_000, 60_001)]
    commits = history(project, "table.bin", tables)
    gates = {f"TFCI_WHL_{name}_ENABLE": "0" for name in ("BAZEL_TEST", "METADATA_CHECK", "AUDIT")}
    result = bisect(project, commits, script="wheel", TFCI_WHL_SIZE_LIMIT="50k", **gates)
    result.expect(0, f"The first bad commit is {commits[2]}", "[size]", "table.bin")
    assert not project.wheels()


@pytest.mark.parametrize("fault", ["exit 3", "kill -KILL $$"])
def test_a_fault_of_the_machine_stops_it_and_blames_no_commit(project, fault):
    commits = scripted(project, ["true", fault, "false"])
    result = bisect(project, commits).expect(3, "fault of the machine", f"--bad {commits[2][:12]}")
    assert "first bad" not in result.text
    assert [step["status"] for step in record(project)["steps"]] == ["failed", "passed", "not run"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_it_leaves_the_checkout_as_it_was_and_the_next_one_works(project, tmp_path, stop):
    gate = tmp_path / "gate"
    wait = f'touch junk "{gate}.reached"; until [ -e "{gate}" ]; do sleep 0.1; done; exit 1'
    commits = scripted(project, ["true", wait, "false"])
    project.git("bisect", "start")
    project.write(".git/hooks/post-checkout", "#!/bin/sh\nexit 1\n").chmod(0o755)
    project.append("README.md", "Not committed.")
    before = snapshot(project)
    process = project.start("bisect", "--good", commits[0], "--script", "ci/try.sh")
    wait_until(gate.with_suffix(".reached").exists)
    process.send_signal(stop)
    result = project.wait(process)
    if stop == signal.SIGINT:
        result.expect(130)
        assert record(project)["verdict"] == "interrupted"
        assert not processes_with(str(tree(project) / "ci" / "try.sh"))
        assert snapshot(project) == before
    gate.touch()
    bisect(project, commits).expect(0, f"is {commits[1]}")
    assert snapshot(project) == before


@pytest.mark.parametrize(
    ("numbers", "phrase"),
    [
        ([0, 1, 0], "Change 2, passes"),
        ([1, 0, 1], "Change 0, fails"),
        ([125, 0, 1], "Change 0, cannot be tested"),
    ],
)
def test_both_ends_are_checked_first(project, numbers, phrase):
    assert "Change 1" not in bisect(project, statuses(project, numbers)).expect(2, phrase).text


def test_when_skips_hide_the_commit_it_lists_the_suspects(project):
    commits = statuses(project, [0, 0, 125, 2, 1, 1])
    result = bisect(project, commits).expect(1, "one of these 3", "status 1")
    assert [line[-8:] for line in result.stderr.splitlines() if "Change" in line] == [
        f"Change {number}" for number in (4, 3, 2)
    ]


def test_it_searches_across_merges_from_a_tag_on_a_side_branch(project):
    (start,) = scripted(project, ["test ! -e bug"])
    project.git("switch", "--quiet", "--create", "release")
    tag = project.commit("Release")
    project.git("switch", "--quiet", "--create", "topic", start)
    history(project, "topic", "12")
    (culprit, _) = history(project, "bug", "12")
    project.git("switch", "--quiet", "main")
    history(project, "other", "123")
    project.git("merge", "--quiet", "--no-edit", "topic")
    # A tracked script is each commit's own, even when it is named by the checkout's path.
    project.write("ci/try.sh", "#!/bin/sh\nexit 3\n")
    bisect(project, [tag], script=project.root / "ci" / "try.sh").expect(0, f"is {culprit}")


def test_the_script_cannot_publish_and_its_log_holds_no_secret(project, tmp_path):
    commits = history(project, "state", ["good", "bad"])
    project.write("envs/mine", "TFCI_ARTIFACT_FINAL_PYPI_ENABLE=1\nTFCI_WHL_SIZE_LIMIT=7M\n")
    project.write(
        "repro.sh",
        f'"{project.program[0]}" env --json > "{tmp_path}/env.json"\n'
        'echo "$TFCI_ARTIFACT_FINAL_PYPI_TOKEN $*"; grep -q good state\n',
    )
    variables = {"TFCI": f"{HOST},mine", "TFCI_ARTIFACT_FINAL_PYPI_TOKEN": "sesame-sesame"}
    result = bisect(project, commits, "--", "--flag", script="sh repro.sh", **variables)
    result.expect(0, f"is {commits[1]}", "-- --flag")
    seen = json.loads((tmp_path / "env.json").read_text())["variables"]
    assert seen["TFCI_WHL_SIZE_LIMIT"]["value"] == "7M"
    assert seen["TFCI_ARTIFACT_FINAL_PYPI_ENABLE"]["value"] == "0"
    assert seen["TFCI_READ_ONLY_ENABLE"]["value"] == "1"
    assert seen["TFCI_GIT_DIR"]["value"] == str(tree(project))
    written = [path.read_text() for path in project.output.rglob("*") if path.is_file()]
    assert "sesame" not in "".join([result.text, *written])


def test_a_commit_from_before_the_project_is_not_mistaken_for_the_checkout(project):
    project.git("rm", "-r", "--quiet", "envs", "MODULE.bazel", "pyproject.toml")
    (bare,) = statuses(project, [0])
    project.git("checkout", "HEAD~", "--", "envs", "MODULE.bazel", "pyproject.toml")
    statuses(project, [1])
    inside = project.root / "cache"
    bisect(project, [bare], TFCI=None, TFCI_CACHE_DIR=inside).expect(2, "project's files")


def test_bad_usage_and_a_dry_run_start_nothing(project):
    commits = statuses(project, [0, 1])
    project.tfci("bisect").expect(2, "TF_BISECT_GOOD")
    project.tfci("bisect", "--good", commits[0]).expect(2, "TF_BISECT_SCRIPT")
    bisect(project, ["nothing"]).expect(2, "'nothing' is not a commit")
    bisect(project, commits[1:], "--bad", commits[0]).expect(2, "swapped")
    bisect(project, commits, script="ci/missing.sh").expect(2, "no script")
    bisect(project, commits, "--dry-run").expect(0, "must pass", "Change 0", "tree/ci/try.sh")
    assert not project.output.exists()


def test_a_commit_that_broke_the_build_can_be_the_goal(project):
    unbuilt = '{"name": "build", "status": "failed", "failure": {"cause": "x", "unbuilt": true}}'
    run = f'{{"schema_version": 1, "id": "a", "pipeline": "any", "verdict": "failed", "steps": [{unbuilt}]}}'
    broken = f'mkdir -p "$TFCI_OUTPUT_DIR"; echo \'{run}\' > "$TFCI_OUTPUT_DIR/run.json"; exit 1'
    commits = scripted(project, ["true", broken, broken])
    bisect(project, commits).expect(2, "does not build", "--build-failures")
    bisect(project, commits, "--build-failures").expect(0, f"is {commits[1]}")


@pytest.mark.parametrize(
    ("status", "exit_code", "tests", "kind"),
    [
        (1, 1, [], "does not build"),
        (1, 1, ["not built"], "does not build"),
        (1, 1, ["not built", "failed"], "bad"),
        (1, 3, [], "machine"),
        (1, None, [], "machine"),
        (2, 2, [], "cannot be tested"),
    ],
)
def test_the_record_decides_what_a_failure_means(status, exit_code, tests, kind):
    step = StepRecord(name="test", status="failed", failure=Failure(cause="x", unbuilt=True))
    run = RunRecord(id="a", pipeline="any", exit_code=exit_code, steps=[step])
    run.verdict = "failed" if exit_code else "running"
    run.tests = [TargetRecord(label="//:a", status=found) for found in tests]
    assert judge(status, run, "").kind == kind


def test_a_crash_is_a_failure():
    assert (
        judge(-signal.SIGSEGV, None, "").kind == judge(128 + signal.SIGABRT, None, "").kind == "bad"
    )
