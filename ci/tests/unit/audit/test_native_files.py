"""The rules that every system shares: tags, purity, stand-ins, exec bits, and damaged files."""

import functools
import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging import tags

from foreign_binaries import FAST_MATH, mach_o, native_findings, only, pe, universal
from fuzzing import EDITS, SEEDED, mutate
from tfci.audit.member import Member
from tfci.audit.native import is_native, read_native

PURE, MAC, WINDOWS = "py3-none-any", "cp311-cp311-macosx_11_0_arm64", "cp311-cp311-win_amd64"
LINUX = "cp311-cp311-manylinux_2_17_x86_64"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 9000\n"
BY_HAND = {"demo/__init__.py": "import ctypes\nctypes.CDLL('it')"}


@pytest.fixture
def found(tmp_path):
    return lambda files, tag=PURE, **options: native_findings(tmp_path, files, tag, **options)


@pytest.mark.parametrize(
    ("tag", "reason"),
    [
        ("py3-none-macosx_10_9_arm64", "macosx_11_0_arm64"),
        ("py3-none-macosx_12_3_x86_64", "macosx_12_0"),
        ("py3-none-macosx_11_0_aarch64", "arm64"),
        ("py3-none-win_x86_64", "win_amd64"),
        ("py3-none-manylinux_x86_64", "manylinux_2_28_x86_64"),
        ("cp311-abi3-any", "`none`"),
        ("py3-abi3-win_amd64", "`none`"),
        ("cp311-cp310-win_amd64", "no ABI named cp310"),
        ("cp38-cp38m-win_amd64", "no ABI named cp38m"),
        ("cp312-cp312t-win_amd64", "no ABI named cp312t"),
        ("cp313t-cp313t-win_amd64", "like cp312"),
    ],
)
def test_a_tag_that_no_installer_picks(found, tag, reason):
    only(found({}, tag), "wheel-tag", tag, reason)


def test_a_useless_tag_beside_a_good_one(found):
    findings = found({}, "py3-none-macosx_10_9_arm64.macosx_11_0_arm64")
    only(findings, "wheel-tag", "another of its tags", severity="warning")


@pytest.mark.parametrize("platform", ["freebsd_14_1_amd64", "macosx_16_0_arm64", "win_arm32"])
def test_a_platform_that_only_pypi_refuses(found, platform):
    only(found({}, f"py3-none-{platform}"), "wheel-tag", "PyPI refuses", severity="warning")


def test_the_tags_that_installers_pick_are_taken(found):
    platforms = [*tags.mac_platforms((15, 2), "arm64"), "win32", "android_24_arm64_v8a"]
    platforms += ["ios_13_0_arm64_iphoneos", "pyemscripten_2025_0_wasm32", "musllinux_1_2_s390x"]
    pythons = [
        *tags.cpython_tags((3, 7), ["cp37m"], ["win32"]),
        *tags.cpython_tags((3, 15), ["cp315t"], ["win32"]),
        *tags.compatible_tags((3, 4), "cp34", ["win32"]),
    ]
    for tag in [*(f"py3-none-{platform}" for platform in platforms), *map(str, pythons)]:
        assert found({}, tag) == []


def test_native_code_for_one_system_in_a_pure_wheel(found):
    only(found({"demo/a.pyd": pe(exports=["PyInit_a"])}), "pure-wheel", "only on Windows")
    only(found({"demo/liba.dylib": mach_o()}), "pure-wheel", "only on macOS for arm64")
    only(found({"demo/a.dll": pe()}), "pure-wheel", severity="warning")


def test_a_module_with_its_source_beside_it_is_optional(found):
    files = {"demo/a.cp311-win_amd64.pyd": pe(exports=["PyInit_a"]), "demo/a.py": ""}
    only(found(files), "pure-wheel", severity="warning")


@pytest.mark.parametrize(
    "files",
    [
        {"demo/cli.exe": pe("x86", program=True), "demo/t64-arm.exe": pe("arm64", program=True)},
        {"demo/a.dylib": mach_o(), "demo/a.dll": pe()},
        {"demo/lib/darwin/a.dylib": mach_o()},
        {"demo/Managed.dll": pe("x86", dotnet=True)},
        {"demo/tests/sample.dylib": mach_o()},
        {"demo/A.class": b"\xca\xfe\xba\xbe\0\0\0\x41", "demo/names.txt": "MZ is Mozambique\n" * 9},
    ],
)
def test_what_is_at_home_in_a_pure_wheel(found, files):
    assert found(files) == []


def test_a_module_for_another_system(found):
    files = {"demo/_core.cpython-311-darwin.so": mach_o(exports=["PyInit__core"])}
    for tag in (LINUX, WINDOWS):
        only(found(files, tag), "machine-type", "built for macOS on arm64")


@pytest.mark.parametrize(
    ("tag", "name"),
    [
        (LINUX, "_core.abi3.so"),
        (LINUX, "libfoo.so.1.2"),
        (MAC, "_core.cpython-311-darwin.so"),
        (MAC, "libfoo.dylib"),
        (WINDOWS, "_core.pyd"),
        (WINDOWS, "FOO.DLL"),
        (PURE, "libfoo.so"),
    ],
)
@pytest.mark.parametrize(("text", "word"), [(POINTER, "git lfs pull"), ("", "empty")])
def test_a_stand_in_for_a_library(found, tag, name, text, word):
    only(found({f"demo/{name}": text, **BY_HAND}, tag), "unloadable", f"demo/{name}", word)


