"""`tfci verify` on real interpreters, loaders and emulators. pip sees only a local folder."""

import json
import os
import re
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
from wheel_factory import (
    MODULE,
    TAG,
    build,
    importable,
    library,
    make_wheel,
    module,
    prefix,
    run_tfci,
    toolchain,
)

AVX = 'static void call(void) { __asm__ volatile("vpxor %ymm0, %ymm0, %ymm0"); }'
GUI = "import ctypes, demo; ctypes.CDLL(demo.__path__[0] + '/libgui.so')\n"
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


def test_an_extension_module_is_imported_though_its_package_does_not(verify):
    broken = module("int helper(); int f(void) { return helper(); }")
    assert "undefined symbol: helper" in said(check := verify({MODULE: broken}))
    assert check.status == "failed"
    assert [(item.rule, item.path) for item in check.findings] == [("extension", MODULE)]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import os; os._exit(0)", "ended the process early"),
        ("import sys; sys.exit()", "SystemExit"),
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
    check = verify(
        {"demo/libgui.so": library("libgui.so")[1], "demo/gui.py": GUI + newer["demo/__init__.py"]},
        "glibc",
    )
    assert (check.status, "import demo.gui was not tried" in said(check)) == ("partial", True)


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
    for requirement, status in (("other", "not run"), (f"other @ file://{archive}", "failed")):
        check = verify({}, metadata=f"Requires-Dist: {requirement}\n", pip_args=pip_args)
        assert (check.status, check.findings[0].rule) == (status, "dependencies")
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
    assert "[newest-numpy] demo/__init__.py: With NumPy 2.0" in said(check)


def test_the_oldest_numpy_is_the_oldest_that_other_dependencies_permit(verify, index):
    fake_numpy(index, "1.0", "1.1", "1.2", "2.0")
    make_wheel(index, name="other", tag="py3-none-any", metadata="Requires-Dist: numpy>=1.2\n")
    check = verify({}, "numpy", metadata="Requires-Dist: other\nRequires-Dist: numpy\n")
    assert said(check).startswith("passed: ran with NumPy 1.2 and 2.0;")


@pytest.mark.slow
def test_the_oldest_numpy_is_tried_with_every_module(verify, index):
    fake_numpy(index, "1.0", "2.0")
    files = {"demo/plot.py": "import numpy\nif numpy.version == '1.0':\n    numpy.newer"}
    check = verify(files, "numpy", metadata="Requires-Dist: numpy\n")
    assert [(item.rule, item.path) for item in check.findings] == [("oldest-numpy", "demo/plot.py")]


@pytest.mark.slow
def test_the_old_cpu_runs_only_the_modules_that_load_native_code(verify, qemu):
    files = {
        "demo/libfast.so": library("libfast.so", f"{AVX} void go(void) {{ call(); }}")[1],
        "demo/fast.py": "import ctypes, demo; ctypes.CDLL(demo.__path__[0] + '/libfast.so').go()",
    }
    assert "import demo.fast died of SIGILL" in said(verify(files, "cpu"))


# Each module's source, and the rule that it breaks or the words that excuse it.
FAULTS = {
    "lacks": ("import demo.gone", "missing-module"),
    "lacks_too": ("from demo import gone", "missing-module"),
    "data": ("open(__file__.replace('data.py', 'table.txt'))", "missing-file"),
    "newer": ("type Pair = tuple[int, int]", "syntax"),
    "helper": ("import pkg_resources", "missing-dependency"),
    "typo": ("prnt()", "import"),
    "never": ("raise RuntimeError('boom')", "import"),
    "younger": ("from typing import TypeIs", "import"),
    "crash": ("import ctypes; ctypes.string_at(0)", "crash"),
}
EXCUSED = {
    "web": ("import flask", "needs an extra"),
    "plugin": ("import django", "does not ask for"),
    "cloud": ("try:\n    import boto\nexcept ImportError:\n    pass\nboto.S3", "does not ask for"),
    "hosted": ("import packaging, torch", "does not ask for"),
    "registry": ("import winreg", "another system"),
    "console": ("from ctypes import windll", "another system"),
    "darwin": ("import demo._native", "another system"),
    "settings": ("import os; os.environ['KEY']", "needs setting up"),
    "retired": ("raise ImportError('It has moved.')", "needs setting up"),
    "exits": ("import sys; sys.exit(1)", "acts as a program"),
    "asks": ("input()", "acts as a program"),
    "leaves": ("import os; os._exit(0)", "acts as a program"),
    "fast": ("import demo._accelerator", "carries on without it"),
    "snippet": ("__NAME__", "may not be to blame"),
    "loose/snippet": ("{{ name }} = 1", "may not be to blame"),
}
NEVER_RUN = ["__main__", "_private", "tests/test_it", "examples/run", "_vendor/six", "fast_avx2"]
EXTRA = "Provides-Extra: web\nRequires-Dist: Flask; extra == 'web'\n"
ENTRY_POINTS = "demo-1.0.dist-info/entry_points.txt"
OPTIONAL = {"demo/__init__.py": "try:\n    from . import fast\nexcept ImportError:\n    pass"}


