"""Published wheels for every system, pinned by hash: sound ones, and ones that hurt their users.

They are kept in the user's cache folder.
"""

import subprocess
import sys
import zipfile

import pefile
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from macholib.MachO import MachO
from macholib.SymbolTable import SymbolTable

from foreign_binaries import native_findings, only
from harness import CACHE
from support import REPO
from tfci.audit import AuditOptions, audit_wheel
from tfci.audit.binary import Source
from tfci.audit.macos.reader import read_mach_o
from tfci.audit.windows.reader import read_pe
from tfci.base.files import sha256_file
from tfci.base.findings import errors
from wheel_factory import poke

pytestmark = pytest.mark.slow


def pins(name):
    lines = (REPO / "ci" / "tests" / "pins" / f"{name}.sha256").read_text().splitlines()
    return {file: digest for digest, file in map(str.split, lines)}


SOUND, BROKEN = pins("sound"), pins("broken")
PINS = SOUND | BROKEN


def fetch(start, end=".whl"):
    (file,) = [name for name in PINS if name.startswith(start) and name.endswith(end)]
    path = CACHE.root / "wheels" / file
    if not path.exists():
        name, version, python, abis, platforms = path.stem.split("-")
        minor = max(int(python[3:]), 10) if python.startswith("cp") else 12
        options = [f"--python-version=3.{minor}", *(f"--abi={abi}" for abi in abis.split("."))]
        options += [f"--platform={platform}" for platform in platforms.split(".")]
        options += ["--only-binary=:all:", "--no-deps", "--dest", path.parent]
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "--quiet", *options, "-r", "/dev/stdin"],
            input=f"{name}=={version} --hash=sha256:{PINS[file]}",
            text=True,
            check=True,
        )
    assert sha256_file(path) == PINS[file]
    return path


def members(wheel, *endings):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(endings)}


@pytest.mark.parametrize("file", SOUND)
def test_a_sound_wheel_gets_no_error(file):
    assert errors(audit_wheel(fetch(file), AuditOptions()).findings) == []


@pytest.mark.parametrize(
    ("release", "rule", "words"),
    [
        ("gevent-21.12.0", "flush-to-zero", "gevent/_gevent_cgreenlet"),
        ("procmaps-0.5.0", "abi3", "PyUnicode_AsUTF8AndSize (3.10)"),
        ("ctranslate2-4.4.0", "executable-stack", "libctranslate2"),
        ("torch-2.4.0", "external-library", "libomp140.x86_64.dll"),
        ("lightgbm-4.7.0", "external-library", "@rpath/libomp.dylib"),
        ("opencv_python_headless-4.7.0.68", "platform-tag", "macOS 11.0"),
        ("psycopg2_binary-2.9.3", "platform-tag", "macOS 12.0"),
    ],
)
def test_a_published_fault_is_found(release, rule, words):
    found = errors(audit_wheel(fetch(release), AuditOptions()).findings)
    assert any(item.rule == rule and words in str(item) for item in found)


def test_the_release_that_dropped_fast_math_passes():
    findings = audit_wheel(fetch("gevent-22.10.2"), AuditOptions()).findings
    assert "flush-to-zero" not in {item.rule for item in findings}


@pytest.mark.parametrize("project", ["pillow", "pywin32", "psutil"])
def test_the_pe_reader_agrees_with_all_of_pefile(project):
    files = members(fetch(project, "win_amd64.whl"), ".pyd", ".dll", ".exe")
    assert files
    for name, data in files.items():
        ours, theirs = read_pe(name, Source.of_bytes(data)), pefile.PE(data=data, fast_load=True)
        theirs.parse_data_directories([0, 1])
        imports = getattr(theirs, "DIRECTORY_ENTRY_IMPORT", [])
        assert set(ours.library_names) == {entry.dll.decode().lower() for entry in imports}
        from_python = [e for e in imports if e.dll.decode().lower() == ours.python_dll]
        assert ours.python_imports == {i.name.decode() for e in from_python for i in e.imports}
        exports = getattr(getattr(theirs, "DIRECTORY_ENTRY_EXPORT", None), "symbols", [])
        names = sorted(symbol.name.decode() for symbol in exports if symbol.name)
        assert ours.init_functions == [text for text in names if text.startswith("PyInit")]


@pytest.mark.parametrize(("project", "end"), [("pillow", "arm64.whl"), ("pyzmq", "universal2.whl")])
def test_the_mach_o_reader_agrees_with_all_of_macholib(tmp_path, project, end):
    files = members(fetch(project, end), ".so", ".dylib")
    assert files
    for name, data in files.items():
        (tmp_path / "file").write_bytes(data)
        ours, theirs = read_mach_o(name, Source.of_bytes(data)), MachO(tmp_path / "file")
        for part, header in zip(ours.slices.values(), theirs.headers, strict=True):
            assert part.needed == [text for *_, text in header.walkRelocatables()]
            table = SymbolTable(theirs, header)
            for symbols, names in (
                (table.undefsyms, part.python_imports),
                (table.extdefsyms, part.python_exports),
            ):
                every = {text.decode()[1:] for _, text in symbols}
                assert names == {text for text in every if text.startswith(("Py", "_Py"))}


def test_an_edit_to_a_file_that_apple_s_tools_signed(tmp_path):
    files = members(fetch("aiohttp", "universal2.whl"), "mask.cpython-312-darwin.so")
    tag = "cp312-cp312-macosx_10_13_universal2"
    assert native_findings(tmp_path, files, tag) == []
    edited = {name: data.replace(b"libSystem.B", b"libSystem.C") for name, data in files.items()}
    only(native_findings(tmp_path, edited, tag), "code-signature", "offset 0x0 has changed")


@pytest.mark.parametrize(
    ("project", "tag", "ending"),
    [
        ("aiohttp", "cp312-cp312-macosx_10_13_universal2", "mask.cpython-312-darwin.so"),
        ("psutil", "cp37-abi3-win_amd64", ".pyd"),
    ],
)
def test_real_files_with_damaged_headers(tmp_path, project, tag, ending):
    ((name, data),) = members(fetch(project, f"{tag}.whl"), ending).items()
    header = max(0, data.find(b"\xcf\xfa\xed\xfe"))

    @settings(max_examples=300)
    @given(st.integers(0, 400), st.sampled_from([0, 1, 0x1000, 2**31 - 1, 2**32 - 1]))
    def damage(word, value):
        findings = native_findings(tmp_path, {name: poke(data, header + 4 * word, "I", value)}, tag)
        assert all(item.fix for item in findings)

    damage()
