"""`tfci code-check`: each linter and each rule of hygiene, passing and failing."""

import shutil

import pytest

from tfci.backends.bazel.graph import Node
from tfci.backends.bazel.hygiene_rules import no_cuda
from tfci.pipelines.code_check import distinct_paths

LINTERS = ["ruff check", "ruff format", "buildifier", "shellcheck", "clang-format"]
CLEAN = {
    ".clang-format": "BasedOnStyle: Google\n",
    "tools/a script.sh": '#!/bin/sh\necho "$1"\n',
}
FAULTY = {
    "tiny/unused.py": "import os\n",
    "tiny/-ugly name.py": "x=1\n",
    "tools/BUILD": "filegroup(name='a',srcs=[])\n",
    "tools/run": "#!/usr/bin/env bash\necho $1\n",
    "tiny/add.c": "int tiny_add(int a,int b){return a+b;}\n",
}


def write(project, files):
    for name, text in files.items():
        project.write(name, text)


def having(result, status):
    return [name for name, found in result.steps.items() if found == status and "(" in name]


def paths_found(result, lane):
    return [finding["path"] for finding in result.step(f"hygiene ({lane})")["findings"]]


@pytest.mark.bazel
def test_a_sound_project_passes_every_check_and_stays_as_it_was(tiny):
    write(tiny, {**CLEAN, "tools/größe.c": "", "tools/with space.c": ""})
    tiny.write("tools/BUILD", 'filegroup(\n    name = "c",\n    srcs = glob(["*.c"]),\n)\n')
    before = tiny.git("status", "--porcelain", "--ignored", "--", ":!build_output", ":!bazel-*")
    result = tiny.tfci("code-check").expect(0)
    assert set(result.steps.values()) == {"passed"}
    assert len(having(result, "passed")) == 10
    assert result.step("hygiene (licenses)")["note"] == "pybind11"
    assert (
        tiny.git("status", "--porcelain", "--ignored", "--", ":!build_output", ":!bazel-*")
        == before
    )


@pytest.mark.bazel
def test_every_check_can_fail_and_none_hides_another(tiny):
    write(tiny, {**CLEAN, **FAULTY, "tiny/orphan.cc": "", "Readme.md": ""})
    write(
        tiny,
        {
            "third_party/zip/BUILD": 'cc_library(name = "zip", data = ["LICENSE"], '
            'linkopts = ["-lcudart"], visibility = ["//visibility:public"])\n',
            "third_party/zip/LICENSE": "Use it freely.\n",
        },
    )
    build = (tiny.root / "BUILD").read_text()
    build = build.replace('deps = [":add"]', 'deps = [":add", "//third_party/zip"]')
    build = build.replace('license_files = {"@pybind11//:license": "pybind11"},', "")
    tags = '["no-oss", "no_oss_py312", "gpu", "cpu:2", "ours"]'
    tiny.write("BUILD", build.replace('size = "small",', f"tags = {tags},"))

    result = tiny.tfci("code-check", TFCI_CODE_CHECK_TAGS="ours").expect(
        1, "F401", "-ugly name.py", "tools/BUILD # reformat", "SC2086", "tiny/add.c:1:"
    )
    assert len(having(result, "failed")) == 10
    assert paths_found(result, "case") == ["README.md"]
    assert paths_found(result, "sources") == ["tiny/orphan.cc"]
    assert paths_found(result, "tags") == ["//:add_test", "//:add_test.wheel"]
    assert sorted(paths_found(result, "licenses")) == [
        "//third_party/zip:zip",
        "@pybind11//:pybind11",
    ]
    assert paths_found(result, "cuda") == ["//third_party/zip:zip"]
    result.expect(1, "Did you mean no_oss?", "//:wheel -> //:package -> ")
    assert (tiny.root / "tiny/unused.py").read_text() == FAULTY["tiny/unused.py"]


