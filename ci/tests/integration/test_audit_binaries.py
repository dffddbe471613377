"""Each rule about ELF files, on a wheel that is broken in that one way."""

import ctypes
import struct
import subprocess
import sys

import pytest

from foreign_binaries import FAST_MATH, native_findings
from tfci.audit import AuditOptions
from tfci.audit.binary import Source
from tfci.audit.elf import PT_DYNAMIC, PT_GNU_STACK, PT_LOAD, read_elf
from tfci.audit.run import audit_native_code
from wheel_factory import (
    INIT,
    MODULE,
    TAG,
    build,
    library,
    make_wheel,
    module,
    patchelf,
    poke,
    program_headers,
)

USES_HELPER = "int helper(void); int use(void) { return helper(); }"
MEMCPY = (
    "void *memcpy(void *, const void *, unsigned long); void f(char *p) { memcpy(p, p + 9, 3); }"
)
LIBS = "-Wl,-rpath,$ORIGIN/../demo.libs"
AARCH64 = 183


@pytest.fixture
def audit(tmp_path):
    def run(files, *, tag=TAG, metadata="", **options):
        files = files if isinstance(files, dict) else {MODULE: files}
        wheel = make_wheel(tmp_path, files, tag=tag, metadata=metadata)
        return audit_native_code(wheel, AuditOptions(**options))

    return run


def only(report, rule, *words, severity="error"):
    assert [(item.rule, item.severity) for item in report.findings] == [(rule, severity)]
    item = report.findings[0]
    assert item.fix
    for word in words:
        assert word in f"{item} {item.fix}"


def loads_here(folder, data):
    """Ask the real loader."""
    path = folder / "tried.so"
    path.write_bytes(data)
    try:
        return bool(ctypes.CDLL(str(path)))
    except OSError:
        return False


def musl_module(source=""):
    libc = library("libc.musl-x86_64.so.1", "int gettid(void) { return 1; }", "-nostdlib")
    return {MODULE.replace("gnu", "musl"): module(source, "-nostdlib", libraries=(libc,))}


def test_a_sound_wheel_has_no_findings(audit):
    report = audit(module(MEMCPY))
    assert (report.findings, report.needs_repair, report.not_applied) == ([], False, [])
    assert report.platform_tag == "manylinux_2_17_x86_64"


def test_the_tag_is_the_oldest_that_the_contents_earn(audit):
    assert audit(module()).platform_tag == "manylinux_2_5_x86_64"


def test_a_symbol_too_new_for_the_tag_is_named(audit):
    report = audit(module("int getrandom(); int f(void) { return getrandom(); }", glibc="2_28"))
    only(report, "platform-tag", MODULE, "getrandom@GLIBC_2.25", "manylinux_2_26_x86_64")
    assert report.platform_tag == "manylinux_2_26_x86_64"


@pytest.mark.parametrize(("minor", "passes"), [(24, False), (25, True), (99, True)])
def test_a_tag_with_no_policy_of_its_own_allows_its_glibc(audit, minor, passes):
    data = module("int getrandom(); int f(void) { return getrandom(); }", glibc="2_28")
    assert (not audit(data, tag=f"cp311-cp311-manylinux_2_{minor}_x86_64").findings) == passes


def test_every_tag_in_the_name_must_be_earned(audit):
    tag = "cp311-cp311-manylinux2014_x86_64.manylinux1_x86_64"
    only(audit(module(MEMCPY), tag=tag), "platform-tag", "memcpy@GLIBC_2.14", "manylinux_2_5")


def test_plat_asks_for_more_than_the_name(audit):
    only(audit(module(MEMCPY), plat="manylinux2010_x86_64"), "platform-tag", "manylinux_2_12")


def test_a_new_cxx_library_does_not_earn_an_old_tag(audit):
    source = f'#include <string>\nextern "C" {INIT} std::string f(char *p) {{ return p; }}'
    only(audit(build(source, language="c++")), "platform-tag", "GLIBCXX_3.4.21", "libstdc++.so.6")


