"""Entry points, stray files, secrets, and what PyPI refuses."""

import base64
import hashlib
import io
import random
import zipfile

import pytest

from tfci.audit import AuditOptions, audit_description, audit_wheel
from wheel_factory import make_wheel

from .findings import INFO, INIT, found, lines_of, only

POINTS = f"{INFO}/entry_points.txt"
RANDOM = base64.b64encode(hashlib.sha512(b"made up").digest(), b"Kq").decode()
KEY = "-----BEGIN {0} KEY-----\n{1}\n-----END {0} KEY-----\n".format("PRIVATE", RANDOM[:64])


def script(target, name="go", group="console_scripts"):
    return {POINTS: f"[{group}]\n{name} = {target}\n"}


@pytest.mark.parametrize(
    ("code", "target"),
    [
        ("def main(): ...", "demo:main"),
        ("class App:\n    def run(): ...", "demo : App.run [x]"),
        ("def a(): ...\n\fdef main(): ...", "demo:main"),
        ("def a(): ...\n(main, b) = a, a", "demo:main"),
        ("def a():\n    global main\n    main = a\na()", "demo:main"),
        ("if True:\n    main = print", "demo:main"),
        ("from os import getcwd as main", "demo:main"),
        ("from os.path import *", "demo:main"),
        ("globals().update(main=print)", "demo:main"),
        ("", "http.server:test"),
    ],
)
def test_an_entry_point_that_exists(tmp_path, code, target):
    assert found(tmp_path, {INIT: code, **script(target)}) == []


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (script("demo.gone:main"), "demo.gone is not in the wheel"),
        (script("src.demo:main"), "src.demo is not in the wheel"),
        (script("demo:start"), "does not define start"),
        (script("demo:cli"), "does not define cli"),
        (script("demo:Plugin", group="pytest11"), "`go` of pytest11"),
        (script("demo.cli"), "MODULE:FUNCTION"),
        (script("demo:main", name="../go"), "script name"),
        ({POINTS: "go = demo:main"}, "no INI file"),
        ({POINTS: "\ufeff[console_scripts]\n"}, "BOM"),
    ],
)
def test_an_entry_point_that_fails(tmp_path, files, words):
    code = {INIT: "def main():\n    start = 1", "demo/cli.py": ""}
    only(found(tmp_path, code | files), "error [entry-point]", words)


def test_an_entry_point_in_a_requirement(tmp_path):
    assert found(tmp_path, script("other.cli:main"), requires=["other"]) == []
    only(found(tmp_path, script("other.cli:main"), requires=["third"]), "warning [entry-point]")
    assert found(tmp_path, {INIT: "class Fs: ...", **script("demo.Fs", group="fsspec.specs")}) == []


def test_a_script_for_the_build_machine(tmp_path):
    def run(text):
        lines = found(tmp_path, {"demo-1.0.data/scripts/go": text})
        return [line for line in lines if "[exec-bit]" not in line]

    only(run("#!/home/ci/venv/bin/python\n"), "error [entry-point] demo-1.0.data/scripts/go")
    assert run("#!/usr/bin/env python3\n") == []


def test_a_wheel_with_no_code(tmp_path):
    only(found(tmp_path, {INIT: None, "demo/py.typed": ""}), "error [no-code]")
    only(found(tmp_path, {INIT: None}, requires=["other"]), "warning [no-code]")
    only(
        found(tmp_path, {INIT: None, "asyncio/__init__.py": None}, name="asyncio"),
        "warning [no-code]",
    )
    only(found(tmp_path, {INIT: None, "my-demo/__init__.py": ""}), "warning [no-code]", "my-demo")
    assert found(tmp_path, {INIT: None, "demo-stubs/__init__.pyi": ""}) == []