@pytest.mark.bazel
def test_cuda_counts_only_on_the_branch_that_the_platform_takes(tiny):
    choice = 'data = select({":cuda": ["tiny/kernel.cu"], "//conditions:default": []}),\n'
    build = (tiny.root / "BUILD").read_text().replace('name = "add",\n', f'name = "add",\n{choice}')
    tiny.write("BUILD", build + 'config_setting(name = "cuda", define_values = {"cuda": "1"})\n')
    write(tiny, {"tiny/kernel.cu": "", "scripts/loose.py": ""})
    result = tiny.tfci("code-check", TFCI_CODE_CHECK_SOURCES="tiny tests/")
    assert result.steps["hygiene (cuda)"] == result.steps["hygiene (sources)"] == "passed"
    result = tiny.tfci("code-check", "--", "--define=cuda=1").expect(1)
    assert paths_found(result, "cuda") == ["//:tiny/kernel.cu"]
    assert paths_found(result, "sources") == ["scripts/loose.py"]


@pytest.mark.bazel
def test_a_build_file_that_does_not_load_fails_the_queries(tiny):
    tiny.append("BUILD", "no_such_rule()\n")
    result = tiny.tfci("code-check").expect(1, "cannot load", "no_such_rule")
    assert {f"hygiene ({lane})" for lane in ("sources", "tags", "licenses", "cuda")} <= set(
        having(result, "failed")
    )


def test_changed_sees_the_branch_and_the_working_tree_but_not_older_faults(fresh):
    write(fresh, {**CLEAN, "old.py": "import os\n"})
    fresh.commit("An old fault")
    fresh.git("switch", "--quiet", "--create", "topic")
    result = fresh.tfci("code-check", "--changed").expect(0, "no Python file changed")
    assert having(result, "passed") == ["hygiene (case)"]

    fresh.write("committed.py", "import re\n")
    fresh.git("rm", "--quiet", "tests/add_test.py")
    fresh.commit("A new fault")
    write(fresh, FAULTY)
    result = fresh.tfci("code-check", "--changed").expect(1, "committed.py", "tiny/unused.py")
    assert having(result, "failed") == [f"lint ({name})" for name in LINTERS]
    assert "old.py" not in result.text
    assert "committed.py" not in fresh.tfci("code-check", "--changed", "HEAD").expect(1).text

    fresh.append("pyproject.toml", "[tool.ruff]\nfix = true\n")
    fresh.tfci("code-check", "--changed", "HEAD").expect(1, "old.py")
    assert (fresh.root / "old.py").read_text() == "import os\n"


def test_bad_input_is_refused(fresh):
    fresh.tfci("code-check", "--changed", "no-such-branch").expect(2, "no-such-branch")
    fresh.tfci("code-check", TFCI_CODE_CHECK_SOURCES="tinny").expect(2, "tinny is no folder")


def test_a_folder_without_git_is_checked_in_full(fresh):
    shutil.rmtree(fresh.root / ".git")
    fresh.tfci("code-check", "--dry-run").expect(0, "2 Python files", "has no .clang-format")
    fresh.tfci("code-check", "--changed").expect(2, "--changed")


def test_paths_clash_by_folder_and_by_unicode_form():
    found = distinct_paths(["a/x", "A/y", "A/z", "b/\u00e9", "b/e\u0301", "c/x", "d/X"])
    assert [finding.path for finding in found] == ["A", "b/e\u0301"]


@pytest.mark.parametrize(
    ("label", "kind", "is_cuda"),
    [
        ("@cuda_cublas//:lib", "cc_import", True),
        ("@@nccl~//:nccl", "cc_library", True),
        ("@local_config_cuda//cuda:cudart", "cc_library", True),
        ("//prebuilt:libcudnn.so.9", "", True),
        ("@local_config_cuda//:is_cuda_enabled", "config_setting", False),
        ("//runtime:cuda_stub", "cc_library", False),
        ("@barracuda//:lib", "cc_library", False),
    ],
)
def test_what_counts_as_cuda(label, kind, is_cuda):
    graph = {"//:wheel": Node("//:wheel", "python_wheel", [label]), label: Node(label, kind)}
    assert [finding.path for finding in no_cuda(graph)] == [label] * is_cuda
