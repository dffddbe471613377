"""`tfci verify` on real interpreters, loaders and emulators. pip sees only a local folder."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from harness import HOST
from made_up import scripted
from support import missing
from tfci.base.errors import MachineError, UsageError
from tfci.verify import VerifyOptions, verify_wheel
from tfci.verify.subject import read_subject
from wheel_factory import (
    MODULE,
    TAG,
    importable,
    library,
    make_wheel,
    module,
    run_tfci,
    toolchain,
)

AVX = 'static void call(void) { __asm__ volatile("vpxor %ymm0, %ymm0, %ymm0"); }'
EAGER = {"demo/__init__.py": "from . import _core"}


@pytest.fixture
def index(tmp_path):
    (tmp_path / "index").mkdir()
    return tmp_path / "index"


@pytest.fixture
def verify(tmp_path, index, monkeypatch):
    environ = {k: v for k, v in toolchain().environ.items() if not k.startswith("PIP_")}
    toolchain().ensure("py311", "tools")
    monkeypatch.setattr(toolchain(), "environ", {**environ, "PIP_CONFIG_FILE": "/dev/null"})

    def run(files, *checks, tag=TAG, metadata="", **options):
        wheel = make_wheel(tmp_path / "my wheels", files, tag=tag, metadata=metadata)
        options = {"python": "3.11", "pip_args": ("--no-index", f"-f{index}"), **options}
        report = verify_wheel(wheel, VerifyOptions(checks=checks, **options), toolchain())
        assert [check.name for check in report.checks] == ["import", *checks]
        return report.checks[-1]

    return run


@pytest.fixture
def qemu():
    if not (shutil.which("qemu-x86_64-static") or shutil.which("qemu-x86_64")):
        missing("qemu-user-static is not installed")


def said(check):
    return "\n".join(
        [f"{check.status}: {check.summary}", *(f"{f.severity} {f}" for f in check.findings)]
    )


def fake_numpy(index, *versions):
    for version in versions:
        files = {"numpy/__init__.py": f"version = {version!r}"}
        make_wheel(index, files, name="numpy", version=version, tag="py3-none-any")


def test_the_command_passes_a_sound_wheel(tmp_path, qemu):
    wheel = make_wheel(tmp_path, {MODULE: importable()})
    done = run_tfci("verify", wheel, "--json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"], report["python"][:4]) == (0, "passed", "3.11")
    assert [(check["name"], check["status"]) for check in report["checks"]] == [
        ("import", "passed"),
        ("glibc", "passed"),
        ("cpu", "passed"),
        ("numpy", "not applicable"),
    ]


def test_the_command_fails_a_wheel_that_does_not_import(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/__init__.py": "raise OSError('no \\x1b[2J way')"})
    done = run_tfci("verify", wheel, cwd=tmp_path)
    assert done.returncode == 1
    assert "OSError: no \\x1b[2J way" in done.stdout
    assert done.stdout.count("not run") == 3


@pytest.mark.parametrize("command", ["wheel", "doctor"])
def test_without_qemu_a_release_stops_before_the_build(made_up, tmp_path, command):
    (tmp_path / "bin").mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith("qemu"):
            (tmp_path / "bin" / program.name).symlink_to(program)
    variables = {"PATH": tmp_path / "bin", "PYTHON": os.path.realpath(sys.executable)}
    result = made_up(scripted()).tfci(command, TFCI=f"{HOST},release", **variables)
    result.expect(3, "old CPU", "qemu-user-static")
    if command == "wheel":
        assert (result.steps["qemu"], result.steps["build"]) == ("failed", "not run")


def test_without_qemu_the_cpu_check_is_not_green(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "bash").symlink_to(shutil.which("bash"))
    wheel = make_wheel(tmp_path, {MODULE: importable()})
    done = run_tfci("verify", wheel, "--checks=cpu", cwd=tmp_path, PATH=str(tmp_path / "bin"))
    assert done.returncode == 3
    assert "cpu     not run" in done.stdout
    assert "NOT VERIFIED" in done.stdout


@pytest.mark.parametrize(
    "tag",
    [
        "cp311-cp311-manylinux_2_17_aarch64",
        "cp311-cp311-musllinux_1_2_x86_64",
        "cp311-cp311-manylinux_2_99_x86_64",
        "cp311-cp311-win_amd64",
        "cp27-cp27mu-manylinux1_x86_64",
    ],
)
def test_a_wheel_for_another_system_is_not_green(tmp_path, tag):
    report = verify_wheel(make_wheel(tmp_path, tag=tag), VerifyOptions(), toolchain())
    assert {report.status, *(check.status for check in report.checks)} == {"not run"}


def test_bad_options(verify):
    with pytest.raises(UsageError, match=r"is not for Python 3\.12"):
        verify({}, python="3.12")
    with pytest.raises(UsageError, match="no check named 'glib'"):
        verify({}, "glib")


def test_the_modules_are_found(tmp_path):
    names = ["ns/a/__init__.py", "ns/a/b.py", "single.py", "_private.py", "tests/__init__.py"]
    names += [MODULE, "demo/_fast_avx2.abi3.so", "demo/libx.so", "demo.libs/y.so"]
    subject = read_subject(make_wheel(tmp_path, dict.fromkeys(names, "")))
    assert (subject.top_level, subject.extensions) == (["demo", "ns.a", "single"], ["demo._core"])


def test_an_extension_module_is_imported_though_its_package_does_not(verify):
    broken = module("int helper(); int f(void) { return helper(); }")
    assert "undefined symbol: helper" in said(check := verify({MODULE: broken}))
    assert check.status == "failed"
    check = verify({MODULE: importable(), "demo/optional/_core.abi3.so": broken})
    assert (check.status, len(check.findings)) == ("partial", 1)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import os; os._exit(0)", "ended the process early"),
        ("import sys; sys.exit()", "ended the process early"),
        ("import os; os.abort()", "died of SIGABRT"),
        ("import atexit, os; atexit.register(os.abort)", "Python's exit died of SIGABRT"),
        ("import pip", "No module named 'pip'"),
    ],
)
def test_an_import_that_ends_badly(verify, source, words):
    check = verify({"demo/__init__.py": source})
    assert (check.status, words in said(check)) == ("failed", True)


def test_an_import_that_hangs(verify):
    check = verify({"demo/__init__.py": "import time; time.sleep(60)"}, timeout=3)
    assert (check.status, "did not finish in 3 s" in said(check)) == ("failed", True)


def test_the_wheel_does_not_see_our_environment(verify, monkeypatch):
    monkeypatch.setenv("UPLOAD_TOKEN", "hunter22")
    assert verify({}, code="import os; assert 'UPLOAD_TOKEN' not in os.environ").status == "passed"


def test_a_module_for_a_newer_glibc_fails_on_the_promised_one(verify):
    newer = library("libnew.so", "int thrd_yield(); void f(void) { thrd_yield(); }", glibc="2_28")
    data = importable("", "-Wl,-rpath,$ORIGIN,--allow-shlib-undefined", libraries=(newer,))
    files = {MODULE: data, "demo/libnew.so": newer[1]}
    check = verify(files, "glibc")
    assert check.status == "failed"
    assert "version `GLIBC_2.28' not found" in said(check)
    assert "thrd_yield@GLIBC_2.28" in said(check)
    check = verify(files, "glibc", tag="cp311-cp311-manylinux_2_28_x86_64")
    assert said(check) == "passed: imported on glibc 2.28"


def test_the_code_and_its_children_run_on_the_old_glibc(verify):
    code = """import os, subprocess, sys
