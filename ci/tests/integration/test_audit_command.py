"""`tfci audit` as a user runs it, outside any project."""

import json
import re
import subprocess
import sys

import pytest

from support import REPO
from tfci.audit.rules import RULES
from wheel_factory import MODULE, make_wheel, module, run_tfci


@pytest.fixture
def broken(tmp_path):
    return make_wheel(tmp_path / "a folder", {MODULE: module("", "-Wl,-z,execstack")})


def test_a_sound_wheel_passes(tmp_path):
    done = run_tfci("audit", make_wheel(tmp_path, {MODULE: module()}), cwd=tmp_path)
    assert done.returncode == 0
    assert "earns manylinux_2_5_x86_64\n  passed: 0 errors, 0 warnings" in done.stdout


def test_the_json_contract(tmp_path, broken):
    done = run_tfci("audit", "--json", "--size-limit", "1k", broken, cwd=tmp_path)
    assert done.returncode == 1
    (wheel,) = json.loads(done.stdout)["wheels"]
    assert (wheel["file"], wheel["platform_tag"]) == (broken.name, "manylinux_2_5_x86_64")
    assert [(item["rule"], item["severity"], item["path"]) for item in wheel["findings"]] == [
        ("executable-stack", "error", MODULE),
        ("size", "error", broken.name),
    ]
    assert all(item["message"] and item["fix"] for item in wheel["findings"])


def test_waivers_reach_the_size_rules_too(tmp_path, broken):
    done = run_tfci(
        "audit", broken, "--size-limit=1k", "--waive=size,executable-stack", cwd=tmp_path
    )
    assert (done.returncode, done.stdout.count("  waived [")) == (0, 2)


def test_several_wheels_are_compared(tmp_path):
    first = make_wheel(tmp_path, tag="cp311-cp311-win_amd64")
    second = make_wheel(tmp_path, metadata="Requires-Dist: numpy\n")
    done = run_tfci("audit", first, second, cwd=tmp_path)
    assert done.returncode == 1
    assert f"error [release-metadata] {second.name}" in done.stdout
    assert done.stdout.count("did not apply: platform-tag, libpython") == 1


def test_a_baseline_explains_growth(tmp_path, broken):
    old = make_wheel(tmp_path, version="0.9")
    done = run_tfci("audit", broken, "--baseline", old, "--growth-limit", "5%", cwd=tmp_path)
    assert "error [size-growth]" in done.stdout
    assert re.search(rf"^    {MODULE} \(\+.*, new\)$", done.stdout, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--waive", "exec-stack"], "Did you mean executable-stack?"),
        (["--plat", "manylinux2014_x86-64"], "Did you mean manylinux2014_x86_64?"),
        (["--size-limit", "240"], "such as 240M"),
        (["--size-limit", ""], "is not a size"),
        (["--growth-limit", "5%"], "no baseline"),
        (["absent.whl"], "absent.whl does not exist"),
    ],
)
def test_bad_usage(tmp_path, broken, arguments, words):
    done = run_tfci("audit", broken, *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_damaged_input_has_status_2(tmp_path):
    wheel = make_wheel(tmp_path, {MODULE: module()[:999]})
    done = run_tfci("audit", wheel, cwd=tmp_path)
    assert (done.returncode, "corrupt ELF" in done.stderr) == (2, True)
    wheel.write_bytes(wheel.read_bytes()[:-30])
    done = run_tfci("audit", wheel, cwd=tmp_path)
    assert (done.returncode, "truncated" in done.stderr) == (2, True)


def test_a_wheel_cannot_steer_the_terminal(tmp_path):
    evil = "\x1b]0;x\x07\x9b\u202e\r\n::error::"
    old = make_wheel(tmp_path, version="0.9")
    files = {f"demo/{evil}": "x", MODULE: module("", f"-Wl,-rpath,/{evil}")}
    wheel = make_wheel(tmp_path, files, metadata="Classifier: \x1b[2J\n")
    done = run_tfci("audit", wheel, "--baseline", old, "--size-limit=1c", cwd=tmp_path)
    assert done.stdout.count("\\x1b]0;x\\x07") >= 4
    assert all(line.isprintable() and line[0] != ":" for line in done.stdout.splitlines())
    corrupt = make_wheel(tmp_path, {f"demo/{evil}.so": b"\x7fELF"})
    assert all(map(str.isprintable, run_tfci("audit", corrupt, cwd=tmp_path).stderr.split("\n")))


def test_the_light_modules_import_no_third_party_package():
    code = "import tfci.audit.size, tfci.cli.commands.audit, tfci.cli.commands.verify"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=REPO / "ci", check=True)


def test_the_manual_and_the_command_list_every_rule(tmp_path):
    listed = run_tfci("audit", "--list-rules", cwd=tmp_path).stdout
    assert [line.split()[0] for line in listed.splitlines()] == sorted(RULES)
    manual = "".join(page.read_text() for page in (REPO / "docs").glob("audit*.md"))
    assert set(re.findall(r"^(?:\||###) `([a-z][a-z\d-]+)`(?: \||$)", manual, re.M)) == set(RULES)