def test_a_banned_symbol_of_an_allowed_library(audit):
    zlib = library("libz.so.1", "int uncompress2(void) { return 0; }")
    data = module("int uncompress2(); int f(void) { return uncompress2(); }", libraries=(zlib,))
    report = audit(data)
    only(report, "platform-tag", "uncompress2 from libz.so.1")
    assert report.platform_tag == "manylinux_2_34_x86_64"


def test_a_module_marked_for_a_newer_cpu_earns_no_tag(audit):
    report = audit(module("", "-Wl,-z,x86-64-v3"))
    only(report, "platform-tag", "x86-64-v3")
    assert report.platform_tag == "linux_x86_64"


def test_musl_and_glibc_are_not_taken_for_each_other(audit):
    report = audit(musl_module(), tag="cp311-cp311-musllinux_1_2_x86_64")
    assert (report.findings, report.platform_tag) == ([], "musllinux_1_2_x86_64")
    only(audit(musl_module()), "platform-tag", "linked with musl")
    only(audit(module(), tag="cp311-cp311-musllinux_1_2_x86_64"), "platform-tag", "with glibc")


def test_an_older_musl_is_refuted_or_left_unconfirmed(audit):
    tag = "cp311-cp311-musllinux_1_1_x86_64"
    report = audit(musl_module(), tag=tag)
    assert not report.findings
    assert "Nothing in a binary can confirm musllinux_1_1_x86_64." in report.notes
    newer = musl_module("int gettid(); int f(void) { return gettid(); }")
    only(audit(newer, tag=tag), "platform-tag", "gettid from musl 1.2")


def test_a_static_program_fits_both_families(tmp_path):
    program = build("void _start(void) {}", "-static", "-nostdlib", shared=False)
    tag = "py3-none-manylinux_2_17_x86_64.musllinux_1_1_x86_64"
    script = "demo-1.0.data/scripts/demo"
    assert native_findings(tmp_path, {script: program}, tag, programs=[script]) == []


@pytest.mark.parametrize("flag", ["-pie", "-no-pie"])
def test_a_program_without_its_exec_bit(audit, flag):
    report = audit({"demo/bin/tool": build("int main() {}", flag, shared=False)})
    only(report, "exec-bit", "demo/bin/tool", severity="warning")


def test_a_tag_older_than_its_architecture(audit):
    report = audit({}, tag="py3-none-manylinux_2_5_aarch64")
    only(report, "platform-tag", "manylinux_2_17_aarch64")


def test_an_elf_file_in_a_pure_wheel_or_in_purelib(audit):
    only(audit(module(), tag="cp311-none-any"), "pure-wheel", MODULE)
    only(
        audit({f"demo-1.0.data/purelib/{MODULE}": module()}),
        "pure-wheel",
        "purelib",
        severity="warning",
    )


def test_wrong_machine(audit):
    report = audit(module(), tag="cp311-cp311-manylinux_2_17_aarch64")
    only(report, "machine-type", MODULE, "x86_64", "aarch64")
    assert report.platform_tag == "manylinux_2_5_x86_64"
    stray = poke(library("libx.so")[1], 18, "H", AARCH64)
    only(audit({MODULE: module(), "demo/libx.so": stray}), "machine-type", "demo/libx.so")


def test_firmware_is_data(audit):
    program = build("void _start(void) {}", "-static", "-nostdlib", shared=False)
    files = {
        "demo/boot.elf": poke(program, 18, "H", AARCH64),
        "demo/boot": poke(program, 18, "H", 83),
    }
    assert audit(files, tag="py3-none-any").findings == audit(files).findings == []


def test_gpu_images_and_objects_are_data(audit):
    cubin = poke(library("libx.so")[1], 18, "H", 190)
    assert (
        audit({"demo/k.cubin": cubin, "demo/a.o": build(INIT, "-c", shared=False)}).findings == []
    )


