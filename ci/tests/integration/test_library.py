"""`tfci libtensorflow` on a tiny C library, and each of its gates failing."""

import json
import tarfile

import pytest

from tfci.base.files import sha256_file
from tiny_library import FILES, SETTINGS

NAME = "libdemo-cpu-linux-x86_64.tar.gz"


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
