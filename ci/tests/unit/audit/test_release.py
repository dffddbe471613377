"""An sdist, a folder as one release, and the modules of a baseline."""

import contextlib
import gzip
import json
import re
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzing import EDITS, SEEDED, mutate
from support import REPO
from tfci.audit import AuditOptions, audit_folder, audit_release, audit_sdist, release_files
from tfci.audit.size import check_size
from tfci.base.errors import UsageError
from wheel_factory import make_sdist, make_wheel, run_tfci

from .findings import lines_of, only

PURE = "py3-none-any"
SHAPES = {"demo/shapes/__init__.py": "", "demo/shapes/round.py": ""}


def member(name, kind=tarfile.REGTYPE, linkname=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, linkname
    return info


def test_a_sound_release(tmp_path):
    metadata = "Requires-Dist: six\nRequires-Python: >=3.10\n"
    files = {"src/demo/tests/test_a.py": "", "tests/demo/__init__.py": "", "src/demo/_fast.pyx": ""}
    link = member("demo-1.0/src/README", tarfile.SYMTYPE, "../PKG-INFO")
    sdist = make_sdist(tmp_path, files, metadata=metadata, members=[link])
    make_wheel(tmp_path, {"demo/_version.py": ""}, tag=PURE, metadata=metadata)
    make_wheel(tmp_path, name="other", version="2.0", tag=PURE)
    (tmp_path / "libdemo-1.0.tar.gz").write_text("The archive of a C library is no sdist.")
    assert audit_sdist(sdist, AuditOptions()) == audit_folder(tmp_path) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"files": {"PKG-INFO": None}}, "error [metadata] PKG-INFO: The file is missing"),
        ({"files": {"pyproject.toml": None}}, "error [no-code]"),
        ({"files": {".env": "DB_PASSWORD=kq81mzp0w"}}, "error [secret] .env"),
        (
            {"files": {"PKG-INFO": "Metadata-Version: 2.4\nName: demo\nVersion: 2"}},
            "[name-version]",
        ),
        ({"metadata": "License-File: COPYING\n"}, "COPYING"),
        ({"metadata": "Author-email: nobody\n"}, "Author-email"),
        ({"name": "De.mo"}, "warning [upload] De.mo-1.0.tar.gz"),
        ({"members": [member("second/a")]}, "one top folder"),
        ({"members": [member("demo-1.0/a/../b")]}, "error [unsafe-path]"),
        ({"members": [member("demo-1.0/a", tarfile.SYMTYPE, "../../b")]}, "leads out"),
        ({"members": [member("demo-1.0/a", tarfile.FIFOTYPE)]}, "a pipe"),
    ],
)
def test_a_faulty_sdist(tmp_path, options, words):
    only(lines_of(audit_sdist(make_sdist(tmp_path, **options), AuditOptions())), words)


