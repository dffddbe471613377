"""Each rule for macOS wheels, on a wheel that is broken in that one way."""

import pytest

from foreign_binaries import FAST_MATH, PAGE, mach_o, native_findings, only, universal
from tfci.audit import AuditOptions, audit_wheel
from wheel_factory import make_wheel, poke

MODULE = "demo/_core.cpython-311-darwin.so"
LIBRARY = "demo/.dylibs/libfoo.dylib"


def module(cpu="arm64", **options):
    return mach_o(cpu, exports=["helper", "PyInit__core"], **options)


@pytest.fixture
def found(tmp_path):
    def run(files, platform="11_0_arm64", python="cp311-cp311", **options):
        files = files if isinstance(files, dict) else {MODULE: files}
        return native_findings(tmp_path, files, f"{python}-macosx_{platform}", **options)

    return run


def test_a_sound_wheel_is_told_which_rules_did_not_apply(tmp_path):
    wheel = make_wheel(tmp_path, {MODULE: module()}, tag="cp311-cp311-macosx_11_0_arm64")
    report = audit_wheel(wheel, AuditOptions())
    assert (report.findings, report.platform_tag) == ([], "macosx_11_0_arm64")
    assert "executable-stack" in report.not_applied
    assert "machine-type" not in report.not_applied


def test_the_wrong_processor(found):
    only(found(module("x86_64")), "machine-type", MODULE, "for x86_64", "promises arm64")
    only(found({LIBRARY: mach_o("x86_64")}), "machine-type", LIBRARY)


def test_universal2_needs_both_slices(found):
    both = universal(module("x86_64", minimum=(10, 9)), module())
    assert found(both, "10_9_universal2") == found(both) == []
    only(found(module(), "10_9_universal2"), "machine-type", "promises x86_64")


def test_a_library_that_lacks_a_slice(found):
    needs = ["@loader_path/.dylibs/libfoo.dylib"]
    both = universal(module("x86_64", needs=needs), module(needs=needs))
    findings = found({MODULE: both, LIBRARY: mach_o(name="libfoo.dylib")}, "11_0_universal2")
    only(findings, "machine-type", LIBRARY, "promises x86_64")


def test_a_library_for_each_processor_serves_universal2(found):
    files = {f"demo/{cpu}/libfoo.dylib": mach_o(cpu) for cpu in ("arm64", "x86_64")}
    assert found(files, "11_0_universal2", "py3-none") == []


def test_an_intel_program_on_arm_needs_rosetta(found):
    findings = found({"demo/tool": mach_o("x86_64", program=True)}, programs=["demo/tool"])
    only(findings, "machine-type", "Rosetta", severity="warning")


@pytest.mark.parametrize(
    ("cpu", "minimum", "platform", "severity"),
    [
        ("arm64", (14, 0), "11_0_arm64", "error"),
        ("arm64", (14, 0), "14_0_arm64.macosx_12_0_arm64", "error"),
        ("arm64", (12, 3), "12_0_arm64", "warning"),
        ("x86_64", (10, 15), "10_9_x86_64", "error"),
    ],
)
def test_the_minimum_macos(found, cpu, minimum, platform, severity):
    findings = found(module(cpu, minimum=minimum), platform)
    only(findings, "platform-tag", "macOS {}.{}".format(*minimum), severity=severity)


def test_code_for_ios(found):
    only(found(module(platform=2)), "platform-tag", "built for iOS")


def test_only_arm_needs_a_signature(found):
    only(found(module(signed=False)), "code-signature", MODULE, "no signature", "codesign")
    assert found(module("x86_64", signed=False), "11_0_x86_64") == []


def test_an_unsigned_stub_has_nothing_to_call(found):
    only(found(module(signed=False, code=b"")), "code-signature", severity="warning")


@pytest.mark.parametrize("page", range(3))
def test_an_edit_after_signing(found, page):
    edited = poke(module(), (page + 1) * PAGE - 1, "B", 1)
    only(found(edited), "code-signature", f"offset {page * PAGE:#x} has changed")


def test_a_signature_that_is_cut_off(found):
    only(found(module()[:-8]), "code-signature", "past the end")


