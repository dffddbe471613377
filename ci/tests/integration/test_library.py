"""`tfci libtensorflow` on a tiny C library, and each of its gates failing."""

import io
import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfci.base.files import sha256_file
from tfci.base.licenses import is_license
from tfci.pipelines.library import contents

SETTINGS = {"TFCI_LIB_TARGET": "//demo:archive", "TFCI_LIB_TEST_PROGRAM": "demo/check.c"}
NAME = "libdemo-cpu-linux-x86_64.tar.gz"
FILES = {
    "BUILD": """
load("@tfci//:defs.bzl", "archive", "project_version")
cc_binary(
    name = "libdemo.so.1",
    srcs = ["demo.cc", "demo.h"],
    linkopts = ["-Wl,-soname,libdemo.so.1", "-Wl,--version-script,$(location demo.lds)"],
    linkshared = True,
    deps = ["demo.lds"],
)
project_version(name = "pc", out = "demo.pc", pyproject = "pyproject.toml", template = "demo.pc.in")
archive(
    name = "archive",
    out = "libdemo.tar.gz",
    files = {
        "demo.h": "include/demo/",
        ":libdemo.so.1": "lib/",
        ":pc": "lib/pkgconfig/",
        "LICENSE": "LICENSE",
    },
    symlinks = {"lib/libdemo.so": "libdemo.so.1"},
)
""",
    "LICENSE": "Use it freely.\n",
    "pyproject.toml": '[project]\nname = "demo"\nversion = "1.2"\n',
    "demo.h": "int demo_add(int a, int b);\n",
    "demo.cc": """
int other_count = 1;
int other_sum(int a, int b) { return a + b; }
extern "C" int demo_add(int a, int b) { return other_sum(a, b); }
""",
    "demo.lds": "VERS_1 { global: demo_*; local: *; };\n",
    "demo.pc.in": """prefix=/usr/local
Name: demo
Description: Adds.
Version: {version}
Cflags: -I${prefix}/include
Libs: -L${prefix}/lib -ldemo
""",
    "check.c": "#include <demo/demo.h>\nint main(void) { return demo_add(2, 3) != 5; }\n",
}


@pytest.fixture
def demo(tiny):
    for name, text in FILES.items():
        tiny.write(f"demo/{name}", text)
    yield tiny
    for path in tiny.output.glob(f"{NAME}*"):
        path.unlink()


def edit(project, name, old, new):
    assert old in FILES[name]
    project.write(f"demo/{name}", FILES[name].replace(old, new))


def receipt(project):
    return json.loads((project.output / f"{NAME}.receipt.json").read_text())


@pytest.mark.bazel
def test_the_archive_goes_out_with_a_receipt_and_a_failure_takes_it_away(demo):
    result = demo.tfci("libtensorflow", TFCI_VERSION_SUFFIX="rc1", **SETTINGS).expect(0)
    assert result.step("exports")["note"] == "1 function"
    assert receipt(demo)["version"] == "1.2rc1"
    assert receipt(demo)["gates"] == dict.fromkeys(
        ["contents", "exports", "pkg-config", "program"], "passed"
    )
    digest = sha256_file(demo.output / NAME)
    assert f"{digest}  {NAME}" in (demo.output / "SHA256SUMS").read_text()
    with tarfile.open(demo.output / NAME) as archive:
        assert archive.getmember("lib/libdemo.so").linkname == "libdemo.so.1"

    demo.write("demo/demo.cc", "not C++")
    result = demo.tfci("libtensorflow", **SETTINGS).expect(1, "failed to build")
    assert result.step("build")["failure"]["unbuilt"]
    assert not (demo.output / NAME).exists()
    assert sha256_file(demo.output / "previous" / NAME) == digest