@pytest.mark.parametrize(
    ("suffix", "tag", "severity"),
    [
        ("cpython-311-x86_64-linux-gnu", "cp312-cp312", "error"),
        ("cpython-311-x86_64-linux-gnu", "cp311-abi3", "error"),
        ("cpython-311-x86_64-linux-gnu", "py3-none", "error"),
        ("cpython-311-x86_64-linux-gnu", "pp311-pypy311_pp73", "error"),
        ("cpython-313-x86_64-linux-gnu", "cp313-cp313t", "error"),
        ("cpython-311-aarch64-linux-gnu", "cp311-cp311", "error"),
        ("cpython-311-darwin", "cp311-cp311", "error"),
        ("abi3", "cp313-cp313t", "error"),
        ("abi3", "py3-none", "warning"),
        ("abi3", "cp310-abi3", None),
        ("abi3t-x86_64-linux-gnu", "cp315-abi3.abi3t", None),
        ("abi3-aarch64-linux-gnu", "cp315-abi3", "error"),
        ("abi3", "cp312-cp312", None),
        ("cpython-311-x86_64-linux-gnu", "cp311-none", None),
        ("cpython-37m-x86_64-linux-gnu", "cp37-cp37m", None),
        ("cpython-313t-x86_64-linux-gnu", "cp313-cp313t", None),
        ("pypy311-pp73-x86_64-linux-gnu", "pp311-pypy311_pp73", None),
    ],
)
def test_python_tag(audit, suffix, tag, severity):
    report = audit({f"demo/_core.{suffix}.so": module()}, tag=f"{tag}-manylinux_2_17_x86_64")
    expected = [("python-tag", severity)] if severity else []
    assert [(item.rule, item.severity) for item in report.findings] == expected


def test_external_library_and_its_exclusion(audit):
    data = module(USES_HELPER, libraries=(library("libfoo.so.1"),))
    report = audit(data)
    only(report, "external-library", MODULE, "libfoo.so.1", "--exclude")
    assert (report.needs_repair, report.platform_tag) == (True, "linux_x86_64")
    report = audit(data, exclude=("libfoo.so*",))
    assert (report.findings, report.needs_repair) == ([], False)
    assert report.platform_tag == "manylinux_2_5_x86_64"


def test_a_library_that_only_newer_tags_allow(audit):
    data = module(libraries=(library("libmvec.so.1"),))
    only(audit(data), "external-library", "libmvec.so.1")
    assert audit(data, tag="cp311-cp311-manylinux_2_28_x86_64").findings == []


@pytest.mark.parametrize("folder", ["demo.libs", "demo-1.0.data/platlib/demo.libs"])
def test_a_bundled_library_must_be_reachable(audit, folder):
    foo = library("libfoo.so.1")
    files = {f"{folder}/libfoo.so.1": foo[1]}
    assert audit({MODULE: module(USES_HELPER, LIBS, libraries=(foo,)), **files}).findings == []
    report = audit({MODULE: module(USES_HELPER, libraries=(foo,)), **files})
    only(report, "unreachable-library", MODULE, "libfoo.so.1", "$ORIGIN/../demo.libs")
    assert (report.needs_repair, report.platform_tag) == (False, "linux_x86_64")


def test_a_library_that_python_may_have_loaded_first_gets_a_warning(audit):
    foo = library("libfoo.so.1")
    files = {
        MODULE: module(USES_HELPER, libraries=(foo,)),
        "demo/lib/libfoo.so.1": foo[1],
        "demo/__init__.py": "import ctypes; ctypes.CDLL(__path__[0] + '/lib/libfoo.so.1')",
    }
    only(audit(files), "unreachable-library", "loaded first", severity="warning")