def test_an_empty_library_that_nothing_loads(found):
    only(found({"demo/libfoo.so": ""}, LINUX), "unloadable", severity="warning")


def test_a_stand_in_for_a_needed_library(found):
    module = pe(exports=["PyInit_a"], imports={"foo.dll": ["f"]})
    only(found({"demo/a.pyd": module, "demo/foo.dll": ""}, WINDOWS), "unloadable", "demo/foo.dll")


def test_a_linker_script_is_no_stand_in(found):
    assert found({"demo/libfoo.so": "INPUT(libfoo.so.1)\n"}, LINUX) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_pointer_in_place_of_data(found, newline):
    only(found({"demo/model.onnx": POINTER.replace("\n", newline)}), "lfs-pointer", "model.onnx")
    only(found({"demo/tests/a.bin": POINTER}), "lfs-pointer", severity="warning")


@pytest.mark.parametrize(
    ("path", "data", "severity"),
    [
        ("demo/bin/tool", mach_o(program=True), "warning"),
        ("demo-1.0.data/scripts/tool", mach_o(program=True), "error"),
        ("demo-1.0.data/scripts/tool", "#!python\n", "error"),
    ],
)
def test_the_exec_bit(found, path, data, severity):
    only(found({path: data}, MAC), "exec-bit", path, "chmod +x", severity=severity)
    assert found({path: data}, MAC, programs=[path]) == []


def test_a_package_may_set_the_exec_bit_itself(found):
    files = {"demo/bin/tool": mach_o(program=True), "demo/run.py": "import os\nos.chmod('', 0o755)"}
    assert found(files, MAC) == []


def test_windows_has_no_exec_bit(found):
    assert found({"demo-1.0.data/scripts/tool.exe": pe(program=True)}, WINDOWS) == []


_MACH_O = {
    "name": "@rpath/a.dylib",
    "needs": ["@rpath/b.dylib"],
    "rpaths": ["@loader_path"],
    "exports": ["PyInit_a", "f"],
    "imports": ["Py_IncRef"],
    "constructor": True,
}
_PE = {"exports": ["PyInit_a", "f"], "imports": {"python3.dll": ["Py_IncRef"], "b.dll": ["f"]}}
SAMPLES = {
    "thin": (mach_o(**_MACH_O), "demo/a.so", "cp311-abi3-macosx_11_0_arm64"),
    "universal": (
        universal(mach_o("x86_64", **_MACH_O, with_trie=False, signed=False), mach_o(**_MACH_O)),
        "demo/a.so",
        "cp311-abi3-macosx_11_0_universal2",
    ),
    "pe32+": (pe(**_PE, constructor=FAST_MATH["amd64"]), "demo/a.pyd", "cp311-abi3-win_amd64"),
    "pe32": (pe("x86", **_PE, dotnet=True), "demo/a.pyd", "cp311-abi3-win32"),
}


@functools.cache
def used_bytes(data):
    """Most of a sample is padding, where an edit would show nothing."""
    return [at for at in range(len(data)) if any(data[max(0, at - 8) : at + 8])]


def damage(data, edits):
    used = used_bytes(data)
    changed = bytearray(data)
    for at, value in zip(used, mutate(bytes(data[at] for at in used), edits), strict=True):
        changed[at] = value
    return bytes(changed)


@pytest.mark.parametrize("sample", SAMPLES)
@settings(SEEDED, max_examples=40)
@given(edits=EDITS)
def test_a_corrupt_file_gives_findings_and_no_traceback(found, sample, edits):
    data, path, tag = SAMPLES[sample]
    findings = found({path: damage(data, edits)}, tag)
    assert not any("\x1b" in f"{item} {item.fix}" for item in findings)


@pytest.mark.parametrize("sample", SAMPLES)
@settings(SEEDED, max_examples=15)
@given(share=st.floats(0, 1, exclude_max=True))
def test_a_cut_module_is_an_error(found, sample, share):
    data, path, tag = SAMPLES[sample]
    findings = found({path: data[: int(share * len(data))], **BY_HAND}, tag)
    errors = {item.rule for item in findings if item.severity == "error"}
    assert errors & {"unloadable", "code-signature"}


@pytest.mark.parametrize("sample", SAMPLES)
def test_no_field_makes_a_reader_take_much_memory(sample):
    data = SAMPLES[sample][0]

    def read(content):
        if is_native(content):
            read_native(Member(name="a", size=len(content)), iter([content]), None, wheel_file="w")

    read(data)  # Imports the reader.
    values = (b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\0\0\x10\0")
    chance = random.Random(0)
    places = [at for at in used_bytes(data) if at % 4 == 0]
    tracemalloc.start()
    try:
        for at in chance.sample(places, 25):
            read(data[:at] + chance.choice(values) + data[at + 4 :])
        assert tracemalloc.get_traced_memory()[1] < 32 * 1024**2
    finally:
        tracemalloc.stop()
