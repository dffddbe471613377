"""CUDA builds. No test needs a GPU: one that the pipeline asks for is a stand-in for nvidia-smi."""

import json
import os
import re
import subprocess
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import Drivers, clean_environ, locked_prefix
from support import REPO
from tfci.base.errors import UsageError
from tfci.platforms.capabilities import architectures

CUDA = "py311,linux_x86_cuda"
ON_HOST = f"{CUDA},no_docker"
CAPABILITIES = "TFCI_CUDA_COMPUTE_CAPABILITIES"
EXAMPLE_ONLY = {
    "TFCI_WHL_BAZEL_TEST_ENABLE": "0",
    "TFCI_WHL_TEST_COMMAND": "python {project}/examples/train_digits.py",
}
TINY_CONFIGS = """
build:release_gpu_linux --config=release_cpu_linux
test:linux_cuda_wheel_test --test_tag_filters=wheel_test,-gpu -- //...
test:linux_cuda_wheel_gpu_test --test_tag_filters=wheel_test -- //...
"""


def path_with_nvidia_smi(folder, script):
    program = folder / "nvidia-smi"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def listed_by_cuobjdump(wheel, folder):
    with zipfile.ZipFile(wheel) as archive:
        library = archive.extract("tensorflow/c/libtensorflow.so.1", folder)
    command = [locked_prefix("cuobjdump") / "bin" / "cuobjdump", "-lelf", "-lptx", library]
    return set(re.findall(r"sm_\d+\.(?:cubin|ptx)", subprocess.check_output(command, text=True)))


def check_wheel(*arguments):
    python = locked_prefix("py311-test") / "bin" / "python3"
    command = [python, REPO / "tensorflow/tools/gpu/check_wheel.py", *arguments]
    env = clean_environ(CUDA_VISIBLE_DEVICES="")
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def tree():
    drivers = Drivers(REPO)
    drivers.output = drivers.output.with_name("gpu-tests")
    return drivers


def test_compute_embeds_ptx_as_well():
    assert architectures(" sm_75,compute_90 sm_90a,") == ("compute_90", "sm_75", "sm_90", "sm_90a")


@given(st.lists(st.sampled_from(["sm_", "compute_", "80", "1", "a", ",", " ", ".", "-"])))
def test_capabilities_are_refused_or_stable(pieces):
    try:
        found = architectures("".join(pieces))
    except UsageError:
        return
    assert architectures(",".join(found)) == found


def test_settings_that_cannot_work(fresh):
    fresh.tfci("env", TFCI=CUDA, **{CAPABILITIES: "8.0"}).expect(2, CAPABILITIES, "Write sm_80")
    fresh.tfci("wheel", "--dry-run", TFCI="py311,linux_x86,gpu_tests").expect(2, "linux_x86_cuda")


def test_the_plan_with_and_without_gpu_tests(fresh):
    assert not re.search(", cuda\n|GPU", fresh.tfci("wheel", "--dry-run").expect(0).stdout)
    fresh.tfci("wheel", "--dry-run", TFCI=CUDA).expect(0, ", cuda\n", "# GPU tests: not run (")
    variables = {"TFCI": f"{CUDA},gpu_tests", "TFCI_GPU_TESTS_EXTRAS": "blas"}
    plan = fresh.tfci("wheel", "--dry-run", **variables)
    plan.expect(0, "--config=linux_cuda_wheel_gpu_test", "<wheel>[blas]")
    shown = json.loads(fresh.tfci("env", "--json", **variables).stdout)["variables"]
    assert shown["TFCI_DOCKER_ARGS"]["value"].split() == ["--gpus", "all"]


@pytest.mark.parametrize("script", ["echo No devices were found", "echo GPU 0: lost; exit 15"])
def test_gpu_tests_fail_at_once_without_a_gpu(fresh, tmp_path, script):
    path = path_with_nvidia_smi(tmp_path, script)
    result = fresh.tfci("wheel", TFCI=f"{CUDA},gpu_tests", PATH=path)
    result.expect(3, "the GPU tests need a GPU", script.split(";")[0].removeprefix("echo "))
    assert result.steps["build"] == "not run"


def test_our_declarations_of_cublas_and_cudnn_agree_with_nvidias_headers(tmp_path):
    def compile_with(*folders):
        for prefix in map(locked_prefix, ("nvidia-headers", "cuda")):
            folders += (prefix / "include", prefix / "targets/x86_64-linux/include")
        compiler = locked_prefix("cc") / "bin" / "x86_64-conda-linux-gnu-g++"
        source = REPO / "tensorflow/core/gpu/vendor_api_check.cc"
        flags = ["-std=c++20", "-fsyntax-only", *(f"-I{folder}" for folder in folders)]
        return subprocess.run([compiler, *flags, source], capture_output=True, text=True)

    done = compile_with(REPO)
    assert done.returncode == 0, done.stderr

    header = "tensorflow/core/gpu/cudnn_api.h"
    (tmp_path / header).parent.mkdir(parents=True)
    (tmp_path / header).write_text((REPO / header).read_text().replace("double ", "float "))
    assert "static assertion failed" in compile_with(tmp_path, REPO).stderr