def test_an_rpath_is_inherited_and_a_runpath_is_not(audit):
    inner = library("libinner.so")
    outer = library("libouter.so", USES_HELPER, libraries=(inner,))
    files = {f"demo.libs/{name}": data for name, data in (inner, outer)}
    rpath = module("", LIBS, "-Wl,--disable-new-dtags", libraries=(outer,))
    assert audit({MODULE: rpath, **files}).findings == []
    runpath = module("", LIBS, "-Wl,--enable-new-dtags", libraries=(outer,))
    only(audit({MODULE: runpath, **files}), "unreachable-library", "libouter.so", "libinner.so")


def with_zlib():
    return module(libraries=(library("libz.so.1"),))


@pytest.mark.parametrize(
    ("rpath", "word", "severity"),
    [
        ("/tmp/build/lib", "/tmp/build/lib", "error"),
        ("$ORIGIN:lib", "working folder", "error"),
        ("$ORIGIN::$ORIGIN/a", "empty entry", "error"),
        ("/home/me/build/lib", "/home/me/build/lib", "warning"),
    ],
)
@pytest.mark.parametrize("kind", [(), ("--force-rpath",)])
def test_a_library_is_looked_for_outside_the_wheel(audit, rpath, word, severity, kind):
    data = patchelf(with_zlib(), *kind, "--set-rpath", rpath)
    only(audit(data), "absolute-rpath", word, "libz.so.1", severity=severity)


def test_an_rpath_that_nothing_uses(audit):
    assert audit(module("", "-Wl,-rpath,/tmp/build")).findings == []
    assert audit(patchelf(with_zlib(), "--set-rpath", "/opt/_internal/lib")).findings == []
    foo = library("libfoo.so.1")
    data = module("", LIBS, "-Wl,-rpath,/tmp/build", libraries=(foo,))
    assert audit({MODULE: data, "demo.libs/libfoo.so.1": foo[1]}).findings == []


def test_a_library_that_a_dependency_provides(audit):
    data, metadata = module(libraries=(library("libc10.so"),)), "Requires-Dist: torch\n"
    only(audit(data, metadata=metadata), "external-library", "libc10.so", severity="warning")
    only(audit(data, metadata="Requires-Dist: requests\n"), "external-library", "libc10.so")
    only(audit(data, metadata=metadata, plat="manylinux_2_17_x86_64"), "external-library")


def test_a_search_path_that_leads_to_a_dependency(audit):
    data = module("", "-Wl,-rpath,$ORIGIN/../big_math/lib", libraries=(library("libfoo.so.1"),))
    report = audit(data, metadata="Requires-Dist: big-math\n")
    only(report, "external-library", "libfoo.so.1", severity="warning")


def test_a_library_beside_a_module_counts_if_python_code_names_it(audit):
    solver = library("libsolver.so", libraries=(library("libfoo.so.1"),))
    files = {MODULE: module(), "demo/libsolver.so": solver[1]}
    only(audit(files), "external-library", "plug-in", severity="warning")
    files["demo/__init__.py"] = "import ctypes\nctypes.CDLL(f'{__path__[0]}/libsolver.so')"
    only(audit(files), "external-library", "demo/libsolver.so", "libfoo.so.1")


def test_a_broken_input_of_a_test_is_no_error(audit):
    report = audit({MODULE: module(), "demo/tests/libx.so": poke(library("libx.so")[1], 7, "B", 9)})
    only(report, "unloadable", severity="warning")


def abi3_module(function, *flags, **options):
    source = f"void {function}(void); void use(void) {{ {function}(); }}"
    return {"demo/_core.abi3.so": module(source, *flags, **options)}


def test_the_stable_abi(audit):
    old, new = (f"{python}-abi3-manylinux_2_17_x86_64" for python in ("cp39", "cp311"))
    only(audit(abi3_module("PyCode_NewEmpty"), tag=new), "abi3", "PyCode_NewEmpty", "0x030b0000")
    files = abi3_module("PyType_GetName")
    only(audit(files, tag=old), "abi3", "PyType_GetName (3.11)", "cp311-abi3")
    assert audit(files, tag=new).findings == []
    assert audit(files, tag=old, metadata="Requires-Python: >=3.11\n").findings == []
    assert audit(abi3_module("PyCode_NewEmpty")).findings == []