def sources(table):
    return {f"demo/{name}.py": source for name, (source, _) in table.items()}


def test_each_fault_is_found_and_hides_no_other(verify):
    check = verify({**sources(FAULTS), "demo/zebra.py": ""})
    found = {item.path: (item.rule, item.severity) for item in check.findings}
    assert found == {f"demo/{name}.py": (rule, "error") for name, (_, rule) in FAULTS.items()}
    assert said(check).startswith(f"failed: imported demo and 1 more module; {len(FAULTS)} failed")
    assert all(item.fix for item in check.findings)


def test_what_is_no_fault_is_told_as_not_imported(verify):
    never_run = {f"demo/{name}.py": "import os; os.abort()" for name in NEVER_RUN}
    check = verify({**sources(EXCUSED), **never_run, **OPTIONAL}, metadata=EXTRA)
    assert check.status == "partial", said(check)
    for name, (_, words) in EXCUSED.items():
        (told,) = (
            f.message for f in check.findings if f"demo.{name.replace('/', '.')}:" in f.message
        )
        assert words in told.partition("\n")[0], name
    assert f"{len(EXCUSED)} not imported; left out 1 private, 3 not for users" in check.summary


def test_a_module_is_not_blamed_for_what_another_did(verify):
    files = {
        "demo/a.py": "import json, os; json.loads = None; os.fork()",
        "demo/b.py": "import json; assert json.loads('1') == 1",
    }
    assert said(verify(files)) == "passed: imported demo and 2 more modules"


@pytest.mark.slow
def test_a_module_that_hangs_hides_no_other(verify):
    check = verify({"demo/a.py": "import time; time.sleep(60)", "demo/b.py": "prnt()"}, timeout=5)
    assert "demo.a: It did not finish in 5 s" in said(check)
    assert [item.path for item in check.findings if item.severity == "error"] == ["demo/b.py"]


def test_a_broken_main_package_is_one_finding_and_hides_no_other(verify):
    files = {"demo/__init__.py": "import flask", "demo/a.py": "", "other/__init__.py": "prnt()"}
    check = verify(files, metadata=EXTRA)
    assert [item.rule for item in check.findings] == ["missing-dependency", "import"]
    assert "import demo fails, and so does demo.a" in said(check)


def test_modules_can_be_skipped_or_named(verify):
    files = {"demo/old/__init__.py": "", "demo/old/a.py": "prnt()", "demo/web.py": "import flask"}
    check = verify(files, skip=("demo.ol?", "demo.web"))
    assert said(check) == "partial: imported demo; left out 3 on request (demo.old, demo.web)"
    check = verify(files, imports=("demo.web",), only_imports=True)
    assert [item.rule for item in check.findings] == ["missing-dependency"]


def test_entry_points(verify):
    listing = """[console_scripts]\r
        sound = demo.cli:main\r
        no-module = demo.gone:main
        no-function = demo.cli:start
        a-number = demo.cli:VERSION
        needy = demo._needy:main
        for-extra = demo._web:main [web]
        [pytest11]
        host = demo._plugin
        submodule = demo:_quiet
        lost = demo.lost
        dotted = demo.cli.main
        [notes]
        text = This is no reference.
    """
    files = {
        ENTRY_POINTS: re.sub(r"(?m)^ +", "", listing),
        "demo/cli.py": "VERSION = 1\ndef main(): raise SystemExit('It was run.')",
        "demo/_needy.py": "import click",
        "demo/_web.py": "import flask",
        "demo/_plugin.py": "import pytest",
        "demo/_quiet.py": "",
    }
    check = verify(files, metadata="Provides-Extra: test\nRequires-Dist: pytest; extra == 'test'\n")
    failed = {
        re.search(r"(?:command|entry) (\S+)", item.message)[1]: item.rule
        for item in check.findings
        if item.severity == "error"
    }
    assert failed == {
        **dict.fromkeys(["no-module", "no-function", "a-number", "lost"], "entry-point"),
        "needy": "missing-dependency",
    }
    assert "loaded 3 entry points; 5 failed; 2 not imported" in check.summary


