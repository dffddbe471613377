"""tfci's rules as a Bazel module and from a WORKSPACE, in each Bazel that can run them offline."""

import contextlib
import json
import re
import shutil

import pytest

from harness import Project, locked_prefix
from tfci.backends.bazel.launcher import install_base
from tfci.base.resources import GLUE

pytestmark = [pytest.mark.bazel, pytest.mark.slow]

ZLIB_BUILD = """\
load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "zlib",
    srcs = ["lib/libz.a"],
    hdrs = glob(["include/*.h"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)
"""
MORE_TARGETS = """
load("@rules_python//python:py_binary.bzl", "py_binary")

py_binary(name = "tool", srcs = ["tool.py"], deps = [":py_package"])
genrule(name = "sum", outs = ["sum.h"], tools = [":tool"], cmd = "$(execpath :tool) 'SUM 1 +' >$@")
cc_test(name = "zlib_test", srcs = ["zlib_test.c", "sum.h"], deps = ["@zlib"], tags = ["no_test_xml"])
"""
ZLIB_TEST = (
    '#include <zlib.h>\n#include "sum.h"\nint main() { return !zlibVersion() || SUM != 4; }\n'
)


@pytest.fixture
def sample(tmp_path):
    with contextlib.closing(Project(tmp_path / "a sample")) as project:
        project.tfci("init").expect(0, "wrote MODULE.bazel")
        project.git("init", "--quiet")
        yield project


@pytest.mark.parametrize(
    ("version", "file"),
    [("7.7.1", "WORKSPACE"), ("7.7.1", "MODULE.bazel"), ("8.7.0", "MODULE.bazel")],
)
def test_the_sample_project_with_a_locked_library(sample, version, file):
    sample.tfci("lock", "--group", "images", "--no-deps", "zlib").expect(0)
    sample.append("envs/ci_default", 'TFCI_TOOLCHAIN_GROUPS+=" images"\n')
    arguments = '(name = "zlib", group = "images", build_file = "//:zlib.BUILD")\n'
    if file == "WORKSPACE":
        sample.use_workspace()
        sample.append(file, 'load("@tfci//:workspace.bzl", "locked_repository")\n')
        sample.append(file, f"locked_repository{arguments}")
    else:
        sample.append(file, f'locked.repository{arguments}use_repo(locked, "zlib")\n')
    sample.write(".bazelversion", version)
    sample.write("zlib.BUILD", ZLIB_BUILD)
    sample.write("zlib_test.c", ZLIB_TEST)
    sample.write(
        "tool.py", 'import sys, a_sample\nprint("#define", sys.argv[1], a_sample.add(1, 2))'
    )
    sample.append("BUILD", MORE_TARGETS)
    sample.commit("Start")

    result = sample.tfci("wheel", "--python=3.11,3.12").expect(0, f"bazel {version}")
    assert [wheel.name.split("-")[2] for wheel in sample.wheels()] == ["cp311", "cp312"]
    assert [test["label"] for test in result.record["tests"]] == ["//:py_tests.wheel"] * 2
    tests = sample.tfci("pycpp").expect(0).record["tests"]
    assert {test["label"] for test in tests} == {"//:py_tests", "//:zlib_test"}
    assert sample.git("status", "--porcelain") == ""
    sample.tfci("shell", "--compile-commands").expect(0, "compile_commands.json: 2 files")


def own_copy(project, name):
    """Copy a stand-in into the project, with a target by which it can be told from ours."""
    folder = shutil.copytree(GLUE / "stand_ins" / name, project.root / "own" / name)
    project.write(f"own/{name}/mark/BUILD", 'filegroup(name = "own")\n')
    project.append(".bazelignore", "own\n")
    return folder


def is_own(project, name):
    return project.tfci("shell", "--", "bazel", "query", f"@{name}//mark:own").status == 0


def test_a_module_that_the_project_overrides_is_the_one_it_gets(sample):
    own_copy(sample, "rules_python")
    assert not is_own(sample, "rules_python")
    override = 'local_path_override(module_name = "rules_python", path = "own/rules_python")\n'
    sample.append("MODULE.bazel", override)
    assert is_own(sample, "rules_python")
    sample.tfci("pycpp").expect(0)


def test_a_project_with_a_registry_gets_every_module_from_there(sample):
    bazels = install_base(locked_prefix("bazel8")) / "embedded_tools" / "MODULE.bazel"
    asked = bazels.read_text() + (GLUE / "MODULE.bazel").read_text()
    releases = re.findall(r'bazel_dep\(name = "(\w+)", version = "([^"]+)"', asked)
    releases.insert(0, ("platforms", "0.0.7"))  # For Bazel's other built-in module.
    folders = {name: own_copy(sample, name) for name in dict(releases)}
    for name, version in releases:
        text = (folders[name] / "MODULE.bazel").read_text()
        text = re.sub(r"bazel_dep\(.*", "", text).replace(")", f', version = "{version}")', 1)
        source = {"type": "local_path", "path": str(folders[name])}
        sample.write(f"../registry/modules/{name}/{version}/MODULE.bazel", text)
        sample.write(f"../registry/modules/{name}/{version}/source.json", json.dumps(source))
    registry = (sample.root.parent / "registry").as_uri()
    sample.append(".bazelrc", f"common --registry={registry} --incompatible_autoload_externally=\n")
    sample.tfci("pycpp").expect(2, "Give each a version")

    text = (sample.root / "MODULE.bazel").read_text()
    for name, version in dict(releases).items():
        text = text.replace(f'name = "{name}")', f'name = "{name}", version = "{version}")')
    sample.write("MODULE.bazel", text)
    assert all(is_own(sample, name) for name in ("platforms", "rules_cc", "rules_python"))
    sample.tfci("pycpp").expect(0)
