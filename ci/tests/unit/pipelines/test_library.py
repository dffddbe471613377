"""The settings of `tfci libtensorflow`, and how it reads an archive."""

import io
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfci.base.licenses import is_license
from tfci.pipelines.library import contents
from tiny_library import SETTINGS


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
