"""Each rule for Windows wheels, on a wheel that is broken in that one way."""

import pefile
import pytest

from foreign_binaries import FAST_MATH, native_findings, only, pe
from tfci.audit import AuditOptions, audit_wheel
from wheel_factory import make_wheel

MODULE = "demo/_core.cp311-win_amd64.pyd"


def module(*dlls, cpu="amd64", python="python311.dll", uses="PyModuleDef_Init", **options):
    imports = {python: [uses], **{dll: ["solve"] for dll in dlls}}
    return pe(cpu, exports=["A", "PyInit__core", "z"], imports=imports, **options)


@pytest.fixture
def found(tmp_path):
    def run(files, tag="cp311-cp311-win_amd64", **options):
        files = files if isinstance(files, dict) else {MODULE: files}
        return native_findings(tmp_path, files, tag, **options)

    return run


@pytest.mark.parametrize("cpu", ["x86", "amd64"])
def test_pefile_reads_what_these_tests_write(cpu):
    image = pefile.PE(data=module(cpu=cpu))
    assert image.DIRECTORY_ENTRY_EXPORT.symbols[1].name == b"PyInit__core"
    assert image.DIRECTORY_ENTRY_IMPORT[1].imports[0].name == b"PyModuleDef_Init"


@pytest.mark.parametrize(
    ("cpu", "platform"), [("amd64", "win_amd64"), ("x86", "win32"), ("arm64", "win_arm64")]
)
def test_a_sound_wheel(found, cpu, platform):
    data = module("VCRUNTIME140.dll", "api-ms-win-crt-heap-l1-1-0.dll", "WINSPOOL.DRV", cpu=cpu)
    assert found({f"demo/_core.cp311-{platform}.pyd": data}, f"cp311-cp311-{platform}") == []


def test_the_wrong_processor(found):
    only(found(module(cpu="arm64")), "machine-type", MODULE, "for arm64", "promises amd64")
    files = {MODULE: module("foo.dll"), "demo/foo.dll": pe("x86")}
    only(found(files), "machine-type", "demo/foo.dll")


def test_what_is_at_home_beside_an_amd64_module(found):
    files = {
        MODULE: module(),
        "demo/tool.exe": pe("x86", program=True, imports={"helper.dll": ["f"]}),
        "demo/helper.dll": pe("x86"),
        "demo/t64-arm.exe": pe("arm64", program=True),
        "demo/attach_x86.dll": pe("x86"),
        "demo/Managed.dll": pe("x86", dotnet=True),
    }
    assert found(files) == []


def test_a_copy_for_another_processor_does_not_stand_for_a_dll(found):
    files = {MODULE: module("vcruntime140.dll"), "demo/x86/vcruntime140.dll": pe("x86")}
    assert found(files) == []
    files = {MODULE: module("foo.dll"), "demo/x86/foo.dll": pe("x86")}
    only(found(files), "external-library", "foo.dll")


def test_a_back_end_that_the_python_code_only_tries(tmp_path):
    def severity(source):
        back_end = pe(exports=["PyInit_fast"], imports={"tbb12.dll": ["f"]})
        files = {MODULE: module(), "demo/fast.pyd": back_end, "demo/__init__.py": source}
        wheel = make_wheel(tmp_path, files, tag="cp311-cp311-win_amd64")
        (item,) = audit_wheel(wheel, AuditOptions()).findings
        return item.rule, item.severity

    guarded = "try:\n    from . import fast\nexcept ImportError:\n    fast = None\n"
    assert severity(guarded) == ("external-library", "warning")
    assert severity("from . import fast\n") == ("external-library", "error")


def test_a_missing_dll(found):
    only(found(module("Foo.dll")), "external-library", MODULE, "foo.dll", "delvewheel")
    assert found(module("Foo.dll"), exclude=("FOO.*",)) == []
    assert found({MODULE: module("Foo.dll"), "demo/fOO.DLL": pe()}) == []


