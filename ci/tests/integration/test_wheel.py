"""The main job on the tiny workspace, and each of its gates failing."""

import gzip
import json
import os
import re
import shlex
import subprocess
import zipfile

import pytest

from harness import HOST, locked_prefix
from output_folders import with_scope
from tfci.base.files import sha256_file

pytestmark = pytest.mark.bazel

GATES = ("audit", "size", "metadata", "compile", "import", "tests")


def receipt_of(wheel):
    return json.loads(wheel.with_name(f"{wheel.name}.receipt.json").read_text())


@pytest.fixture
def built(tiny):
    """The workspace with a good wheel in its output folder, which a failure must not leave."""
    if not tiny.wheels():
        tiny.tfci("wheel").expect(0)
    return tiny


def expect_stop(project, step, *phrases, status=1, arguments=(), **variables):
    result = project.tfci("wheel", *arguments, **variables).expect(status, "Reproduce", *phrases)
    assert [name for name, state in result.steps.items() if state == "failed"] == [step]
    assert result.steps["collect"] == "not run"
    assert not project.wheels()
    assert not (project.output / "SHA256SUMS").exists()
    assert list(project.output.glob("previous/*.whl"))
    return result


def test_a_wheel_comes_out_with_its_receipt_and_reports(tiny):
    result = tiny.tfci("wheel", "--force").expect(0, "PASSED")
    (wheel,) = tiny.wheels()
    assert re.fullmatch(r"tiny-1\.0-cp311-cp311-.*manylinux_2_17_x86_64.*\.whl", wheel.name)
    assert set(result.steps.values()) == {"passed"}
    assert [(t["label"], t["cached"]) for t in result.record["tests"]] == [
        ("//:add_test.wheel", False)
    ]
    receipt = receipt_of(wheel)
    assert receipt["sha256"] == sha256_file(wheel)
    assert receipt["gates"] == dict.fromkeys(GATES, "passed") | {"verify": "off"}
    assert (receipt["source"]["commit"], receipt["source"]["dirty"]) == (
        tiny.git("rev-parse", "HEAD"),
        False,
    )
    assert receipt["engine"]["name"] == "host"
    for name in ("run.json", "junit.xml", "index.html", "script.log", "profile.json.gz"):
        assert (tiny.output / name).read_bytes() == (
            tiny.output / "runs" / result.record["id"] / name
        ).read_bytes()
    assert receipt["sha256"] in (tiny.output / "SHA256SUMS").read_text()
    linked = with_scope(tiny.output, wheel.name, "required")
    assert {"pybind11-global", "libstdcxx-devel_linux-64"} <= linked
    assert linked.isdisjoint({"gcc_impl_linux-64", "bazel", "pytest", "python", "twine"})
    assert tiny.git("status", "--porcelain") == ""


def test_a_dry_run_prints_the_commands_that_a_run_executes(tiny):
    planned = tiny.tfci("wheel", "--dry-run", "--force").planned
    patterns = [
        "\0".join(re.sub("<.*>", ".*", re.escape(word)) for word in words) for words in planned
    ]
    steps = tiny.tfci("wheel", "--force").expect(0).record["steps"]
    executed = ["\0".join(shlex.split(line)) for step in steps for line in step["commands"]]
    # There are more if Bazel has to be asked for the tests' filters, or for their files.
    assert 7 <= len(executed) <= 11
    remaining = iter(patterns)
    for command in executed:
        assert any(re.fullmatch(pattern, command) for pattern in remaining), command


def test_a_wheel_that_is_too_large_fails(built):
    built.write("tiny/weights.bin", os.urandom(1 << 20))
    expect_stop(built, "size", "tiny/weights.bin")


def add_library(project, name, source, *options):
    (gcc,) = locked_prefix("cc").glob("bin/x86_64-conda-linux-gnu-gcc")
    (specs,) = locked_prefix("cc").glob("lib/gcc/*/*/builtin.specs")
    command = [gcc, f"-specs={specs}", "-shared", "-fPIC", *options, "-xc", "-"]
    subprocess.run([*command, "-o", project.root / name], input=source, text=True, check=True)