def test_a_second_package_may_need_an_extra_but_nothing_undeclared(verify):
    files = {"demod/__init__.py": "import flask", ENTRY_POINTS: "[gui_scripts]\nd = demod:main"}
    assert verify(files, metadata=EXTRA).status == "partial"
    assert [item.rule for item in verify(files).findings] == ["missing-dependency"]


@pytest.mark.slow
def test_a_part_that_a_dependency_has_dropped(verify, index):
    make_wheel(index, name="other", tag="py3-none-any")
    check = verify({"demo/a.py": "import other.contrib"}, metadata="Requires-Dist: other\n")
    assert [item.rule for item in check.findings] == ["missing-dependency"]


@pytest.mark.slow
def test_a_library_that_is_linked_but_not_bundled(verify):
    files = {MODULE: importable(libraries=(library("libgear.so"),))}
    assert [(item.rule, item.path) for item in verify(files).findings] == [("extension", MODULE)]
    optional = {"demo/pool.py": "try:\n    from . import _core\nexcept ImportError:\n    pass"}
    assert "needs a library of the system" in said(verify({**files, **optional}))


@pytest.mark.slow
def test_a_library_that_is_named_like_a_module(verify):
    files = {"demo/_cipher.abi3.so": library("libcipher.so")[1]}
    assert verify(files).status == "failed"
    assert verify({**files, "demo/cipher.py": "import ctypes"}).status == "partial"


def test_flush_to_zero_is_laid_at_the_right_door(verify, index):
    fast = importable("", "-l:crtfastmath.o")
    check = verify({MODULE: fast})
    assert [(f.rule, f.path, f.severity) for f in check.findings] == [
        ("flush-to-zero", MODULE, "error")
    ]
    make_wheel(index, {MODULE.replace("demo", "other"): fast}, name="other")
    check = verify({"demo/a.py": "import other._core"}, metadata="Requires-Dist: other\n")
    assert (check.status, "other/_core" in said(check)) == ("partial", True)


@pytest.mark.slow
@pytest.mark.parametrize(("declared", "status"), [("NOT_USED", "passed"), ("USED", "failed")])
def test_a_free_threaded_wheel_must_leave_the_gil_off(verify, declared, status):
    source = f"""#include <Python.h>
        static PyModuleDef_Slot slots[] = {{{{Py_mod_gil, Py_MOD_GIL_{declared}}}, {{0}}}};
        static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "_core", 0, 0, 0, slots}};
        PyMODINIT_FUNC PyInit__core(void) {{ return PyModuleDef_Init(&definition); }}"""
    path = MODULE.replace("311", "314t")
    files = {path: build(source, f"-I{prefix('py314t')}/include/python3.14t"), **EAGER}
    check = verify(files, "glibc", tag=TAG.replace("311-cp311", "314-cp314t"), python="")
    assert check.status == "passed"
    check = verify(files, tag=TAG.replace("311-cp311", "314-cp314t"), python="3.14t")
    assert check.status == status
    assert [(f.rule, f.path) for f in check.findings] == [("gil", path)] * (status == "failed")


@pytest.mark.slow
def test_the_oldest_python_that_is_claimed(verify):
    def claiming(oldest, source):
        metadata = f"Requires-Python: >={oldest}\n"
        return verify({"demo/a.py": source}, tag="py3-none-any", metadata=metadata, python="")

    assert "[import] demo/a.py: On Python 3.9" in said(claiming("3.9", "Number = int | float"))
    assert claiming("3.10", "Number = int | float").status == "passed"
    assert claiming("3.10", "import tomllib").findings[0].rule == "missing-dependency"
    check = claiming("3.6", "")
    assert check.status == "partial"
    assert "it claims Python 3.6, but the oldest in the lock is 3.8" in check.summary


