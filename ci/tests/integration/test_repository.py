"""This repository itself, through its own drivers: linters, types and the framework."""

import re
import shutil
import subprocess
import sys

import pytest

from harness import CONTAINER, HOST, Drivers, clean_environ, locked_prefix
from support import REPO
from tfci.base.files import write_text

SOURCES = {
    "toolkit": ["--python-version=3.10", "ci/tfci", *sorted(REPO.glob("ci/*.py"))],
    "toolkit-on-macos": ["--python-version=3.10", "--platform=darwin", "ci/tfci"],
    "glue": ["--python-version=3.12", *sorted(REPO.glob("third_party/tfci/private/*.py"))],
    "framework": [
        "--python-version=3.12",
        r"--exclude=_test\.py$|/tests/|/oracle/cases/",
        "tensorflow",
        "examples",
        "benchmarks",
    ],
}


@pytest.fixture(scope="module")
def tree():
    return Drivers(REPO)


def mypy(*arguments, cache):
    command = [sys.executable, "-m", "mypy", "--strict", f"--cache-dir={cache}", *arguments]
    env = clean_environ(
        MYPYPATH=REPO / "third_party" / "tfci" / "private" if "glue" in str(cache) else None
    )
    return subprocess.run(command, cwd=REPO, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("part", SOURCES)
def test_types(part):
    done = mypy(*SOURCES[part], cache=f".mypy_cache/{part}")
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_type_check_can_fail():
    assert "no-untyped-def" in mypy("-c", "def f(x): return x", cache=".mypy_cache/toolkit").stdout


@pytest.mark.parametrize("failing", ["", "-m", "benchmarks/matrix.py"])
def test_the_full_suite_runs_every_check_and_names_the_one_that_failed(tmp_path, failing):
    for name in ("ci/dev.sh", "benchmarks/framework.sh"):
        write_text(
            tmp_path / name, f'#!/bin/sh\ntest "${{1-none}}" != "{failing}"\n', executable=True
        )
    done = subprocess.run([shutil.copy(REPO / "ci/full.sh", tmp_path / "ci")], capture_output=True)
    *checks, total = done.stdout.decode().splitlines()
    failed = [line for line in checks if not line.startswith("passed in ")]
    assert len(checks) == 6
    assert total.startswith("In all: ")
    assert done.returncode == len(failed) == (1 if failing else 0)
    assert all(line.startswith("FAILED") and failing in line for line in failed)


@pytest.mark.bazel
def test_linters_and_hygiene(tree):
    tree.tfci("code_check_full.sh").expect(0)


@pytest.mark.bazel
def test_the_wheel_earns_manylinux2014_and_trains_the_example(tree):
    result = tree.tfci("wheel.sh").expect(0)
    (wheel,) = tree.output.glob("*cp311*.whl")
    cases = [case for test in result.record["tests"] for case in test["cases"]]
    assert [case["status"] for case in cases if "train_digits_test" in case["name"]] == ["passed"]
    shown = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", wheel], text=True)
    assert 'platform tag: "manylinux_2_17_x86_64"' in " ".join(shown.split())


@pytest.mark.bazel
def test_the_suites_pass_and_count_as_bazel_does(tree):
    result = tree.tfci("pycpp.sh").expect(0)
    log = (tree.output / "script.log").read_text()
    (total,) = re.findall(r"Executed \d+ out of (\d+) tests", log)
    assert len(result.record["tests"]) == int(total) > 0
    ran = {test["label"] for test in result.record["tests"] if test["cases"]}
    files = list(REPO.glob("tensorflow/python/tests/cluster/*_test.py"))
    assert {f"//tensorflow/python/tests/cluster:{file.stem}" for file in files} <= ran
    assert files
    assert {"//tensorflow/c:c_api_cluster_test", "//tensorflow/c:custom_device_test"} <= ran


@pytest.mark.bazel
def test_the_c_library(tree):
    tree.tfci("libtensorflow.sh").expect(0)
    assert (tree.output / "libtensorflow-cpu-linux-x86_64.tar.gz").is_file()


@pytest.mark.slow
def test_our_wheel_is_fit_to_release_and_reproducible(tree):
    result = tree.tfci("wheel.sh", "--check-reproducible", TFCI=f"{CONTAINER},release").expect(0)
    assert result.step("verify")["note"] == "import passed, glibc passed, cpu passed, numpy passed"


@pytest.mark.slow
def test_the_main_job_on_bazel_7_from_the_workspace_file(tree):
    result = tree.tfci("wheel.sh", TFCI=f"{CONTAINER},workspace").expect(0, "bazel 7.7.1")
    assert result.steps["tests"] == "passed"


@pytest.mark.slow
def test_every_python(tree):
    result = tree.tfci("wheel.sh", "--python=3.10,3.11,3.12,3.13,3.14").expect(0)
    assert len(result.record["artifacts"]) == 5


@pytest.mark.slow
def test_the_cpp_tests_under_asan(tree):
    result = tree.tfci("pycpp.sh", "--", "--config=asan").expect(0)
    assert result.record["tests"]


@pytest.mark.slow
def test_one_c_program_prints_the_same_with_the_original_tensorflow(tree, oracle, tmp_path):
    tree.tfci("libtensorflow.sh").expect(0)
    archive = tree.output / "libtensorflow-cpu-linux-x86_64.tar.gz"
    subprocess.run(["tar", "-xf", archive, "-C", tmp_path], check=True)
    (original,) = oracle.parents[1].glob("lib/*/site-packages/tensorflow")
    tour = REPO / "tensorflow" / "c" / "tour"
    compiler = locked_prefix("cc") / "bin" / "x86_64-conda-linux-gnu-gcc"
    for root, libraries in (tmp_path, "lib/libtensorflow.so.1"), (original, "libtensorflow_*.so.2"):
        found = sorted(root.glob(libraries))
        flags = [
            f"-I{root}/include",
            f"-Wl,-rpath,{found[0].parent}",
            "-Wl,--allow-shlib-undefined",
        ]
        subprocess.run(
            [compiler, *tour.glob("*.c"), *flags, *found, "-o", tmp_path / "tour"], check=True
        )
        assert subprocess.check_output([tmp_path / "tour"]) == (tour / "expected.txt").read_bytes()


# The random programs, Keras and the rest each take long, and together would outlast a driver's time.
@pytest.mark.slow
@pytest.mark.parametrize(
    "chosen",
    [
        "programs_oracle_test",
        "keras_oracle_test",
        "not programs_oracle_test and not keras_oracle_test",
    ],
)
def test_the_wheel_agrees_with_the_original_tensorflow(tree, oracle, tmp_path, chosen):
    tree.tfci("wheel.sh").expect(0)
    (wheel,) = tree.output.glob("*cp311*.whl")
    shutil.unpack_archive(wheel, tmp_path, "zip")
    compiler = locked_prefix("cc") / "bin" / "x86_64-conda-linux-gnu-g++"
    source = REPO / "examples" / "filesystem_plugin" / "memory_plugin.cc"
    flags = ["-std=c++17", "-shared", "-fPIC", f"-I{tmp_path}/tensorflow/include"]
    subprocess.run([compiler, *flags, source, "-o", tmp_path / "plugin.so"], check=True)
    tree.tfci(
        "wheel.sh",
        "--from",
        wheel,
        TFCI=HOST,
        TFCI_WHL_BAZEL_TEST_ENABLE="0",
        TFCI_WHL_TEST_COMMAND=f"pytest -o 'python_files=*oracle_test.py' -k '{chosen}' "
        "{project}/tensorflow/tools/oracle",
        TFCI_PASS_ENV="TF_ORACLE_PYTHON TF_EXAMPLE_PLUGIN",
        TF_EXAMPLE_PLUGIN=tmp_path / "plugin.so",
        TF_ORACLE_PYTHON=oracle,
    ).expect(0)
