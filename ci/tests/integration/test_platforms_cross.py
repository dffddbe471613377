"""Real cross builds. They run under qemu and Wine, but for those for a Mac."""

import contextlib
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile

import numpy as np
import pytest

from harness import Project
from support import REPO, missing
from tiny_library import FILES, SETTINGS

pytestmark = pytest.mark.bazel

ARM, WINDOWS = "py311,linux_arm64", "py311,windows_x86_cross"
MAC = "py311,macos_arm64_cross"
CONFIGS = """
build:release_arm64_linux --config=release_cpu_linux
build:windows_x86_cross --config=release_cpu_linux
test:linux_arm64_wheel_test --config=linux_cpu_wheel_test
"""
ON_ARM = """
import os, platform, subprocess, sys

def test_a_child_is_emulated_too_and_sees_the_wheel():
    code = "import platform, tiny; print(platform.machine(), tiny.__file__)"
    machine, file = subprocess.check_output([sys.executable, "-c", code], text=True).split(" ", 1)
    assert machine == platform.machine() == "aarch64"
    assert "site-packages" in file

def test_time_limits_are_scaled():
    assert int(os.environ["TEST_TIMEOUT"]) == 60 * int(os.environ["EMULATION_SLOWDOWN"]) > 60
"""
DLL = """
load("@tfci//:defs.bzl", "archive", "project_version", "windows_dll")
cc_library(name = "code", srcs = ["demo.cc"], alwayslink = True)
windows_dll(name = "demo", version_script = "demo.lds", deps = [":code"])
project_version(name = "pc", out = "demo.pc", pyproject = "pyproject.toml", template = "demo.pc.in")
archive(
    name = "archive",
    out = "libdemo.tar.gz",
    files = {"demo.h": "include/demo/", ":demo": "lib/", ":pc": "lib/pkgconfig/", "LICENSE": "LICENSE"},
)
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    project = Project.from_fixture("tiny", tmp_path_factory.mktemp("cross") / "a checkout")
    project.append(".bazelrc", CONFIGS)
    project.commit("Add the configs")
    yield project
    project.close()


@pytest.fixture
def cross(shared):
    yield shared
    shared.restore()


@pytest.fixture
def demo(cross):
    for name, text in FILES.items():
        cross.write(f"demo/{name}", text)
    return cross


@pytest.fixture(scope="session")
def wine():
    if not shutil.which("wine"):
        missing("there is no wine")


def statuses(result):
    return [case["status"] for target in result.record["tests"] for case in target["cases"]]


@pytest.mark.slow
@pytest.mark.usefixtures("docker")
def test_an_arm_wheel_is_tested_under_qemu_in_the_container(cross):
    cross.append("tests/add_test.py", ON_ARM)
    result = cross.tfci("wheel", TFCI=ARM, TFCI_DOCKER_ENGINE="docker").expect(0, "under qemu")
    (wheel,) = cross.wheels()
    assert "manylinux2014_aarch64" in wheel.name
    assert statuses(result) == ["passed"] * 3

    # A plain char is unsigned on Arm, so this would pass on the host.
    cross.write("tiny/add.c", "int tiny_add(int a, int b) { return (char)-a < 0 ? a + b : 0; }\n")
    result = cross.tfci("wheel", TFCI=ARM, TFCI_DOCKER_ENGINE="docker").expect(1, "test_add")
    assert result.steps["tests"] == "failed"
    assert not cross.wheels()


@pytest.mark.slow
def test_the_library_and_a_cc_test_run_under_qemu(demo):
    listing = f"{ARM},no_docker"
    demo.tfci("libtensorflow", TFCI=listing, **SETTINGS).expect(0)
    with tarfile.open(demo.output / "libdemo-cpu-linux-arm64.tar.gz") as archive:
        assert archive.extractfile("lib/libdemo.so.1").read(20)[18] == 183  # EM_AARCH64
    rule = 'cc_test(name = "char_test", srcs = ["char_test.c"], tags = ["no_test_xml"])\n'
    demo.append("demo/BUILD", rule)
    for check, status in ((">", 0), ("<", 1)):
        demo.write("demo/char_test.c", f"int main(void) {{ return !((char)-1 {check} 0); }}\n")
        result = demo.tfci("any", "//demo:char_test", TFCI=listing).expect(status)
        assert len(result.record["tests"]) == 1


@pytest.mark.slow
@pytest.mark.usefixtures("wine")
@pytest.mark.parametrize(
    ("name", "text", "step", "said"),
    [
        ("LICENSE", "Use it.\n", None, "under Wine"),
        ("demo.lds", "{ global: *; };\n", "exports", "variables: other_count"),
        ("demo.lds", "{ global: demo_*; _Z*; local: *; };\n", "exports", "_Z9other_sumii"),
        ("check.c", "int main(void) { return 0; }\n", "program", "calls no function"),
        ("check.c", FILES["check.c"].replace("5", "6"), "program", "fails against the archive"),
        (
            "BUILD",
            DLL.replace("deps =", 'linkopts = ["-uGetOpenFileNameA", "-lcomdlg32"], deps ='),
            "contents",
            "needs comdlg32.dll",
        ),
    ],
)
def test_a_dll_and_each_of_its_gates(demo, name, text, step, said):
    demo.write("demo/BUILD", DLL)
    demo.write(f"demo/{name}", text)
    result = demo.tfci("libtensorflow", TFCI=f"{WINDOWS},no_docker", **SETTINGS)
    result.expect(1 if step else 0, said)
    assert [n for n, status in result.steps.items() if status == "failed"] == [step] * bool(step)
    assert (demo.output / "libdemo-cpu-windows-x86_64.tar.gz").exists() == (step is None)


def test_without_wine_the_preflight_says_so(demo, tmp_path):
    for name in ("bash", "dirname", "env", "git"):
        (tmp_path / name).symlink_to(shutil.which(name))
    result = demo.tfci(
        "libtensorflow", TFCI=WINDOWS, PATH=tmp_path, PYTHON=sys.executable, **SETTINGS
    )
    result.expect(3, "no `wine` on the PATH")


@pytest.mark.slow
def test_the_frameworks_arm_wheel_passes_its_tests(tmp_path):
    project = Project(REPO, listing=f"{ARM},no_docker")
    project.output = tmp_path
    result = project.tfci("wheel", TFCI_OUTPUT_DIR=tmp_path).expect(0)
    (wheel,) = project.wheels()
    assert "manylinux2014_aarch64" in wheel.name
    assert statuses(result).count("passed") > 100


@pytest.mark.slow
@pytest.mark.usefixtures("wine")
def test_a_c_program_runs_against_the_frameworks_dll(tmp_path):
    project = Project(REPO, listing=f"{WINDOWS},no_docker")
    project.tfci("libtensorflow", "-v", TFCI_OUTPUT_DIR=tmp_path).expect(0, "relu(x * w) = [13, 0]")
    with tarfile.open(tmp_path / "libtensorflow-cpu-windows-x86_64.tar.gz") as archive:
        assert {"lib/tensorflow.dll", "lib/tensorflow.lib"} <= set(archive.getnames())


def check_wheel_for_a_mac(project, result):
    (wheel,) = project.wheels()
    assert wheel.name.endswith("-cp311-cp311-macosx_12_0_arm64.whl")
    with zipfile.ZipFile(wheel) as archive:
        (module,) = (name for name in archive.namelist() if name.endswith(".so"))
        assert archive.read(module)[:8].hex() == "cffaedfe0c000001"  # Mach-O, for Arm64.
    gates = json.loads(wheel.with_name(f"{wheel.name}.receipt.json").read_text())["gates"]
    assert (gates["audit"], gates["import"], gates["tests"]) == ("passed", "not run", "not run")
    assert result.steps["tests"] == "not run"


@pytest.mark.slow
def test_the_samples_wheel_for_a_mac_is_audited_and_said_not_to_have_run(tmp_path):
    with contextlib.closing(Project(tmp_path / "My Project", listing=MAC)) as project:
        project.tfci("init").expect(0)
        check_wheel_for_a_mac(project, project.tfci("wheel").expect(0, "not run"))
        # The audit can fail: this tag is older than the macOS that the code was compiled for.
        (wheel,) = project.wheels()
        older = shutil.copy(wheel, tmp_path / wheel.name.replace("macosx_12", "macosx_11"))
        project.tfci("audit", older).expect(1, "built for macOS 12.0 and later")


@pytest.mark.slow
def test_the_frameworks_wheel_for_a_mac(tmp_path):
    project = Project(REPO, listing=f"{MAC},no_docker")
    project.output = tmp_path
    check_wheel_for_a_mac(project, project.tfci("wheel", TFCI_OUTPUT_DIR=tmp_path).expect(0))


@pytest.mark.slow
def test_the_mobile_library_runs_mobilenet_under_qemu(oracle, tmp_path):
    script = REPO / "tensorflow/tools/oracle/keras_models.py"
    subprocess.run([oracle, script, tmp_path, "mobilenet_v2"], cwd=tmp_path, check=True)
    model, stored = tmp_path / "mobilenet_v2.pb", np.load(tmp_path / "mobilenet_v2.npz")
    ops = "AddV2,BiasAdd,Conv2D,DepthwiseConv2dNative,MatMul,Mean,Mul,Pad,Relu6,Reshape,Rsqrt,Sub"
    project = Project(REPO, listing=f"{ARM},mobile,no_docker")
    project.output = tmp_path / "output"
    project.tfci("libtensorflow", TFCI_OUTPUT_DIR=project.output).expect(0)
    with tarfile.open(project.output / "libtensorflow-mobile-linux-arm64.tar.gz") as archive:
        library = archive.extractfile("lib/libtensorflow.so.1").read()
    for sign in (b"OpenBLAS", b"libpng version", b"libjpeg-turbo version", b"invalid window size"):
        assert sign not in library

    def run_graph(*flags):
        np.savetxt(tmp_path / "input", stored["input"][0].ravel())
        target = "//tensorflow/tools/selective:run_graph"
        command = f'bazel run --config=release_arm64_linux --config=mobile "$@" <"{tmp_path}/input"'
        return project.tfci(
            "shell", "--", "bash", "-c", command, "-", *flags, target, "--", model, "-"
        )

    for flags in (
        [],
        ["--//tensorflow:enable_registration_v2", f"--//tensorflow:selected_ops={ops}"],
    ):
        logits = np.float32(run_graph(*flags).expect(0).stdout.split())
        expected = stored["logits"][0]
        np.testing.assert_allclose(logits, expected, atol=1e-4 * np.abs(expected).max(), rtol=0)
    run_graph("--//tensorflow:selected_ops=Svd").expect(1, "not supported on mobile: 'Svd'")
    assert "not supported on mobile" in run_graph("--//tensorflow:selected_ops=Relu").text