@pytest.mark.slow
def test_a_dependency_that_needs_a_newer_python(verify, index):
    make_wheel(index, name="other", tag="py3-none-any", metadata="Requires-Python: >=3.9\n")
    options = {"tag": "py3-none-any", "python": ""}
    check = verify({}, metadata="Requires-Dist: other\nRequires-Python: >=3.8\n", **options)
    assert (check.status, "pip cannot install it on Python 3.8" in said(check)) == ("failed", True)
    check = verify({}, metadata="Requires-Dist: other\n", **options)
    assert (check.status, "only from 3.9" in check.summary) == ("partial", True)


def test_a_wheel_that_cannot_be_installed_fails_even_if_nothing_could_be_imported(verify):
    assert verify({}, metadata="Requires-Python: <3.11\n", python="").status == "failed"
    no_code = {"demo/__init__.py": None}
    assert verify({**no_code, "demo-1.0.dist-info/WHEEL": None}).status == "failed"
    assert verify(no_code).status == "not run"


def test_a_folder_is_one_release(tmp_path, index):
    folder = tmp_path / "my release"
    make_wheel(folder, {"demo/a.py": "from core import ours"}, metadata="Requires-Dist: core\n")
    make_wheel(folder, {"core/ours.py": ""}, name="core")
    make_wheel(index, name="core", version="2.0")  # An index may have a newer one.
    make_wheel(folder, {"core/ours.py": ""}, name="core", tag="cp311-cp311-win_amd64")
    options = ["--checks=", f"--pip-args=--no-index -f {index}"]
    done = run_tfci("verify", folder, "--json", *options, cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"]) == (3, "not run")
    assert [wheel["status"] for wheel in report["wheels"]] == ["passed", "not run", "passed"]
    assert [(check["name"], check["status"]) for check in report["checks"]] == [
        ("release", "passed")
    ]


def test_a_release_whose_wheels_differ_fails(tmp_path):
    make_wheel(tmp_path, tag="cp311-cp311-win_amd64", metadata="Requires-Dist: other\n")
    make_wheel(tmp_path, tag="cp312-cp312-win_amd64")
    done = run_tfci("verify", tmp_path, cwd=tmp_path)
    assert (done.returncode, "Requires-Dist differs" in done.stdout) == (1, True)
    assert "2 wheels: 2 not run. The release: FAILED" in done.stdout


@pytest.mark.slow
def test_a_built_wheel_is_held_to_its_oldest_python_and_all_its_modules(made_up, qemu):
    project = made_up(scripted("echo 'Number = int | float' > out/demo/typed.py"))
    variables = {"TFCI_WHL_VERIFY_ENABLE": "1", "TFCI_WHL_IMPORT_NAMES": "demo"}
    result = project.tfci("wheel", **variables).expect(1, "On Python 3.8, import demo.typed fails")
    assert (result.steps["verify"], project.wheels()) == ("failed", [])
    project.tfci("wheel", **variables, TFCI_WHL_VERIFY_SKIP="demo.typed").expect(
        0, "import partial"
    )


@pytest.mark.slow
def test_an_optional_module_may_use_a_library_of_this_machine(verify, tmp_path):
    name, data = pool = library("libpool.so")
    (tmp_path / name).write_bytes(data)
    guard = {
        "demo/run.py": "def run():\n  try:\n    from . import _core\n  except ImportError:\n    pass"
    }
    # The locked Python has a libgomp of its own, which the old system hides.
    for module_data in (
        importable("", f"-Wl,-rpath,{tmp_path}", libraries=(pool,)),
        importable(libraries=(library("libgomp.so.1.0.0"),)),
    ):
        assert verify({MODULE: module_data}, "glibc").status == "failed"
        assert verify({MODULE: module_data, **guard}, "glibc").status == "partial"


@pytest.mark.slow
def test_native_code_may_look_for_a_library_of_this_machine(verify, tmp_path):
    name, data = library("libshaping.so")
    (tmp_path / name).write_bytes(data)
    looks = importable("#include <dlfcn.h>", "-ldl", on_import=f'dlopen("{tmp_path / name}", 2)')
    check = verify({MODULE: looks}, "glibc")
    assert (check.status, name in said(check)) == ("partial", True)
