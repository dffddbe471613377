"""The reader of GPU code. Only the slow test needs NVIDIA's tools, and none needs a GPU."""

import re
import struct
import subprocess

import pytest

from harness import locked_prefix
from tfci.audit import AuditOptions, audit_wheel
from tfci.platforms.capabilities import architectures
from wheel_factory import MODULE, make_wheel, module

PTX, SASS = 1, 2


def container(*entries):
    body = b"".join(
        struct.pack("<HHIQ12xI8xQ16x8x", kind, 0x101, 64, 8, capability, flags)
        for kind, capability, flags in entries
    )
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def audit(folder, fatbin, capabilities=""):
    array = f"const unsigned char fat[] = {{{', '.join(map(str, fatbin))}}};"
    data = module(f'__attribute__((section(".nv_fatbin"))) {array}')
    return audit_wheel(
        make_wheel(folder, {MODULE: data}),
        AuditOptions(cuda_architectures=architectures(capabilities)),
    )


def test_architectures_and_the_generations_that_they_cover(tmp_path):
    fatbin = container((SASS, 80, 0), (SASS, 61, 0)) + bytes(8) + container((PTX, 90, 0))
    report = audit(tmp_path, fatbin)
    (code,) = report.cuda
    assert (code.path, code.sass, code.ptx) == (MODULE, ("sm_61", "sm_80"), ("compute_90",))
    assert code.native == ("Pascal 6.1", "Ampere", "Ada")
    assert code.compiled_at_load == ("Hopper", "Blackwell")
    assert report.findings == []


def test_code_for_one_chip_or_family_covers_no_more(tmp_path):
    report = audit(tmp_path, container((SASS, 100, 1 << 21), (PTX, 90, 1 << 20)))
    (code,) = report.cuda
    assert (code.sass, code.native) == (("sm_100f",), ("Blackwell 10.0/10.3",))
    assert (code.ptx, code.compiled_at_load) == (("compute_90a",), ("Hopper",))
    (item,) = report.findings
    assert (item.rule, item.severity) == ("cuda-coverage", "warning")
    assert "no portable PTX" in item.message


def test_an_unknown_format_is_not_taken_for_no_code(tmp_path):
    (item,) = audit(tmp_path, b"something else entirely").findings
    assert (item.rule, item.severity) == ("cuda-coverage", "warning")
    assert "cannot be read" in item.message


@pytest.mark.parametrize(
    ("capabilities", "fault"),
    [
        ("compute_90, sm_80", ""),
        ("sm_75,sm_80,compute_90", "Its GPU code lacks sm_75."),
        ("sm_80,sm_90", "Its GPU code also has compute_90."),
        ("compute_80", "Its GPU code lacks compute_80, and also has compute_90, sm_90."),
    ],
)
def test_the_architectures_must_be_those_asked_for(tmp_path, capabilities, fault):
    fatbin = container((SASS, 80, 0), (SASS, 90, 0), (PTX, 90, 0))
    found = [
        (f.rule, f.severity, f.message) for f in audit(tmp_path, fatbin, capabilities).findings
    ]
    assert found == ([("cuda-architectures", "error", fault)] if fault else [])


@pytest.mark.parametrize(("fatbin", "fault"), [(bytes(32), "no GPU code"), (b"x" * 32, "be read")])
def test_code_that_is_missing_or_unreadable_meets_no_demand(tmp_path, fatbin, fault):
    (error,) = (f for f in audit(tmp_path, fatbin, "sm_80").findings if f.severity == "error")
    assert fault in error.message


@pytest.mark.slow
@pytest.mark.parametrize("compression", ["-compress=false", "-compress-all"])
def test_the_reader_agrees_with_cuobjdump(tmp_path, compression):
    nvcc = [
        locked_prefix("cuda") / "bin" / "nvcc",
        "-ccbin",
        *locked_prefix("cc").glob("bin/*-g++"),
    ]
    cuobjdump = locked_prefix("cuobjdump") / "bin" / "cuobjdump"
    for name in "ab":
        (tmp_path / f"{name}.cu").write_text(f"__global__ void {name}(float *x) {{ *x = 1; }}")
    targets = ["80,code=sm_80", "90a,code=sm_90a", "86,code=[sm_86,compute_86]"]
    subprocess.run(
        [*nvcc, "-shared", "-Xcompiler=-fPIC", "--cudart=none", f"-Xfatbin={compression}"]
        + [f"-gencode=arch=compute_{target}" for target in targets]
        + ["a.cu", "b.cu", "-o", "libk.so"],
        cwd=tmp_path,
        check=True,
    )
    listed = subprocess.check_output([cuobjdump, "-lelf", "-lptx", tmp_path / "libk.so"], text=True)
    wheel = make_wheel(tmp_path, {"demo/libk.so": (tmp_path / "libk.so").read_bytes()})
    (code,) = audit_wheel(wheel, AuditOptions()).cuda
    assert list(code.sass) == sorted(set(re.findall(r"(sm_\w+)\.cubin", listed)))
    assert list(code.ptx) == sorted({f"compute_{n}" for n in re.findall(r"sm_(\w+)\.ptx", listed)})
    assert (len(code.sass), len(code.ptx)) == (3, 1)