@pytest.mark.bazel
def test_the_gates_of_a_cuda_wheel(tiny, tmp_path):
    tiny.append(".bazelrc", TINY_CONFIGS)
    variables = {"TFCI": ON_HOST, "TFCI_TOOLCHAIN_GROUPS": "cc pybind11"}
    tiny.tfci("wheel", **variables).expect(1, "cuda-architectures", "has no GPU code")

    variables["TFCI_WHL_AUDIT_WAIVE"] = "cuda-architectures"
    variables["TFCI"] += ",gpu_tests"
    variables["PATH"] = path_with_nvidia_smi(tmp_path, "echo GPU 0: a stand-in")
    tiny.tfci("wheel", **variables).expect(1, "No test that is tagged for a GPU ran")
    rule = 'pytest_test(name = "gpu_test", srcs = ["tests/gpu_test.py"], tags = ["gpu"])\n'
    tiny.append("BUILD", rule)
    tiny.write("tests/gpu_test.py", "import pytest\ndef test_gpu(): pytest.skip('no device')\n")
    tiny.tfci("wheel", **variables).expect(1, "Every GPU case was skipped")
    tiny.write("tests/gpu_test.py", "import tiny\ndef test_gpu(): assert tiny.add(1, 1) == 2\n")
    assert tiny.tfci("wheel", **variables).expect(0).steps["GPU tests"] == "passed"


@pytest.mark.bazel
def test_our_cuda_wheel_for_one_architecture(tree, tmp_path):
    variables = {"TFCI": CUDA, CAPABILITIES: "compute_80", **EXAMPLE_ONLY}
    result = tree.tfci("wheel.sh", **variables).expect(0, "GPU tests: not run")
    (wheel,) = tree.output.glob("tfci_tensorflow-*cp311*manylinux2014_x86_64*.whl")
    assert listed_by_cuobjdump(wheel, tmp_path) == {"sm_80.cubin", "sm_80.ptx"}
    accuracy = re.search(r"test accuracy: (\S+)", (tree.output / "script.log").read_text())
    assert float(accuracy[1]) > 0.95

    receipt = json.loads(wheel.with_name(f"{wheel.name}.receipt.json").read_text())
    assert result.steps["GPU tests"] == receipt["gates"]["GPU tests"] == "not run"
    assert "GPU tests: not run" in (tree.output / "index.html").read_text()
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        (metadata,) = (archive.read(name) for name in names if name.endswith("/METADATA"))
    assert re.search(rb'Requires-Dist: nvidia-cublas.*extra == "and-cuda"', metadata)
    assert re.search(rb'Requires-Dist: nvidia-cudnn-cu13.*extra == "and-cuda"', metadata)
    assert not any("cublas" in name or "cudnn" in name for name in names)
    assert any(name.endswith("cuda-runtime/LICENSE") for name in names)

    tree.tfci("tfci.sh", "audit", wheel, "--cuda=sm_90").expect(1, "lacks sm_90")
    refused = check_wheel(wheel)
    assert refused.returncode == 3
    assert "GPU tests: not run. There is no GPU to use" in refused.stdout


@pytest.mark.slow
def test_our_cuda_wheel_for_a_release(tree, tmp_path):
    tree.tfci("wheel.sh", TFCI=f"{CUDA},release").expect(0, "GPU tests: not run")
    (wheel,) = tree.output.glob("tfci_tensorflow-*cp311*.whl")
    cubins = {f"sm_{number}.cubin" for number in (75, 80, 90, 100, 120)}
    assert listed_by_cuobjdump(wheel, tmp_path) == {*cubins, "sm_120.ptx"}
    tree.tfci("pycpp.sh", TFCI=CUDA, TFCI_PYCPP_SWAP_TO_BUILD_ENABLE="1").expect(0)

    # The script for GPU machines, with the emulation in place of one.
    tree.tfci("any.sh", "//tensorflow/tools/gpu:emulation", TF_ANY_MODE="build").expect(0)
    libraries = (
        "tools/gpu/libtensorflow.so.1",
        "core/gpu/emulation/libcublas.so.13",
        "core/gpu/emulation/libcudnn.so.9",
    )
    done = check_wheel(
        wheel, "--emulation", *(REPO / "bazel-bin/tensorflow" / n for n in libraries)
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tests passed on: EMULATION" in done.stdout


@pytest.mark.slow
def test_our_cuda_wheel_by_clang(tree, tmp_path):
    variables = {"TFCI": f"{CUDA},cuda_clang", CAPABILITIES: "sm_80,compute_90", **EXAMPLE_ONLY}
    tree.tfci("wheel.sh", **variables).expect(0)
    (wheel,) = tree.output.glob("tfci_tensorflow-*cp311*.whl")
    assert listed_by_cuobjdump(wheel, tmp_path) == {"sm_80.cubin", "sm_90.cubin", "sm_90.ptx"}