@pytest.mark.parametrize("name", ["/opt/homebrew/lib/libssl.3.dylib", "@rpath/libssl.3.dylib"])
def test_a_library_that_nothing_provides(found, name):
    only(found(module(needs=[name])), "external-library", name, "delocate")
    assert found(module(needs=[name]), exclude=("libssl.*",)) == found(module(weak=[name])) == []


def test_a_library_that_a_dependency_is_named_after(found):
    metadata = "Requires-Dist: torch\n"
    findings = found(
        module(needs=["@rpath/libtorch.dylib", "@rpath/libc10.dylib"]), metadata=metadata
    )
    only(findings, "external-library", "libtorch.dylib, @rpath/libc10", severity="warning")
    for name in ("/Users/me/lib/libtorch.dylib", "@rpath/libssl.dylib"):
        only(found(module(needs=[name]), metadata=metadata), "external-library", name)


def test_a_plug_in_that_no_module_needs_gets_a_warning(found):
    files = {MODULE: module(), LIBRARY: mach_o(needs=["/usr/local/lib/libpq.dylib"])}
    only(found(files), "external-library", LIBRARY, severity="warning")


@pytest.mark.parametrize(
    ("name", "rpaths", "is_found"),
    [
        ("@loader_path/.dylibs/libfoo.dylib", [], True),
        ("@rpath/libfoo.dylib", ["/build", "@loader_path/../demo/.dylibs/"], True),
        ("@rpath/libfoo.dylib", ["@loader_path"], False),
        ("@executable_path/.dylibs/libfoo.dylib", [], False),
        ("/Users/me/build/libfoo.dylib", ["@loader_path/.dylibs"], False),
        ("libfoo.dylib", [], False),
    ],
)
def test_a_bundled_library_must_be_reachable(found, name, rpaths, is_found):
    findings = found({MODULE: module(needs=[name], rpaths=rpaths), LIBRARY: mach_o(name=name)})
    if is_found:
        assert findings == []
    else:
        only(findings, "unreachable-library", MODULE, "@loader_path/.dylibs/libfoo.dylib")


def test_rpaths_are_inherited(found):
    files = {
        MODULE: module(needs=["@rpath/libfoo.dylib"], rpaths=["@loader_path/.dylibs"]),
        LIBRARY: mach_o(needs=["@rpath/libbar.dylib"]),
        "demo/.dylibs/libbar.dylib": mach_o(),
    }
    assert found(files) == []


def test_a_library_that_python_may_have_loaded_first(found):
    files = {
        MODULE: module(needs=["@rpath/libfoo.dylib"]),
        LIBRARY: mach_o(name="@rpath/libfoo.dylib"),
        "demo/__init__.py": "import ctypes\nctypes.CDLL('libfoo')",
    }
    only(found(files), "unreachable-library", "loaded first", severity="warning")


@pytest.mark.parametrize(
    "name",
    ["@rpath/libpython3.11.dylib", "/Library/Frameworks/Python.framework/Versions/3.11/Python"],
)
def test_a_link_to_python(found, name):
    only(found(module(needs=[name])), "libpython", name, "dynamic_lookup")


@pytest.mark.parametrize("with_trie", [True, False])
def test_the_init_function(found, with_trie):
    assert found(module(with_trie=with_trie)) == []
    renamed = {MODULE.replace("_core", "_other"): module(with_trie=with_trie)}
    only(found(renamed), "module-init", "PyInit__other", "It exports PyInit__core")


def test_the_suffix(found):
    only(found(module(), python="cp312-cp312"), "python-tag", "built for cp311")
    crossed = {"demo/_core.cpython-311-x86_64-linux-gnu.so": module()}
    only(found(crossed), "python-tag", "Python on macOS for arm64 does not find it")


def test_the_stable_abi(found):
    files = {"demo/_core.abi3.so": module(imports=["malloc", "PyType_GetName"])}
    assert found(files, python="cp311-abi3") == []
    only(found(files, python="cp39-abi3"), "abi3", "PyType_GetName (3.11)")


@pytest.mark.parametrize("cpu", ["arm64", "x86_64"])
def test_flush_to_zero(found, cpu):
    only(found(module(cpu, code=FAST_MATH[cpu], constructor=True), f"11_0_{cpu}"), "flush-to-zero")
    assert found(module(cpu, code=FAST_MATH[cpu]), f"11_0_{cpu}") == []


def test_a_program_as_a_module(found):
    only(found(module(program=True), programs=[MODULE]), "unloadable", "a program")