ask = "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))"
subprocess.run(["true"], check=True)
assert subprocess.check_output([sys.executable, "-c", ask]) != b"glibc 2.17\\n", "it is 2.17"
"""
    assert "AssertionError: it is 2.17" in said(verify({}, "glibc", code=code))


def test_a_library_of_this_machine_is_caught_in_the_memory_map(verify, tmp_path):
    name, data = library("libhost.so")
    (tmp_path / name).write_bytes(data)
    files = {"demo/__init__.py": f"import ctypes; ctypes.CDLL({str(tmp_path / name)!r})"}
    check = verify(files, "glibc")
    assert check.status == "failed"
    assert f"error [host-library] It loaded {tmp_path / name}" in said(check)


def test_a_library_that_the_tag_allows_is_no_fault_but_no_proof(verify, tmp_path):
    def loading(source, **options):
        name, data = library("libX11.so.6", source, **options)
        (tmp_path / name).write_bytes(data)
        return {"demo/__init__.py": f"import ctypes; ctypes.CDLL({str(tmp_path / name)!r})"}

    assert verify(loading(""), "glibc").status == "partial"
    newer = loading("int thrd_yield(); void f(void) { thrd_yield(); }", glibc="2_28")
    assert verify(newer, "glibc").status == "not run"


def test_the_cxx_runtime_and_zlib_do_not_come_from_this_machine(verify):
    libraries = (library("libstdc++.so.6"), library("libz.so.1"))
    data = importable("", "-Wl,-rpath,$ORIGIN,--enable-new-dtags", libraries=libraries)
    assert said(verify({MODULE: data}, "glibc")) == "passed: imported on glibc 2.17"


def test_a_glibc_that_the_lock_lacks_is_only_partly_verified(tmp_path):
    wheel = make_wheel(tmp_path, {MODULE: importable()}, tag="cp311-cp311-manylinux1_x86_64")
    done = run_tfci("verify", wheel, "--checks=glibc", "--strict", cwd=tmp_path)
    assert done.returncode == 3
    assert "partial         imported on glibc 2.17, not on the promised 2.5" in done.stdout


def test_dependencies_with_no_wheel_for_the_old_glibc_are_reported(verify, index):
    make_wheel(index, name="other", tag="py3-none-manylinux_2_28_x86_64")
    check = verify({"demo/__init__.py": "import other"}, "glibc", metadata="Requires-Dist: other\n")
    assert said(check).startswith("partial: imported on glibc 2.28, not on the promised 2.17")
    assert "[glibc-dependencies] pip cannot install its dependencies on glibc 2.17" in said(check)


def test_no_dependency_is_built_from_source(verify, index, tmp_path):
    source = tmp_path / "other-1.0"
    source.mkdir()
    (source / "pyproject.toml").write_text(
        "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
    )
    (source / "backend.py").write_text(f"open({str(tmp_path / 'built')!r}, 'w')")
    archive = shutil.make_archive(index / source.name, "gztar", tmp_path, source.name)
    pip_args = ("--no-index", f"-f{index}", "--no-binary=other")
    for requirement in ("other", f"other @ file://{archive}"):
        check = verify({}, metadata=f"Requires-Dist: {requirement}\n", pip_args=pip_args)
        assert (check.status, check.findings[0].rule) == ("failed", "dependencies")
    assert not (tmp_path / "built").exists()


def test_an_index_that_is_down_is_the_machines_fault(verify):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:hunter22@127.0.0.1:{closed.getsockname()[1]}/simple"
        pip_args = (f"--index-url={url}", "--retries=1", "--isolated")
        with pytest.raises(MachineError) as caught:
            verify({}, metadata="Requires-Dist: other\n", pip_args=pip_args)
    assert "hunter22" not in caught.value.message


def test_avx_at_import_fails_on_the_old_cpu(verify, qemu):
    check = verify({MODULE: importable(AVX, on_import="call()")}, "cpu")
    assert (check.status, "import demo._core died of SIGILL" in said(check)) == ("failed", True)


def test_avx_in_a_function_fails_once_the_code_calls_it(verify, qemu):
    check = verify({MODULE: importable(AVX), **EAGER}, "cpu", code="import demo; demo._core.call()")
    assert (check.status, "the given code died of SIGILL" in said(check)) == ("failed", True)


@pytest.mark.parametrize(("bad", "rule"), [("1.1", "oldest-numpy"), ("1.0", None)])
def test_the_oldest_numpy(verify, index, bad, rule):
    fake_numpy(index, "1.0", "1.1", "2.0", "2.1", "3.0")
    files = {"demo/__init__.py": f"import numpy; assert numpy.version != {bad!r}"}
    check = verify(files, "numpy", metadata="Requires-Dist: numpy>1.0,<3\n")
    assert check.summary.endswith("NumPy 1.1 and 2.1")
    assert [item.rule for item in check.findings] == ([rule] if rule else [])
    assert check.status == ("failed" if rule else "passed")


def test_the_newest_numpy_even_if_pip_prefers_an_older_one(verify, index):
    fake_numpy(index, "1.0", "2.0")
    make_wheel(index, name="other", version="1", tag="py3-none-any")
    make_wheel(
        index, name="other", version="2", tag="py3-none-any", metadata="Requires-Dist: numpy<2\n"
    )
    files = {"demo/__init__.py": "import numpy; assert numpy.version == '1.0'"}
    check = verify(files, "numpy", metadata="Requires-Dist: other==2\nRequires-Dist: numpy\n")
    assert "passed: ran with NumPy 1.0; its other dependencies rule out the rest" in said(check)
    check = verify(files, "numpy", metadata="Requires-Dist: other>=1\nRequires-Dist: numpy\n")
    assert "[newest-numpy] With NumPy 2.0" in said(check)


def test_the_oldest_numpy_is_the_oldest_that_other_dependencies_permit(verify, index):
    fake_numpy(index, "1.0", "1.1", "1.2", "2.0")
    make_wheel(index, name="other", tag="py3-none-any", metadata="Requires-Dist: numpy>=1.2\n")
    check = verify({}, "numpy", metadata="Requires-Dist: other\nRequires-Dist: numpy\n")
    assert said(check).startswith("passed: ran with NumPy 1.2 and 2.0;")