@pytest.mark.bazel
@pytest.mark.parametrize(
    ("name", "old", "new", "step", "phrases"),
    [
        ("BUILD", '"demo.h": "include/demo/",', "", "contents", ["no C header"]),
        ("BUILD", '"LICENSE": "LICENSE",', "", "contents", ["no licence file"]),
        ("BUILD", '":pc": "lib/pkgconfig/",', "", "contents", ["no pkg-config file"]),
        ("BUILD", '"lib/libdemo.so":', '"lib/other":', "contents", ["needs libdemo.so beside"]),
        ("BUILD", "-soname,libdemo.so.1", "-soname,libdemo.so", "contents", ["has no version"]),
        ("demo.lds", "demo_*;", "demo_*; *other*;", "exports", ["_Z9other_sumii", "other_count"]),
        ("demo.lds", "global: demo_*;", "", "exports", ["exports no C function"]),
        ("demo.pc.in", "Description: Adds.", "", "pkg-config", ["cannot be used", "Description"]),
        ("demo.pc.in", "{version}", "latest", "pkg-config", ["PEP 440"]),
        ("demo.pc.in", "-L${prefix}", "-L/opt/demo", "pkg-config", ["-L/opt/demo/lib"]),
        ("demo.pc.in", " -ldemo", "", "program", ["undefined reference to `demo_add'"]),
        ("demo.cc", "a + b", "a - b", "program", ["demo/check.c fails against the archive"]),
        ("check.c", "demo_add(2, 3) != 5", "0", "program", ["calls no function of the library"]),
        ("check.c", "<demo/demo.h>", '"demo.h"', "program", ["demo.h: No such file"]),
    ],
)
def test_a_gate_fails(demo, name, old, new, step, phrases):
    edit(demo, name, old, new)
    result = demo.tfci("libtensorflow", **SETTINGS).expect(1, *phrases)
    assert [title for title, status in result.steps.items() if status == "failed"] == [step]
    assert not list(demo.output.glob("*.tar.gz"))


@pytest.mark.bazel
def test_without_a_program_that_gate_is_recorded_as_off(demo):
    demo.tfci("libtensorflow", TFCI_LIB_TARGET="//demo:archive").expect(0, "1 step off")
    assert receipt(demo)["gates"]["program"] == "off"


@pytest.mark.parametrize(
    ("variables", "phrase"),
    [
        ({}, "TFCI_LIB_TARGET is empty"),
        ({**SETTINGS}, "demo/check.c, which is not a file"),
        ({"TFCI_LIB_TARGET": "//:a", "TFCI_LIB_SUFFIX": "/../x"}, "part of a file name"),
        ({"TFCI_LIB_TARGET": "//:a", "TFCI_RELEASE_ENABLE": "1"}, "a release needs every gate"),
    ],
)
def test_bad_settings_are_refused_before_anything_runs(fresh, variables, phrase):
    fresh.tfci("libtensorflow", **variables).expect(2, phrase)
    assert not fresh.output.exists()


def test_a_version_must_carry_the_suffix_that_was_asked_for():
    assert not list(contents.check_version("a.pc", "1.0.dev20260131", ".dev20260131"))
    (finding,) = contents.check_version("a.pc", "1.0", "rc1")
    assert "lacks the suffix rc1" in finding.message


def make_tar(path, members):
    with tarfile.open(path, "w:gz") as archive:
        for name, kind, target in members:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, target
            entry.size = int(kind == tarfile.REGTYPE)
            archive.addfile(entry, io.BytesIO(b"x"))
    return path


PATHS = st.lists(st.sampled_from(["a", "b", "..", "."]), min_size=1, max_size=3).map("/".join)
KINDS = st.sampled_from([tarfile.REGTYPE, tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE])


@given(st.lists(st.tuples(PATHS, KINDS, PATHS), max_size=5))
def test_unpacking_writes_only_inside_its_folder(tmp_path_factory, members):
    top = tmp_path_factory.mktemp("tar")
    folder = top / "1" / "2" / "3" / "unpacked"
    findings = contents.unpack(make_tar(top / "a.tar.gz", members), folder)
    outside = {path for path in top.rglob("*") if not path.is_relative_to(folder)}
    assert outside == {top / "a.tar.gz", *folder.parents[:3]}
    assert findings or all(path.resolve().is_relative_to(folder) for path in folder.rglob("*"))


def test_a_damaged_or_huge_archive_is_a_finding(tmp_path, monkeypatch):
    whole = make_tar(tmp_path / "a.tar.gz", [(str(n), tarfile.REGTYPE, "") for n in range(300)])
    (tmp_path / "half.tar.gz").write_bytes(whole.read_bytes()[:400])
    assert (
        "cannot be unpacked" in contents.unpack(tmp_path / "half.tar.gz", tmp_path / "1")[0].message
    )
    monkeypatch.setattr(contents, "MAX_MEMBERS", 10)
    assert "past the limit" in contents.unpack(whole, tmp_path / "2")[0].message


def test_an_archive_needs_a_library(tmp_path):
    assert "library" in {finding.rule for finding in contents.check(contents.survey(tmp_path))}


def test_licence_files_are_told_by_their_paths():
    licences = ["LICENSE", "a/LICENCE.txt", "COPYING", "THIRD_PARTY_LICENSES", "licenses/gcc/X"]
    assert all(map(is_license, licences))
    assert not any(map(is_license, ["license.h", "include/notice/a.h", "README", "licensed"]))