def test_a_bundled_library_is_held_to_the_stable_abi_and_may_define_such_names(audit):
    source = "void _PyObject_Dump(void); void PyOwn_Call(void) { _PyObject_Dump(); }"
    foo = library("libfoo.so", source)
    files = {**abi3_module("PyOwn_Call", LIBS, libraries=(foo,)), "demo.libs/libfoo.so": foo[1]}
    report = audit(files, tag="cp311-abi3-manylinux_2_17_x86_64")
    only(report, "abi3", "demo.libs/libfoo.so: It uses _PyObject_Dump, which")


SETS_FLUSH_TO_ZERO = "void set(void) { __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8000); }"
FLUSHING = {
    "crtfastmath": lambda: module("", "-l:crtfastmath.o"),
    "stripped": lambda: poke(module("", "-l:crtfastmath.o", "-s"), 40, "Q", 0),
    "as lld leaves it": lambda: without_entries(module("", "-l:crtfastmath.o")),
    "by hand": lambda: module(f"__attribute__((constructor)) {SETS_FLUSH_TO_ZERO}", "-O2"),
}


def without_entries(data):
    """Leave the table of constructors to the relocations."""
    (table,) = [s for s in read_elf(Source.of_bytes(data)).sections if s.name == ".init_array"]
    return poke(data, table.offset, f"{table.size}x")


def flushes_here(folder, data):
    """Ask the real processor, in a process of its own."""
    (folder / "tried.so").write_bytes(data)
    code = "import ctypes, sys; tiny = 3e-308; ctypes.CDLL('./tried.so'); sys.exit(not tiny / 4)"
    return subprocess.run([sys.executable, "-c", code], cwd=folder).returncode == 1


@pytest.mark.parametrize("kind", FLUSHING)
def test_flush_to_zero(audit, tmp_path, kind):
    assert flushes_here(tmp_path, FLUSHING[kind]())
    only(audit(FLUSHING[kind]()), "flush-to-zero", MODULE, "-Ofast")


def test_flush_to_zero_on_arm(audit):
    code = ",".join(map(str, FAST_MATH["arm64"]))
    source = f'__asm__(".text\\nf: .byte {code}\\n.section .init_array\\n.quad f\\n.text");'
    data = poke(library("libx.so", source, "-Wl,-z,max-page-size=65536")[1], 18, "H", AARCH64)
    only(audit({"demo/libx.so": data}, tag="py3-none-manylinux_2_17_aarch64"), "flush-to-zero")


def test_a_function_or_a_program_may_set_flush_to_zero(audit, tmp_path):
    data = module(SETS_FLUSH_TO_ZERO, "-O2")
    assert not flushes_here(tmp_path, data)
    assert audit(data).findings == []
    files = {"demo/tool": build("int main() {}", "-Ofast", shared=False)}
    assert native_findings(tmp_path, files, TAG, programs=files) == []


def test_libpython(audit):
    report = audit(module(libraries=(library("libpython3.11.so.1.0"),)))
    only(report, "libpython", MODULE, "libpython3.11.so.1.0")


def test_executable_stack(audit):
    only(audit(module("", "-Wl,-z,execstack")), "executable-stack", MODULE, "noexecstack")
    (header,) = program_headers(module(), PT_GNU_STACK)
    only(audit(poke(module(), header, "I", 0)), "executable-stack", "no GNU_STACK")


@pytest.mark.parametrize("name", ["libcuda-1a2b3c4d.so.550.54", "libnvidia-ml.so.1"])
def test_a_grafted_driver(audit, name):
    only(audit({f"demo.libs/{name}": library(name)[1]}), "cuda-driver", name)


def test_the_cuda_runtime_is_not_the_driver(audit):
    assert audit({"demo/libcudart.so.12": library("libcudart.so.12")[1]}).findings == []


def last_load(data):
    return program_headers(data, PT_LOAD)[-1]


