"""The Action, and the workflows for GitHub and GitLab: they pass the linters, and release."""

import os
import re
import subprocess
import sys

import pytest
import yaml

from harness import Project, clean_environ, locked_prefix
from indexes import serving_pypiserver
from init_samples import BARE, WITH_BACKEND, fill
from publisher import attested, publishing
from services import ACTION, GitHub, GitLab, example
from support import REPO

WORKFLOW = ".github/workflows/tfci.yml"
# The action.yml of each of these commits says `using: node24`. Look there before you add one.
ON_NODE_24 = {
    "actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae",
    "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1",
    "actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c",
    "actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f",
}


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    found = {"ci": (REPO / ".github/workflows/ci.yml").read_text(), "docs": example("github.md")}
    for name, files in (("backend", WITH_BACKEND), ("bazel", BARE)):
        project = fill(Project(tmp_path_factory.mktemp(name)), files)
        project.tfci("init").expect(0)
        found[name] = (project.root / WORKFLOW).read_text()
    return found


def lint(program, *arguments):
    tools = locked_prefix("lint") / "bin"
    env = clean_environ(PATH=f"{tools}:{os.environ['PATH']}")  # actionlint calls shellcheck.
    offline = ["--offline"] if program == "zizmor" else []
    command = [tools / program, *offline, *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_the_linters_pass_them(texts, tmp_path):
    for name, text in texts.items():
        (tmp_path / f"{name}.yml").write_text(text.replace(ACTION, f"owner/tfci@{'0' * 40}"))
    # actionlint reads no action's steps, so it gets them as those of a workflow.
    action = yaml.safe_load((REPO / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-24.04", "steps": action["runs"]["steps"]}
    as_workflow = tmp_path / "action.yaml"
    as_workflow.write_text(
        yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"j": job}})
    )
    workflows = sorted(tmp_path.glob("*.yml"))
    for done in (
        lint("actionlint", as_workflow, *workflows),
        lint("zizmor", "--strict-collection", REPO / "action.yml", *workflows),
    ):
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("program", "right", "wrong", "finding"),
    [
        ("actionlint", "needs.select.outputs.matrix", "needs.select.outputs.builds", "not defined"),
        ("actionlint", '"${folders[@]}"', "${folders[@]}", "SC2068"),
        ("zizmor", '"$COMMAND"', '"${{ github.head_ref }}"', "template-injection"),
        ("zizmor", "persist-credentials: false", "clean: true", "artipacked"),
    ],
)
def test_the_linters_can_fail(texts, tmp_path, program, right, wrong, finding):
    (tmp_path / "wrong.yml").write_text(texts["backend"].replace(right, wrong))
    done = lint(program, tmp_path / "wrong.yml")
    assert (done.returncode != 0, finding in done.stdout) == (True, True), done.stdout


def test_no_action_runs_on_a_retired_node(texts):
    every = "".join([*texts.values(), (REPO / "action.yml").read_text()])
    assert set(re.findall(r"uses: (\S+)", every)) == {*ON_NODE_24, ACTION}


@pytest.mark.slow
def test_the_gitlab_file_passes_the_schema(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    subprocess.run(
        [tmp_path / "bin/pip", "install", "--quiet", "check-jsonschema==0.40.0"], check=True
    )
    check = [
        tmp_path / "bin/check-jsonschema",
        "--builtin-schema=vendor.gitlab-ci",
        tmp_path / "a.yml",
    ]
    for status, text in enumerate(
        [example("gitlab.md"), example("gitlab.md").replace("aud:", "a:")]
    ):
        (tmp_path / "a.yml").write_text(text)
        assert subprocess.run(check).returncode == status


@pytest.fixture
def origin(tmp_path):
    pyproject = WITH_BACKEND["pyproject.toml"].replace(">=3.11", ">=3.11,<3.13")
    project = fill(Project(tmp_path / "origin"), WITH_BACKEND | {"pyproject.toml": pyproject})
    project.tfci("init").expect(0)
    project.write(".gitignore", "/.tfci-cache/\n")
    project.git("init", "--quiet")
    project.commit("Start")
    return project


@pytest.fixture
def index(tmp_path):
    with serving_pypiserver(tmp_path) as server, publishing(*server) as index:
        yield index


def check_service(service, push, release):
    def builds():
        steps = [step for record in service.records.values() for step in record["steps"]]
        return [step["status"] for step in steps if step["name"] == "build"]

    push()
    assert service.records.keys() == {"linux_x86-3.11", "linux_x86-3.12"}
    assert builds() == ["passed", "passed"]
    push()
    assert builds() == ["cached", "cached"]
    assert service.index.forms == []
    restored = service.restored
    release()
    assert service.restored == restored > 0
    assert builds() == ["passed", "passed"]
    made = {each["file"] for record in service.records.values() for each in record["artifacts"]}
    assert sorted(attested(service.index)) == sorted(made)
    assert sorted(name.split("-")[1:3][-1] for name in made) == ["1.0.tar.gz", "cp311", "cp312"]
    assert {path.name for path in service.index.packages.iterdir()} == made
    assert "pypi-attestations==" in (service.folder / "installs").read_text()
    service.reset()  # The last job's container ends with its folder.


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["init", "action"])
def test_github_reuses_results_and_publishes_a_tag(origin, index, docker, kind):
    text = (origin.root / WORKFLOW).read_text() if kind == "init" else example("github.md")
    github = GitHub(origin.root, index)
    check_service(
        github,
        push=lambda: github.run(text, ref="refs/heads/main"),
        release=lambda: github.run(text, ref="refs/tags/v1.0"),
    )


@pytest.mark.slow
def test_gitlab_reuses_results_and_publishes_a_tag(origin, index):
    gitlab, text = GitLab(origin.root, index), example("gitlab.md")
    check_service(
        gitlab,
        push=lambda: gitlab.run(text, "test"),
        release=lambda: gitlab.run(text, "release", "publish"),
    )