@pytest.mark.parametrize(
    "path",
    [
        *("tests/test_a.py", "README.md", "__init__.py", "demo-1.0.data/purelib/docs/a.txt"),
        *("json.py", "demo/__pycache__/a.cpython-311.pyc", "demo/__init__.pyc", "demo/.git/HEAD"),
    ],
)
def test_a_stray_file(tmp_path, path):
    only(found(tmp_path, {path: ""}), "warning [stray-file]")


def test_files_that_do_not_stray(tmp_path):
    assert (
        found(tmp_path, {"demo/tests/a.py": "", "demo/README.md": "", "demo/closed.pyc": ""}) == []
    )
    assert found(tmp_path, name="build") == []
    assert found(tmp_path, name="dataclasses", python="==3.6.*") == []


def test_a_name_that_windows_forbids(tmp_path):
    only(found(tmp_path, {f"demo/{'a' * 200}": ""}), "warning [unsafe-path]", "too long")
    only(found(tmp_path, {"demo/a?.txt": ""}), "warning [unsafe-path]")
    only(found(tmp_path, {"demo/aux/a": ""}, tag="py3-none-win_amd64"), "error [unsafe-path]")
    assert found(tmp_path, {"demo/a?.txt": ""}, tag="py3-none-manylinux_2_17_x86_64") == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("demo/.env", f"DEBUG=1\r\nexport API_TOKEN='{RANDOM[:24]}'\r\n"),
        ("demo/.env.production", f"DATABASE_URL=postgres://app:{RANDOM[:24]}@db/app"),
        ("demo/.pypirc", f"[pypi]\npassword = {RANDOM[:24]}"),
        ("demo/.netrc", f"machine a login b password {RANDOM[:24]}"),
        ("demo/id_ed25519", KEY),
        ("demo/account.json", '{"private_key": "' + KEY.replace("\n", "\\n") + '"}'),
        ("demo/settings.py", f"TOKEN = 'ghp_{RANDOM[:36]}'"),
        ("demo/upload.sh", f"twine upload -p pypi-Ag{RANDOM[:80]}"),
        ("demo/aws.cfg", f"id = AKIA{RANDOM[:16].upper()}\nsecret = {RANDOM[:40]}"),
    ],
)
def test_a_secret_is_found_and_not_shown(tmp_path, path, text):
    lines = found(tmp_path, {path: text})
    only(lines, f"error [secret] {path}: Line")
    assert RANDOM[:8].lower() not in lines[0].lower()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("demo/tests/server.key", KEY),
        ("demo/.env.example", f"API_TOKEN={RANDOM[:24]}"),
        ("demo/prod.env", "DEBUG=true\nAPI_TOKEN=\nPASSWORD=changeme\nSECRET=${SECRET}\n"),
        ("demo/pem.py", f"START = {KEY.partition(chr(10))[0]!r}"),
        ("demo/help.txt", f"Use ghp_{'x' * 36}, or AKIAIOSFODNN7EXAMPLE."),
    ],
)
def test_what_only_looks_like_a_secret(tmp_path, path, text):
    assert found(tmp_path, {path: text}) == []


def test_the_whole_first_megabyte_is_searched_however_well_it_packs(tmp_path):
    noise = base64.encodebytes(random.Random(0).randbytes(750_000)).decode()
    lines = found(tmp_path, {"demo/data.txt": f"{noise}\nghp_{RANDOM[:36]}\n"})
    only(lines, "error [secret] demo/data.txt")


def test_an_env_file_with_no_plain_secret_is_a_warning(tmp_path):
    only(found(tmp_path, {"demo/.env": "HOST=db.internal"}), "warning [secret]")


def test_a_password_in_the_metadata_is_not_quoted(tmp_path):
    lines = found(tmp_path, metadata="Home-page: ftp://ann:hunter22@example.org\n")
    only(lines, "error [metadata]", "ftp://***@example.org")