def test_a_symbol_from_a_newer_glibc_fails(built):
    (libc,) = locked_prefix("sysroot_2_28").glob("*/sysroot/lib64/libc.so.6")
    source = "long getrandom(void *, long, int); long draw(void *p) { return getrandom(p, 1, 0); }"
    add_library(built, "tiny/new.bin", source, "-nostdlib", "-Wl,--no-as-needed", libc)
    expect_stop(built, "repair", "getrandom", "GLIBC_2.25", "tiny/new.bin")


def test_the_audit_sees_what_the_repair_lets_through_and_a_waiver_is_recorded(built):
    add_library(built, "tiny/stack.bin", "int one = 1;", "-Wl,-z,execstack")
    (rule,) = {f["rule"] for f in expect_stop(built, "audit", "stack").step("audit")["findings"]}
    built.tfci("wheel", TFCI_WHL_AUDIT_WAIVE=rule).expect(0)
    receipt = receipt_of(*built.wheels())
    assert (receipt["gates"]["audit"], receipt["waived_rules"]) == ("waived", [rule])


def test_metadata_that_twine_warns_about_fails(built):
    built.write("pyproject.toml", '[project]\nname = "tiny"\nversion = "1.0"\n')
    expect_stop(built, "metadata", "long_description")


@pytest.mark.parametrize(
    ("code", "phrase"),
    [("import not_declared", "not_declared"), ("import os; os._exit(0)", "exited with 0 before")],
)
def test_a_broken_import_fails(built, code, phrase):
    built.append("tiny/__init__.py", code)
    expect_stop(built, "import", phrase, TFCI_WHL_AUDIT_WAIVE="undeclared-import")


def test_a_script_without_its_function_fails(built):
    built.write("tiny/keys.py", "import os\n")
    built.append("pyproject.toml", '[project.scripts]\ntiny = "tiny.keys:main"\n')
    expect_stop(built, "audit", "[entry-point]", "tiny.keys does not define main")


def test_a_module_that_does_not_compile_fails_though_nothing_imports_it(built):
    built.write("tiny/later.py", "x = 1\nprint 'two'\n")
    phrases = ("tiny/later.py", "Line 2", "TFCI_WHL_NOT_MODULES")
    expect_stop(built, "compile", *phrases, TFCI_WHL_AUDIT_WAIVE="syntax")
    built.append("tiny/__init__.py", "# The wheel changes, and the broken module does not.\n")
    expect_stop(built, "compile", *phrases, TFCI_WHL_AUDIT_WAIVE="syntax")
    built.tfci("wheel", TFCI_WHL_NOT_MODULES="tiny/lat*").expect(0)


def test_a_changed_wheel_runs_unchanged_tests_again_and_their_failure_fails(built):
    built.append("tiny/__init__.py", "add = max\n")
    result = expect_stop(built, "tests", "//:add_test.wheel", "assert 3 == 5")
    reproduce = result.step("tests")["failure"]["reproduce"]
    words = shlex.split(reproduce)
    assert built.tfci(*words[words.index("tfci") + 1 :]).status == 3  # Bazel's "tests failed".


def test_a_wheel_test_that_imports_from_the_source_tree_fails(built):
    source = built.root / "tiny" / "__init__.py"
    built.append("tests/add_test.py", f"\ntiny.__file__ = {str(source)!r}\n")
    result = expect_stop(built, "tests")
    assert "not from the installed wheel" in (built.output / "script.log").read_text() + "".join(
        path.read_text() for path in built.output.glob(f"runs/{result.record['id']}/tests/*")
    )


def test_tests_that_do_not_use_the_wheel_do_not_count(built):
    rc = (built.root / ".bazelrc").read_text()
    built.write(".bazelrc", rc.replace("filters=wheel_test", "filters=-wheel_test"))
    expect_stop(built, "tests", "none of them ran against the installed wheel")


def test_a_compile_error_shows_its_cause(built):
    built.append("tiny/add.c", "int broken(void) { return undeclared; }\n")
    expect_stop(
        built, "build", "//:add failed to build", "): tiny/add.c:2: 'undeclared' undeclared"
    )


