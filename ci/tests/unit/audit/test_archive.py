"""The rules about paths, RECORD and metadata, which apply to a wheel of any platform."""

import stat
import zipfile

import pytest

from tfci.audit import AuditOptions, audit_release, audit_wheel
from wheel_factory import make_wheel, record_hash

INFO = "demo-1.0.dist-info"
HEAD = "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\n"


@pytest.fixture
def found(tmp_path):
    def run(files=None, *, tag="py3-none-any", **options):
        report = audit_wheel(make_wheel(tmp_path, files, tag=tag, **options), AuditOptions())
        assert all(item.fix for item in report.findings)
        return [f"{item.severity} {item}" for item in report.findings]

    return run


def only(lines, *words):
    assert len(lines) == 1, lines
    for word in words:
        assert word in lines[0]


def changing(path, change):
    return lambda pairs: [(name, change(data) if name == path else data) for name, data in pairs]


def in_record(old, new):
    return changing(f"{INFO}/RECORD", lambda data: data.replace(old.encode(), new.encode()))


@pytest.mark.parametrize("algorithm", ["sha256", "sha512"])
def test_a_sound_wheel(found, algorithm):
    files = {"demo/a, b ü.txt": "x", "demo-1.0.data/data/share/a": "x"}
    assert found(files, algorithm=algorithm, edit=lambda pairs: [("demo/", b""), *pairs]) == []


def test_the_name_of_a_hash_may_have_capitals(found):
    assert found(edit=in_record("sha256=", "SHA256=")) == []


def test_a_bom_and_crlf_change_nothing(found):
    def as_saved(text):
        return b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")

    files = {
        f"{INFO}/METADATA": as_saved(HEAD.encode()),
        f"{INFO}/WHEEL": as_saved(b"Wheel-Version: 1.0\nTag: py3-none-any\n"),
    }
    assert found(files, edit=changing(f"{INFO}/RECORD", as_saved)) == []


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (changing("demo/a", lambda _: b"y"), ["demo/a", record_hash(b"x"), record_hash(b"y")]),
        (in_record(record_hash(b"x"), ""), ["demo/a", "no hash"]),
        (in_record(record_hash(b"x"), record_hash(b"x", "md5")), ["demo/a", "md5"]),
        (in_record(",1\n", ",2\n"), ["demo/a", "RECORD has 2"]),
        (in_record(",1\n", "\n"), ["RECORD", "2 fields"]),
        (lambda pairs: [*pairs, ("demo/b", b"")], ["demo/b", "does not list"]),
        (lambda pairs: [p for p in pairs if p[0] != "demo/a"], ["demo/a", "lacks it"]),
        (lambda pairs: pairs[:-1], ["no RECORD"]),
        (changing(f"{INFO}/RECORD", lambda _: b"\xff"), ["UTF-8"]),
    ],
)
def test_record(found, edit, words):
    only(found({"demo/a": "x"}, edit=edit), "error [record]", *words)


@pytest.mark.parametrize(
    "path", ["../x", "demo/../../x", "/etc/x", "C:/x", "demo\\x", "demo-1.0.data/other/x", "a\x1b"]
)
def test_unsafe_path(found, path):
    only(found({path: ""}), "error [unsafe-path]")


def test_a_symbolic_link(found):
    link = zipfile.ZipInfo("demo/link")
    link.external_attr = stat.S_IFLNK << 16
    lines = found(
        {"demo/link": "target"},
        edit=lambda pairs: [(link if name == "demo/link" else name, data) for name, data in pairs],
    )
    only(lines, "error [unsafe-path] demo/link", "symbolic link")


def test_duplicate_paths(found):
    only(found(edit=lambda pairs: [pairs[0], *pairs]), "error [duplicate-path]", "twice")
    for alias in ("demo/./__init__.py", "demo-1.0.data/purelib/demo/__init__.py"):
        only(found({alias: ""}), "error [duplicate-path]", "same path as demo/__init__.py")
    only(
        found({"demo/a": "", "demo/a.b": "", "demo/a/b/c": ""}),
        "error [duplicate-path] demo/a:",
        "a folder",
    )
    only(found({"demo/a": "", "demo/A": ""}), "warning [duplicate-path]", "only in case")


def test_duplicate_files(found):
    lines = found({"demo/a": "x" * 5000, "demo/b": "x" * 5000, "demo/c": "", "demo/d": ""})
    only(lines, "warning [duplicate-file] demo/a", "demo/b", "4.9 KiB")