def test_a_cut_sdist_is_refused(tmp_path):
    sdist = make_sdist(tmp_path)
    whole = sdist.read_bytes()
    for size in (0, 10, len(whole) // 2, len(whole) - 4):
        sdist.write_bytes(whole[:size])
        with pytest.raises(UsageError, match="not a readable sdist"):
            audit_sdist(sdist, AuditOptions())


@settings(SEEDED, max_examples=60)
@given(edits=EDITS, inside=st.booleans())
def test_a_damaged_sdist_gives_findings_or_a_refusal(tmp_path, edits, inside):
    sdist = make_sdist(tmp_path, {"src/é.py": ""})
    packed = sdist.read_bytes()
    tar = gzip.decompress(packed)
    sdist.write_bytes(gzip.compress(mutate(tar[:6144], edits)) if inside else mutate(packed, edits))
    with contextlib.suppress(UsageError):
        findings = audit_sdist(sdist, AuditOptions()) + audit_release([sdist, sdist])
        assert not any("\x1b" in str(item) for item in findings)


def test_a_folder_has_one_version_and_a_list_of_files_need_not(tmp_path):
    files = [make_wheel(tmp_path, tag=PURE), make_sdist(tmp_path, version="0.9")]
    only(lines_of(audit_folder(tmp_path)), "error [release-version] demo-0.9.tar.gz", files[0].name)
    assert audit_release(files) == []


def test_the_sdist_binds_its_wheels_except_in_dynamic_fields(tmp_path):
    wheel = make_wheel(tmp_path, tag=PURE, metadata="Requires-Dist: six\n")
    make_sdist(tmp_path)
    only(lines_of(audit_folder(tmp_path)), f"error [release-metadata] {wheel.name}", "six")
    make_sdist(tmp_path, metadata="Dynamic: Requires-Dist\n")
    assert audit_folder(tmp_path) == []


def test_a_malformed_range_differs_from_a_sound_one(tmp_path):
    make_wheel(tmp_path, tag=PURE, metadata="Requires-Python: three\n")
    make_sdist(tmp_path, metadata="Requires-Python: >=3.10\n")
    only(lines_of(audit_folder(tmp_path)), "error [release-metadata]", "is three, but >=3.10")


def test_modules_against_the_sdist(tmp_path):
    make_wheel(tmp_path, tag=PURE)
    make_sdist(tmp_path, {f"src/{path}": "" for path in SHAPES})
    only(lines_of(audit_folder(tmp_path)), "[release-modules]", "lacks demo.shapes, which")
    make_wheel(tmp_path, SHAPES, tag=PURE)
    make_sdist(tmp_path)
    only(lines_of(audit_folder(tmp_path)), "[release-modules]", "has demo.shapes, which")
    make_sdist(tmp_path, {"copied/shapes/__init__.py": "", "copied/shapes/round.py": ""})
    assert audit_folder(tmp_path) == []


def test_modules_across_wheels(tmp_path):
    whole = make_wheel(tmp_path, {**SHAPES, "demo/_win32.py": ""}, tag="cp311-cp311-win_amd64")
    same_system = make_wheel(tmp_path, tag="cp312-cp312-win_amd64")
    only(
        lines_of(audit_release([whole, same_system])), f"error [release-modules] {same_system.name}"
    )
    only(
        lines_of(audit_release([whole, make_wheel(tmp_path)])),
        "warning",
        "lacks demo.shapes, which",
    )
    compiled = make_wheel(tmp_path, {"demo/_fast.abi3.so": "", "demo/libgraft.so": ""})
    assert audit_release([compiled, make_wheel(tmp_path, tag=PURE)]) == []
    only(lines_of(audit_release([compiled, same_system])), "warning", "lacks demo._fast, which")


def test_a_vanished_module(tmp_path):
    gone = {"demo/_private.py": "", "demo/tests/a.py": "", "demo/moved.py": ""}
    baseline = make_wheel(tmp_path, SHAPES | gone, version="0.9", tag=PURE)
    wheel = make_wheel(tmp_path, {"demo/moved/__init__.py": ""}, tag=PURE)
    lines = lines_of(check_size(wheel, limit=None, baseline=baseline))
    only(lines, "warning [vanished-module]", "module demo.shapes and")


def test_a_folder_with_nothing_to_audit(tmp_path):
    with pytest.raises(UsageError, match="no wheel and no sdist"):
        release_files([tmp_path])


def test_each_rule_of_the_page_has_its_example():
    for section in (REPO / "docs" / "audit-contents.md").read_text().split("\n### `")[1:]:
        assert re.search(rf"^(error|warning) \[{section.partition('`')[0]}\] ", section, re.M)


def test_the_command_takes_a_folder(tmp_path):
    make_wheel(tmp_path, tag=PURE)
    make_sdist(tmp_path, version="0.9")
    done = run_tfci("audit", "--json", ".", cwd=tmp_path)
    (wheel,), (sdist,) = (json.loads(done.stdout)[kind] for kind in ("wheels", "sdists"))
    assert (done.returncode, wheel["findings"]) == (1, [])
    assert [item["rule"] for item in sdist["findings"]] == ["release-version"]
    assert run_tfci("audit", ".", "--waive", "release-version", cwd=tmp_path).returncode == 0