def test_a_compiler_that_is_killed_is_reported_as_out_of_memory(built):
    killer = 'copts = ["-wrapper", "\'/bin/sh,-c,kill -9 $$$$\'"], srcs = ["tiny/add.c"]'
    built.write(
        "BUILD", (built.root / "BUILD").read_text().replace('srcs = ["tiny/add.c"]', killer)
    )
    expect_stop(built, "build", "memory", "TFCI_BAZEL_JOBS", status=3)


def test_a_target_that_gives_no_wheel_is_refused(built):
    expect_stop(built, "build", "must give one .whl file", status=2, TFCI_WHL_TARGET="//:add")


def test_a_gate_that_is_off_says_so_everywhere(tiny):
    result = tiny.tfci("wheel", TFCI_WHL_SIZE_LIMIT="1k", TFCI_WHL_SIZE_LIMIT_ENABLE="0").expect(0)
    assert result.steps["size"] == receipt_of(*tiny.wheels())["gates"]["size"] == "off"
    assert "TFCI_WHL_SIZE_LIMIT_ENABLE is off" in result.stdout


def test_a_planted_token_shows_in_no_output(built):
    token = "planted-7f3a9c1d"
    tiny_says = f'\n\ndef test_leak():\n    assert "{token[:9]}" + "{token[9:]}" == ""\n'
    secrets = {
        "TFCI_ARTIFACT_FINAL_PYPI_TOKEN": token,
        "TFCI_CONDA_CHANNEL": f"https://me:{token}-url@localhost/channel",
        "TFCI_BUILD_PIP_PACKAGE_BASE_ARGS": f"--remote_header=Authorization={token}-header",
    }
    said = built.tfci("wheel", "--dry-run", **secrets).expect(0).text
    said += built.tfci("wheel", "--force", "--verbose", **secrets).expect(0).text
    said += built.tfci("shell", "--", "env", **secrets).expect(0).text
    files = {path: path.read_bytes() for path in built.output.iterdir() if path.is_file()}
    built.append("tests/add_test.py", tiny_says)
    said += built.tfci("wheel", "--verbose", **secrets).expect(1, "***").text
    files |= {path: path.read_bytes() for path in built.output.glob("runs/**/*") if path.is_file()}
    assert token not in said
    for path, content in files.items():
        assert token.encode() not in (
            gzip.decompress(content) if path.suffix == ".gz" else content
        ), path


def test_nothing_from_the_hosts_path_or_variables_reaches_the_build(tiny, tmp_path):
    spy = tmp_path / "only-on-the-host"
    spy.write_text("#!/bin/sh\n")
    spy.chmod(0o755)
    check = f"! type {spy.name} && ! type git && test -z $${{CFLAGS-}} && type sed > $@"
    tiny.append("BUILD", f'genrule(name = "leak", outs = ["leak.txt"], cmd = "{check}")\n')
    host = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CFLAGS": "-bad"}
    tiny.tfci(
        "shell", "--", "bazel", "build", "--config=release_cpu_linux", "//:leak", **host
    ).expect(0)
    assert "/toolchains/tools-" in (tiny.root / "bazel-bin" / "leak.txt").read_text()


def test_a_wheel_built_elsewhere_goes_through_the_gates_unchanged(built):
    built.tfci("wheel").expect(0)
    (wheel,) = built.wheels()
    before = sha256_file(wheel)
    result = built.tfci("wheel", "--force", "--from", wheel).expect(0)
    assert "build" not in result.steps
    assert {result.steps[gate] for gate in GATES} == {"passed"}
    assert (sha256_file(wheel), receipt_of(wheel)["built_elsewhere"]) == (before, True)
    expect_stop(built, "size", arguments=("--from", wheel), TFCI_WHL_SIZE_LIMIT="1k")
    built.tfci("wheel", "--from", "no.whl").expect(2, "is not a wheel")


