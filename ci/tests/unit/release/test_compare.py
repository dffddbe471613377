import sys
import zipfile
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import given, settings
from hypothesis import strategies as st

from tfci.base.errors import UsageError
from tfci.release.compare import differences

FILES = {"p/a.py": b"one\nbuilt = 1\n", "p/b.bin": b"\0" * 9, "p-1.dist-info/RECORD": b"hashes"}


def pack(path, files=FILES, *, year=2020, mode=0o644, level=6, extra=b""):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0))
            info.external_attr, info.extra = mode << 16, extra
            archive.writestr(info, data, zipfile.ZIP_DEFLATED, level)
    return path


def test_the_same_bytes_have_no_difference(tmp_path):
    assert differences(pack(tmp_path / "a.whl"), pack(tmp_path / "b.whl")) == []


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"files": FILES | {"p/c.pyc": b""}}, "Only the second build has p/c.pyc."),
        ({"files": dict(reversed(FILES.items()))}, "order of members differs: p/a.py against"),
        ({"year": 2021}, "timestamp differs: 2020-01-01 00:00:00 against 2021-01-01 00:00:00."),
        ({"mode": 0o664}, "p/a.py: The mode differs: 644 against 664. So does that of 2 more."),
        ({"extra": b"ux\0\0"}, "extra field differs"),
        ({"level": 0}, "a.whl: Contents differ from byte"),
        (
            {"files": FILES | {"p/a.py": b"one\nbuilt = 2\n", "p-1.dist-info/RECORD": b"other"}},
            "p/a.py: Line 2 differs: 'built = 1' against 'built = 2'.",
        ),
        ({"files": FILES | {"p/b.bin": b"\0" * 10}}, "p/b.bin: Contents differ from byte 9 on."),
        ({"files": FILES | {"p-1.dist-info/RECORD": b"other"}}, "RECORD: Line 1 differs"),
    ],
)
def test_each_kind_of_difference_is_named_once(tmp_path, change, expected):
    (finding,) = differences(pack(tmp_path / "a.whl"), pack(tmp_path / "b.whl", **change))
    assert expected in str(finding)
    assert finding.severity == "error"
    assert finding.fix


@pytest.mark.skipif(sys.platform != "linux", reason="needs an ELF file")
def test_a_path_in_a_library_is_named_with_its_section(tmp_path):
    with Path("/bin/sh").open("rb") as stream:
        offset = ELFFile(stream).get_section_by_name(".rodata")["sh_offset"]
    wheels = []
    for user in ("ann", "bob"):
        data, text = bytearray(Path("/bin/sh").read_bytes()), f"\0/home/{user}/core.cc\0".encode()
        data[offset : offset + len(text)] = text
        wheels.append(pack(tmp_path / f"{user}.whl", {"p/core.so": bytes(data)}, level=1))
    assert [str(finding) for finding in differences(*wheels)] == [
        "[reproducible] p/core.so: ELF sections differ: .rodata. Strings only in the first: "
        "'/home/ann/core.cc'. Strings only in the second: '/home/bob/core.cc'."
    ]


contents = st.dictionaries(
    st.sampled_from("abc"),
    st.tuples(st.sampled_from([b"", b"\x7fELF\2\1\1"]), st.binary(max_size=90)).map(b"".join),
)


@settings(derandomize=True, deadline=None)
@given(contents, contents)
def test_there_is_a_finding_exactly_when_the_bytes_differ(tmp_path_factory, one, other):
    folder = tmp_path_factory.getbasetemp()
    a, b = pack(folder / "a.whl", one), pack(folder / "b.whl", other)
    assert bool(differences(a, b)) == (a.read_bytes() != b.read_bytes())


def test_files_that_are_not_wheels(tmp_path):
    (tmp_path / "b.whl").write_bytes(pack(tmp_path / "a.whl").read_bytes()[:40])
    assert "from byte 40 on" in differences(tmp_path / "a.whl", tmp_path / "b.whl")[0].message
    with pytest.raises(UsageError, match="Cannot compare"):
        differences(tmp_path / "a.whl", tmp_path / "missing.whl")