def test_a_missing_dll_of_a_bundled_one(found):
    files = {MODULE: module("foo.dll"), "demo/foo.dll": pe(imports={"libgcc_s_seh-1.dll": ["f"]})}
    only(found(files), "external-library", "demo/foo.dll", "libgcc_s_seh-1.dll")


def test_dlls_that_many_machines_have(found):
    only(found(module("MSVCP140.dll")), "external-library", "Redistributable", severity="warning")
    only(found(module("nvcuda.dll")), "external-library", "GPU driver", severity="warning")


def test_a_debug_build(found):
    only(found(module("VCRUNTIME140D.dll", "ucrtbased.dll")), "external-library", "debug build")


def test_a_dll_among_the_data_files_may_land_beside_the_module(found):
    site = "demo-1.0.data/data/Lib/site-packages"
    assert found({MODULE: module("foo.dll"), f"{site}/demo/foo.dll": pe()}) == []
    only(found({MODULE: module("foo.dll"), f"{site}/foo.dll": pe()}), "unreachable-library")


def test_a_dll_in_another_folder(found):
    files = {MODULE: module("foo.dll"), "demo.libs/foo.dll": pe()}
    only(found(files), "unreachable-library", MODULE, "demo.libs/foo.dll", "add_dll_directory")
    assert found({**files, "demo/__init__.py": "import os\nos.add_dll_directory('libs')"}) == []


@pytest.mark.parametrize(
    ("python", "dll", "wanted"),
    [
        ("cp311-cp311", "python311.dll", None),
        ("cp311-cp311", "python3.dll", None),
        ("cp311-cp311", "python310.dll", "python311.dll"),
        ("cp311-cp311", "python311_d.dll", "python311.dll"),
        ("cp37-cp37m", "python37.dll", None),
        ("cp311-abi3", "python3.dll", None),
        ("cp311-abi3", "python311.dll", "python3.dll"),
        ("cp313-cp313t", "python313t.dll", None),
        ("cp313-cp313t", "python313.dll", "python313t.dll"),
        ("cp313-cp313t", "python3.dll", "python313t.dll"),
    ],
)
def test_the_python_dll(found, python, dll, wanted):
    findings = found({"demo/_core.pyd": module(python=dll)}, f"{python}-win_amd64")
    if wanted:
        only(findings, "python-tag", f"linked with {dll}", f"calls for {wanted}")
    else:
        assert findings == []


@pytest.mark.parametrize(
    "suffix", ["cp312-win_amd64.pyd", "cp311-win32.pyd", "abi3.pyd", "cpython-311-darwin.so", "so"]
)
def test_a_suffix_that_python_does_not_look_for(found, suffix):
    only(found({f"demo/_core.{suffix}": module()}), "python-tag", "does not find it")


def test_the_suffix_of_python_3_7_has_no_m(found):
    files = {"demo/_core.cp37-win_amd64.pyd": module(python="python37.dll")}
    assert found(files, "cp37-cp37m-win_amd64") == []


def test_the_init_function(found):
    only(found({"demo/_other.pyd": module()}), "module-init", "It exports PyInit__core")
    only(found(pe(imports={"python311.dll": ["Py_IncRef"]})), "module-init", "PyInit__core")


def test_python_2_has_another_init_function(found):
    data = pe(exports=["init_core"], imports={"python27.dll": ["Py_InitModule4_64"]})
    assert found({"demo/_core.pyd": data}, "cp27-cp27m-win_amd64") == []


def test_the_stable_abi(found):
    files = {"demo/_core.pyd": module(python="python3.dll", uses="PyType_GetName")}
    assert found(files, "cp311-abi3-win_amd64") == []
    only(found(files, "cp310-abi3-win_amd64"), "abi3", "PyType_GetName (3.11)")


def test_flush_to_zero_from_mingw(found):
    only(found(module(constructor=FAST_MATH["amd64"])), "flush-to-zero", MODULE)
    assert found(module(constructor=b"\x90\xc3")) == []


def test_a_program_as_a_module(found):
    only(found(module(program=True)), "unloadable", "a program")
