"""What `tfci init` writes passes the linters, and builds."""

import contextlib
import json
import subprocess
import zipfile

import pytest

from harness import Project, locked_prefix
from init_samples import BARE, WITH_BACKEND, fill


@pytest.fixture
def project(tmp_path):
    with contextlib.closing(Project(tmp_path / "My Project")) as made:
        yield made


@pytest.mark.parametrize("files", [{}, BARE], ids=["empty", "bare"])
def test_what_it_writes_passes_the_linters(project, files):
    fill(project, files).tfci("init", "--cuda").expect(0)
    tools = locked_prefix("lint") / "bin"
    subprocess.run(
        [tools / "buildifier", "-mode=check", "BUILD", "MODULE.bazel"], cwd=project.root, check=True
    )
    subprocess.run([tools / "shellcheck", *project.root.glob("ci/*.sh")], check=True)
    listed = project.tfci("matrix", "--platform=linux_x86", TFCI="disk_cache").expect(0).stdout
    for build in json.loads(listed)["builds"]:
        command = build["command"].split()
        project.tfci(*command, "--dry-run", TFCI=build["env_files"]).expect(0, ", cuda\n")


def test_a_project_with_a_backend_builds_and_keeps_its_own_test_command(project):
    fill(project, WITH_BACKEND).tfci("init").expect(0)
    result = project.tfci("wheel").expect(0)
    (wheel,) = project.wheels()
    code = {name for name in members(wheel) if ".dist-info/" not in name}
    assert code == {"own/__init__.py", "own/_fast.cpython-311-x86_64-linux-gnu.so"}
    (tests,) = result.record["tests"]
    assert [case["status"] for case in tests["cases"]] == ["passed"]


def members(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}


@pytest.mark.slow
@pytest.mark.bazel
def test_bare_sources_build_and_follow_their_version(project):
    fill(project, BARE).tfci("init").expect(0, "old.impl._fast")
    result = project.tfci("wheel").expect(0)
    # The query leaves out the folder with another project's BUILD file, as the build does.
    assert result.step("test files")["note"] == "1 file"
    files = members(*project.wheels())
    code = {name for name in files if name.startswith("old/")}
    assert code == {
        "old/__init__.py",
        "old/impl/__init__.py",
        "old/impl/_fast.so",
        "old/table.json",
    }
    assert b"Requires-Dist: numpy" in files["old_style-2.5.dist-info/METADATA"]
    assert b"old = old:main" in files["old_style-2.5.dist-info/entry_points.txt"]
    assert files["old_style-2.5.dist-info/licenses/LICENSE"] == b"Terms.\n"
    project.tfci("pycpp").expect(0)
    stating = "python/old/__init__.py"
    project.write(stating, BARE[stating].replace("2.5", "2.6"))
    project.tfci("wheel").expect(0, "old_style-2.6-")
    project.write(stating, "")
    project.tfci("wheel").expect(1, "Correct `version_pattern`")
    project.write(stating, BARE[stating])
    project.append("wheel.toml", 'dynamic = ["keywords"]\n')
    project.tfci("wheel").expect(1, "leaves keywords dynamic")


@pytest.mark.slow
@pytest.mark.bazel
def test_the_cuda_sample_is_compiled_and_audited(project):
    project.tfci("init", "--cuda").expect(0, "runs only if a test finds a GPU")
    project.tfci("wheel", "--check-reproducible").expect(0)
    report = project.tfci("audit", "--json", *project.wheels()).expect(0).stdout
    assert json.loads(report)["wheels"][0]["platform_tag"] == "manylinux_2_17_x86_64"
    for architecture in ("sm_75", "sm_80", "sm_90", "compute_90"):
        assert architecture in report
    # The module itself may be a .cu file.
    source = project.root / "src" / "my_project" / "core.cc"
    source.rename(source.with_suffix(".cu"))
    project.append("src/my_project/core.cu", "static_assert(sizeof(VERSION_INFO) == 6);\n")
    (project.root / "BUILD").unlink()
    project.tfci("init").expect(0, "wrote BUILD")
    project.tfci("wheel").expect(0)