def test_name_and_version(found):
    for old, new in (("demo", "other"), ("1.0", "2.0")):
        lines = found({f"{INFO}/METADATA": HEAD.replace(old, new)})
        only(lines, "error [name-version]", repr(old), repr(new))
    assert found({f"{INFO}/METADATA": HEAD.replace("demo", "Demo").replace("1.0", "1.0.0")}) == []


def test_a_renamed_file(tmp_path):
    wheel = make_wheel(tmp_path, tag="py3-none-any").rename(tmp_path / "demo-1.1-py3-none-any.whl")
    findings = audit_wheel(wheel, AuditOptions()).findings
    assert [(item.rule, item.path) for item in findings] == [
        ("name-version", INFO),
        ("name-version", f"{INFO}/METADATA"),
    ]


@pytest.mark.parametrize(
    ("metadata", "word"),
    [
        ("Requires-Dist: numpy >>= 1\n", "numpy >>= 1"),
        ("Requires-Python: three\n", "three"),
        ("Requires-Dist: other @ https://example.invalid/o.zip\n", "other from a URL"),
        ("Classifier: Programming Language :: Pithon\n", "mean Programming Language :: Python?"),
        ("Classifier: Private :: Do Not Upload\n", "Private"),
        ("Color: red\n", "'color'"),
        (f"Summary: {'x' * 513}\n", "513"),
        (f"Project-URL: {'x' * 33}, https://example.invalid\n", "32 characters"),
        ("License: MIT\nLicense-Expression: MIT\n", "both"),
        ("License-File: COPYING\n", "COPYING"),
        ("Description-Content-Type: text/html\n", "text/html"),
        ("\nSee `this link <x\n", "reStructuredText"),
    ],
)
def test_metadata_that_an_index_refuses(found, metadata, word):
    only(found(metadata=metadata), f"error [metadata] {INFO}/METADATA", word)


@pytest.mark.parametrize(
    "text",
    [
        HEAD.replace("2.4", "2.1") + "License-File: LICENSE\n",
        HEAD + "Description-Content-Type: text/markdown\n\nSee `this link <x\n",
        HEAD + "\nTitle\n=====\n\nSome *text*.\n",
    ],
)
def test_metadata_that_an_index_takes(found, text):
    assert found({f"{INFO}/METADATA": text}) == []


def test_a_description_cannot_include_this_machines_files(found, tmp_path):
    (secret := tmp_path / "secret").write_text("`hunter2")
    lines = found(metadata=f"\n.. include:: {secret}\n")
    only(lines, "disabled")
    assert "hunter2" not in lines[0]


def test_the_dist_info_folder(found):
    only(found({f"{INFO}/METADATA": None}), "error [metadata]", "missing")
    only(found({"zlib-1.dist-info/METADATA": ""}), "error [metadata]", "several")
    only(found({f"{INFO}/WHEEL": "Wheel-Version: 2.0\nTag: py3-none-any\n"}), "error", "'2.0'")
    only(found({f"{INFO}/WHEEL": "Wheel-Version: 1.0\nTag: py2-none-any\n"}), "warning", "py2")


def test_what_only_pypi_refuses_is_a_warning(found):
    only(found(version="1.0+cpu"), "warning [metadata]", "+cpu")
    only(found(tag="py3-none-linux_x86_64"), "warning [metadata]", "linux_x86_64")


def test_wheels_of_one_release_must_agree(tmp_path):
    def wheel(python, metadata, version="1.0"):
        return make_wheel(tmp_path, tag=f"{python}-none-any", metadata=metadata, version=version)

    first = wheel(
        "py310", "Requires-Dist: A_b>=1,<2\nRequires-Dist: c\nRequires-Python: >=3.10,<4\n"
    )
    same = wheel(
        "py311", "Requires-Dist: c\nRequires-Dist: a-b <2,>=1\nRequires-Python: <4,>=3.10\n"
    )
    assert audit_release([first, same, wheel("py312", "", version="2.0")]) == []
    other = wheel("py313", "Requires-Dist: a-b>=1,<2\nRequires-Python: >=3.13\n")
    dist, python = audit_release([first, same, other])
    assert (dist.rule, dist.path, dist.severity) == ("release-metadata", other.name, "error")
    assert f"only {first.name} has c" in dist.message
    assert "Requires-Python is >=3.13" in python.message
