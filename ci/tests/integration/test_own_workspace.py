"""A Bzlmod workspace with rules of its own, in a container, on each locked version of Bazel."""

import json
import shutil
import socket
from xml.etree import ElementTree

import pytest

from harness import CACHE, CONTAINER, Project
from support import WORKSPACES
from tfci.base.files import remove_tree
from tfci.toolchain import lock

pytestmark = [pytest.mark.slow, pytest.mark.bazel, pytest.mark.container]

HELPER = {"7.7.1": "@@helper~", "8.7.0": "@@helper+", "9.0.0": "@@helper+"}


@pytest.fixture(scope="module", params=HELPER)
def shared(request, tmp_path_factory, docker):
    project = Project(tmp_path_factory.mktemp("own") / "a checkout", listing=CONTAINER)
    shutil.copytree(WORKSPACES / "own", project.root, dirs_exist_ok=True)
    project.version, project.helper = request.param, HELPER[request.param]
    project.write(".bazelversion", f"{project.version}\n")
    project.near = "//checks:café"
    if project.version == "7.7.1":  # It cannot start a test whose name is outside ASCII.
        build = (project.root / "checks" / "BUILD").read_text()
        project.write("checks/BUILD", build.replace("é", "e"))
        project.near = "//checks:cafe"
    project.write(".gitignore", "/bazel-*\n/build_output/\n__pycache__/\n")
    project.git("init", "--quiet")
    project.tfci("init").expect(0)
    project.append("envs/ci_default", "TFCI_BAZEL_PYTHON_FLAG=//:python\nTFCI_TOOLCHAIN_GROUPS=\n")
    project.commit("Start")
    yield project
    remove_tree(CACHE.work(project.work / "bisect" / "tree"))
    project.close()


@pytest.fixture
def own(shared):
    start = shared.git("rev-parse", "HEAD")
    yield shared
    shared.git("reset", "--quiet", "--hard", start)
    shared.restore()


def statuses(result):
    return {test["label"]: test["status"] for test in result.record["tests"]}


def test_a_wheel_for_each_python_passes_the_gates(own):
    own.tfci("wheel", "--python", "3.11,3.12", TFCI_VERSION_SUFFIX="rc1").expect(0)
    names = [wheel.name for wheel in own.wheels()]
    assert names == ["own-1.0rc1-py311-none-any.whl", "own-1.0rc1-py312-none-any.whl"]
    receipt = json.loads((own.output / f"{names[1]}.receipt.json").read_text())
    assert receipt["gates"]["test command"] == "passed"
    assert not receipt["source"]["dirty"]
    (group,) = (name for name in receipt["toolchain_groups"] if name.startswith("bazel"))
    (locked,) = (p.sha256 for p in lock.load().group(group).packages if p.name == "bazel")
    assert [(t["version"], t["sha256"]) for t in receipt["tools"]] == [(own.version, locked)]


def test_the_suite_accounts_for_the_tests_of_each_module(own):
    result = own.tfci("pycpp").expect(0, "2 targets: 2 passed")
    assert statuses(result) == {own.near: "passed", f"{own.helper}//:far": "passed"}
    by_filter = "--test_tag_filters=-no_oss (--config=linux_cpu_pycpp_test)"
    assert {each["label"]: each["reason"] for each in result.record["left_out"]} == {
        "//checks:internal": by_filter,
        "//checks:on_windows": "target_compatible_with",
        f"{own.helper}//:internal": by_filter,
    }
    own.tfci("pycpp").expect(0, "2 cached")


def test_a_failure_in_another_module_is_reported_and_run_again(own):
    far = f"{own.helper}//:far"
    own.write("checks/second.txt", "fail\n")
    own.tfci("pycpp").expect(1, f"Tests failed: {far}.")
    report = ElementTree.parse(own.output / "junit.xml")
    assert report.find(f"testsuite[@name='{far}']/testcase/*") is not None
    own.restore()
    assert statuses(own.tfci("pycpp", "--failed").expect(0)) == {far: "passed"}


def test_any_takes_a_modules_own_name_and_explains_a_failed_action(own):
    result = own.tfci(
        "any", "@own//checks:all", "@helper//:far", "--", "--test_tag_filters=-no_oss"
    )
    assert statuses(result.expect(0)).keys() == {own.near, f"{own.helper}//:far"}
    fails = "echo a.c:1:1: error: no >&2; false"
    own.append("BUILD", f'genrule(name = "x", outs = ["y"], cmd = "{fails}")')
    own.tfci("any", "--mode=build", "//:x").expect(1, "//:x failed to build (Genrule): a.c:1")


def test_changed_since_follows_dependencies_across_modules(own):
    def listing(*options):
        return own.tfci("pycpp", "--changed-since=HEAD", "--list", "--", *options).expect(0)

    own.append("checks/second.txt", "More.\n")
    listing().expect(0, f"selected  {own.helper}//:far", f"{own.near}  --changed-since HEAD")
    listing("--coverage_support=@own//checks:shared").expect(0, "reaches //checks:shared")
    own.write("helper/notes.txt", "")
    listing().expect(0, "helper/notes.txt is part of the repository in helper")


def test_bisect_finds_the_commit_that_broke_a_test(own):
    good = own.git("rev-parse", "HEAD")
    own.write("checks/second.txt", "fail\n")
    bad = own.commit("Break it")
    own.commit("Go on")
    result = own.tfci("bisect", "--good", good, "--script", "pycpp")
    result.expect(0, bad[:10], f"{own.helper}//:far: failed")


def test_a_module_that_cannot_be_had_is_named(own):
    own.append("MODULE.bazel", "broken(\n")
    result = own.tfci("wheel").expect(1)
    assert "MODULE.bazel:" in result.step("build")["failure"]["cause"]
    own.write("MODULE.bazel", 'bazel_dep(name = "absent", version = "1.0")\n')
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        registry = f"--registry=http://127.0.0.1:{closed.getsockname()[1]}"
        own.append(".bazelrc", f"common {registry} --http_connector_attempts=1\n")
        own.tfci("any", "--mode=build", "//:all").expect(3, "could not reach a registry")