def misaligned(data):
    (offset,) = struct.unpack_from("<Q", data, last_load(data) + 8)
    return poke(data, last_load(data) + 8, "Q", offset - 8)


REFUSED_BY_GLIBC = {
    "not aligned": lambda: misaligned(module()),
    "OS ABI is 9": lambda: poke(module(), 7, "B", 9),
    "ABI version is 7": lambda: poke(module(), 8, "B", 7),
    "ELF version": lambda: poke(module(), 20, "I", 2),
    "padding": lambda: poke(module(), 12, "B", 1),
    "DF_1_NOOPEN": lambda: module("", "-Wl,-z,nodlopen"),
    "is a program": lambda: module("int main() {}", "-pie", "-rdynamic", shared=False),
    "ET_EXEC": lambda: module("int main() {}", "-no-pie", "-rdynamic", shared=False),
    "no dynamic segment": lambda: poke(module(), program_headers(module(), PT_DYNAMIC)[0], "I", 0),
    "no shared library": lambda: build(INIT, "-c", shared=False),
    "no ELF file": lambda: b"../libreal.so",
}


@pytest.mark.parametrize("word", REFUSED_BY_GLIBC)
def test_what_the_loader_refuses(audit, tmp_path, word):
    data = REFUSED_BY_GLIBC[word]()
    assert not loads_here(tmp_path, data)
    (item,) = [item for item in audit(data).findings if item.rule == "unloadable"]
    assert (item.severity, item.path) == ("error", MODULE)
    assert word in item.message


def test_the_loader_takes_the_module_that_the_others_are_made_from(tmp_path):
    assert loads_here(tmp_path, module())


def test_a_plain_so_file_that_is_no_library_may_be_data(audit):
    only(audit({"demo/_core.so": "text"}), "unloadable", "no ELF file", severity="warning")


def test_overlapping_segments(audit):
    first = program_headers(module(), PT_LOAD)[0]
    only(audit(poke(module(), first + 40, "Q", 0x1800)), "unloadable", "overlap")


def test_a_version_need_with_no_needed_entry(audit, tmp_path):
    (script := tmp_path / "v.map").write_text("V1 { helper; };")
    foo = library("libfoo.so", "int helper(void) { return 1; }", f"-Wl,--version-script={script}")
    data = patchelf(module(USES_HELPER, libraries=(foo,)), "--remove-needed", "libfoo.so")
    only(audit(data), "unloadable", "V1 of libfoo.so")


def test_a_version_that_the_bundled_library_lacks(audit, tmp_path):
    def foo(version):
        (script := tmp_path / version).write_text(f"{version} {{ helper; }};")
        source = "int helper(void) { return 1; }"
        return library("libfoo.so", source, f"-Wl,--version-script={script}")

    data = module(USES_HELPER, LIBS, libraries=(foo("V2"),))
    assert audit({MODULE: data, "demo.libs/libfoo.so": foo("V2")[1]}).findings == []
    only(audit({MODULE: data, "demo.libs/libfoo.so": foo("V1")[1]}), "undefined-symbol", "V2")


def test_a_program_with_the_build_machines_loader(tmp_path):
    program = build(
        "int main() {}", "-pie", "-Wl,-I/nix/store/x/ld-linux-x86-64.so.2", shared=False
    )
    (item,) = native_findings(tmp_path, {"demo/tool": program}, TAG, programs=["demo/tool"])
    assert (item.rule, item.severity) == ("unloadable", "error")
    assert "/nix/store/x" in item.message


def test_packed_relocations_that_glibc_is_not_told_of(audit):
    data = module("static int a; int *p[] = {&a, &a, &a};", "-Wl,-z,pack-relative-relocs")
    data = data.replace(b"GLIBC_ABI_DT_RELR", b"GLIBC_2.2.5\0\0\0\0\0\0")
    only(audit(data), "unloadable", "DT_RELR")


def test_large_static_tls(audit):
    data = module("__thread char a[9000]; char *f(void) { return a; }", "-ftls-model=initial-exec")
    only(audit(data), "unloadable", "9000 bytes", severity="warning")