def test_names_and_suffixes_edit_no_file_and_every_wheel_is_gated(tiny):
    result = tiny.tfci(
        "wheel",
        TFCI_BUILD_PIP_PACKAGE_WHEEL_NAME_ARG="--repo_env=WHEEL_NAME=tiny-cpu",
        TFCI_BUILD_PIP_PACKAGE_ADDITIONAL_WHEEL_NAMES="tiny-other",
        TFCI_VERSION_SUFFIX="rc1",
        TFCI_NIGHTLY_UPDATE_VERSION_ENABLE="1",
        SOURCE_DATE_EPOCH="1767225600",
    ).expect(0)
    stems = [wheel.name.split("-cp")[0] for wheel in tiny.wheels()]
    assert stems == ["tiny_cpu-1.0rc1.dev20260101", "tiny_other-1.0rc1.dev20260101"]
    for wheel, stem in zip(tiny.wheels(), stems, strict=True):
        assert receipt_of(wheel)["gates"] == dict.fromkeys(GATES, "passed") | {"verify": "off"}
        assert b"Version: 1.0rc1.dev20260101" in zipfile.ZipFile(wheel).read(
            f"{stem}.dist-info/METADATA"
        )
    assert [test["cached"] for test in result.record["tests"]] == [False, False]
    assert tiny.git("status", "--porcelain") == ""


def test_a_run_needs_no_index_or_channel_once_it_is_set_up(tiny):
    nowhere = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": None, "TFCI_CONDA_CHANNEL": "file:///nowhere"}
    tiny.tfci("wheel").expect(0)
    tiny.tfci("wheel", "--force", **nowhere).expect(0)


@pytest.mark.slow
def test_a_cold_build_works_with_no_network_device_but_the_loopback(fresh):
    fresh.tfci("doctor").expect(0)
    script = 'ip link set lo up && exec "$@"'
    fresh.tfci(
        "wheel", wrapper=["unshare", "--map-root-user", "--net", "sh", "-c", script, "sh"]
    ).expect(0)


@pytest.mark.slow
def test_a_dependency_that_is_not_pinned_is_fetched_once_and_reported(built):
    built.append("pyproject.toml", 'dependencies = ["six"]\n')
    built.tfci("wheel").expect(0, "unpinned-dependency", "six-")
    built.tfci("wheel", "--force", PIP_NO_INDEX="1", PIP_FIND_LINKS=None).expect(0)
    built.restore()
    built.append("pyproject.toml", 'dependencies = ["six>9000"]\n')
    expect_stop(built, "install", "cannot be installed")


@pytest.mark.slow
def test_a_second_build_is_compared_and_a_difference_is_named(built):
    built.tfci("wheel", "--check-reproducible").expect(0, "the same bytes")
    assert receipt_of(*built.wheels())["gates"]["reproducible"] == "passed"
    rule = 'genrule(name = "clock", outs = ["tiny/clock.txt"], cmd = "date +%N > $@")\n'
    text = (built.root / "BUILD").read_text().replace("data = glob(", 'data = [":clock"] + glob(')
    built.write("BUILD", text + rule)
    expect_stop(built, "reproducible", "tiny/clock.txt", arguments=["--check-reproducible"])


@pytest.mark.slow
def test_a_release_caches_no_gate_and_verifies(built):
    result = built.tfci("wheel", TFCI=f"{HOST},release").expect(0, "glibc passed", "cpu passed")
    assert set(result.steps.values()) == {"passed"}
    code = "import os; assert os.confstr('CS_GNU_LIBC_VERSION') != 'glibc 2.17'"
    expect_stop(built, "verify", "glibc", TFCI=f"{HOST},release", TFCI_WHL_IMPORT_CODE=code)


@pytest.mark.slow
def test_one_pythons_failure_does_not_hide_the_others(fresh):
    fresh.append("tiny/__init__.py", "import tomllib\n")
    result = fresh.tfci("wheel", "--python", "3.10,3.11", TFCI="linux_x86,no_docker").expect(1)
    assert (result.steps["import (3.10)"], result.steps["collect (3.11)"]) == ("failed", "passed")
    assert [wheel.name.split("-")[2] for wheel in fresh.wheels()] == ["cp311"]
    assert [test["step"] for test in result.record["tests"]] == ["tests (3.11)"]
    compiled = [action["name"] for action in result.record["build"]["slowest"]]
    assert compiled.count("Compiling tiny/core.cc") == 2
    # What does not depend on Python is compiled once: the second build has only the binding,
    # its link and the wheel to do.
    assert result.step("build (3.11)")["note"] == "3 actions ran"
    page = (fresh.output / "index.html").read_text()
    assert "import (3.10)" in page
    assert "collect (3.11)" in page