@pytest.mark.parametrize(
    ("field", "bad", "good"),
    [
        ("Home-page", "www.example.org", "UNKNOWN"),
        ("Download-URL", "git@example.org:a.git", "https://example.org:8080/a%20b"),
        ("Project-URL", "Source, ", "Source, https://example.org"),
        ("Project-URL", ", https://example.org", "A, HTTP://EXAMPLE.ORG"),
        ("Author-email", "Ann <ann@localhost>", "Ann Lée <ann@example.museum>"),
        ("Maintainer-email", "ann at example.org", "a@example.org, B <b@example.org>"),
        ("Obsoletes-Dist", "old @ https://example.org/o.zip", "old (<2)"),
        ("Provides-Dist", "a b", "a"),
    ],
)
def test_fields_that_pypi_refuses(tmp_path, field, bad, good):
    only(found(tmp_path, metadata=f"{field}: {bad}\n"), "error [metadata]", field)
    assert found(tmp_path, metadata=f"{field}: {good}\n") == []


def test_names_and_versions_that_pypi_refuses(tmp_path):
    only(found(tmp_path, name="Demo"), "warning [upload]", "start with demo")
    wheel = make_wheel(tmp_path, name="Demo", tag="py3-none-any")
    wheel = wheel.rename(tmp_path / wheel.name.lower())
    only(lines_of(audit_wheel(wheel, AuditOptions()).findings), "warning [upload]", INFO)
    old = {f"{INFO}/METADATA": "Metadata-Version: 2.0\nName: demo\nVersion: 1.0\n"}
    only(found(tmp_path, old), "warning [upload]", "2.0")


class Pipe(io.BytesIO):
    def seek(self, *_):
        raise OSError("not seekable")


def repacked(data, stream, **fields):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(stream, "w") as new:
        new.comment = b"The archive may have one."
        for name in old.namelist():
            entry = zipfile.ZipInfo(name)
            for field, value in fields.items():
                setattr(entry, field, value)
            new.writestr(entry, old.read(name))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: repacked(data, io.BytesIO()), None),
        (lambda data: repacked(data, Pipe()), "data descriptor"),
        (lambda data: repacked(data, io.BytesIO(), comment=b"a"), "comment"),
        (lambda data: repacked(data, io.BytesIO(), extra=b"\1\0\0\0" * 2), "extra fields"),
        (lambda data: b"#!/bin/sh\n" + data, "lie before it"),
        (lambda data: data + b"more", "follow the end"),
        (lambda data: data[:22] + b"\7" + data[23:], "different sizes"),
    ],
)
def test_an_archive_that_pypi_refuses(tmp_path, change, words):
    wheel = make_wheel(tmp_path, tag="py3-none-any")
    wheel.write_bytes(change(wheel.read_bytes()))
    lines = lines_of(audit_wheel(wheel, AuditOptions()).findings)
    if words:
        only(lines, "warning [upload]", words)
    else:
        assert lines == []


def test_a_wheel_that_compresses_too_well(tmp_path):
    only(found(tmp_path, {"demo/zeros": bytes(65 * 1024**2)}), "warning [upload]", "times its size")


@pytest.mark.parametrize(
    "metadata",
    [
        "",
        "\nSome text.\n",
        "\nOnly a title\n============\n",
        "\nSee `this link <x\n",
        "Description-Content-Type: text/markdown\n\nSee `this link <x\n",
        "Description-Content-Type: text/x-rst\n\nUNKNOWN\n",
        "Requires-Dist: a >>= 1\n",
    ],
)
def test_the_metadata_gate_agrees_with_twine(tmp_path, metadata):
    from twine.commands.check import check
    from twine.exceptions import TwineException

    wheel = make_wheel(tmp_path, tag="py3-none-any", metadata=metadata)
    for strict in (False, True):
        try:
            twine_fails = check([str(wheel)], strict=strict)
        except TwineException:
            twine_fails = True
        severities = {item.severity for item in audit_description(wheel, strict=strict)}
        assert ("error" in severities) == twine_fails