def test_text_relocations(audit):
    data = module('int a; __asm__(".text\\n.quad a");', "-Wl,-z,notext")
    only(audit(data), "unloadable", "text relocations", severity="warning")


def test_small_pages_on_arm(audit):
    files = {"demo/libx.so": poke(library("libx.so")[1], 18, "H", AARCH64)}
    report = audit(files, tag="py3-none-manylinux_2_17_aarch64")
    only(report, "unloadable", "64 KiB", severity="warning")


def test_a_renamed_module(audit):
    report = audit({MODULE.replace("_core", "_other"): module()})
    only(report, "module-init", "PyInit__other", "It exports PyInit__core")


def test_a_hidden_init_function(audit):
    source = "int Py_IsInitialized(); int f(void) { return Py_IsInitialized(); }"
    only(audit(module(source, "-fvisibility=hidden")), "module-init", "PyInit__core")


@pytest.mark.parametrize(
    ("path", "function"),
    [("demo/__init__.abi3.so", "PyInit_demo"), ("demo/bücher.abi3.so", "PyInitU_bcher_kva")],
)
def test_unusual_init_functions(audit, path, function):
    assert audit({path: build(f"void {function}(void) {{}}")}).findings == []


def test_a_ctypes_library_may_be_named_like_a_module(audit):
    files = {MODULE: library("x")[1], "demo/__init__.py": "ctypes.CDLL(path)"}
    assert audit(files).findings == []


def test_an_undefined_symbol(audit, tmp_path):
    data = module(USES_HELPER)
    assert not loads_here(tmp_path, data)
    only(audit(data, metadata="Requires-Dist: numpy\n"), "undefined-symbol", MODULE, "helper")
    report = audit(data, metadata="Requires-Dist: other\n")
    only(report, "undefined-symbol", "RTLD_GLOBAL", severity="warning")


def test_an_undefined_symbol_of_a_bundled_library(audit):
    foo = library("libfoo.so", USES_HELPER)
    files = {"demo.libs/libfoo.so": foo[1]}
    report = audit({MODULE: module("", LIBS, libraries=(foo,)), **files})
    only(report, "undefined-symbol", "demo.libs/libfoo.so", "helper")
    provider = module("int helper(void) { return 1; }", LIBS, libraries=(foo,))
    assert audit({MODULE: provider, **files}).findings == []


def test_symbols_that_python_brings_are_not_undefined(audit):
    source = """double cos(double); int pthread_create(), PyErr_Clear();
        __attribute__((weak)) int optional();
        int f(void) { return cos(1) + pthread_create() + PyErr_Clear() + optional(); }"""
    assert audit(module(source)).findings == []


def test_debug_sections(audit):
    assert audit(module("", "-g")).findings == []
    data = module('__asm__(".section .debug_info\\n.zero 2 << 20\\n.text");')
    only(audit(data), "debug-sections", MODULE, "2.0 MiB", severity="warning")


def test_an_exported_cxx_runtime(audit):
    source = f'extern "C" {INIT} void f() {{ throw 1; }}'
    flags = ("-s", "-static-libstdc++", "-static-libgcc")
    report = audit(build(source, *flags, language="c++"))
    only(report, "cxx-runtime-exports", "__cxa_throw", severity="warning")
    assert audit(build(source, *flags, "-Wl,--exclude-libs,ALL", language="c++")).findings == []


def test_a_library_that_is_needed_but_excluded_may_define_anything(audit):
    data = module("int other(); int f(void) { return other(); }", libraries=(library("libx.so"),))
    assert audit(data, exclude=("libx.so",)).findings == []


def test_a_waived_error_stays_in_sight(audit):
    report = audit(
        module("", "-g", "-Wl,-z,execstack"), waive=("executable-stack", "debug-sections")
    )
    only(report, "executable-stack", severity="warning")
    assert report.findings[0].waived
