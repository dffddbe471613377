"""A build that fails, loudly or silently, and settings that the pep517 backend cannot honour."""

import pytest

from made_up import METADATA, SETUPTOOLS, extension, scripted

WITH_A_FALLBACK = {
    "pyproject.toml": SETUPTOOLS + METADATA,
    "setup.py": """\
import setuptools, subprocess
subprocess.run(["cc", "-c", "checks/probe.c", "-o", "probe.o"])
fast = setuptools.Extension("demo._fast", ["src/fast.c", "src/helper.c"], optional=True)
setuptools.setup(packages=["demo"], ext_modules=[fast])
""",
    "demo/__init__.py": "",
    "checks/probe.c": "#include <no_such_header.h>\nint main(void) { return 0; }\n",
    "src/fast.c": extension("_fast"),
    "src/helper.c": "\nint helper(void) { return undeclared; }\n",
}


def test_a_silent_fallback_fails_with_its_cause_and_a_failed_probe_does_not(made_up):
    project = made_up(WITH_A_FALLBACK)
    result = project.tfci("wheel").expect(1, "The extension demo._fast failed to build")
    assert "src/helper.c:2: " in result.step("build")["failure"]["cause"]
    assert project.wheels() == []

    project.write("src/helper.c", "int helper(void) { return 1; }\n")
    project.tfci("wheel").expect(0)
    assert any("_fast" in name for name in project.names())


@pytest.mark.slow
def test_an_extension_may_be_given_up_by_name(made_up):
    project, optional = made_up(WITH_A_FALLBACK), {"TFCI_BUILD_OPTIONAL_EXTENSIONS": "demo._fast"}
    project.tfci("wheel", **optional).expect(1, "holds no compiled code")
    project.write("other.c", extension("_other"))
    both = "[fast, setuptools.Extension('demo._other', ['other.c'])]"
    project.write("setup.py", WITH_A_FALLBACK["setup.py"].replace("[fast]", both))
    project.tfci("wheel", **optional).expect(0, "demo._fast failed to build")


@pytest.mark.slow
def test_a_fallback_is_noticed_though_the_backend_hides_the_compiler(made_up):
    script = "cc -c fast.c -o fast.o >/dev/null 2>&1 || true"
    project = made_up(scripted(script) | {"fast.c": extension("_fast")})
    project.tfci("wheel").expect(1, "The extension _fast", "fast.c:1: Python.h: No such file")


def test_a_linker_error_is_shown_demangled_with_its_file_and_line(made_up):
    files = {
        "src/a.cc": "namespace ns { int twice(int x) { return x; } }\n",
        "src/b.cc": "\n\nnamespace ns { int twice(int x) { return x; } }\n",
        "src/Makefile": "_a.so: a.o b.o\n\tc++ -shared $^ -o $@\n",
    }
    project = made_up(scripted("make -C src CXXFLAGS='-g -fPIC'") | files)
    cause = project.tfci("wheel").expect(1).step("build")["failure"]["cause"]
    assert cause.startswith("The build failed: src/b.cc:3: multiple definition of `ns::twice(int)'")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "variables", "status", "phrases"),
    [
        ({"setup.py": "import numpy"}, {}, 1, ["No module named 'numpy'", "build-system.requires"]),
        (scripted(), {"TFCI_BUILD_BEFORE": "exit 7"}, 1, ["before-build hook", "status 7"]),
        (scripted(), {"TFCI_BUILD_ENVIRONMENT": "A='"}, 2, ["TFCI_BUILD_ENVIRONMENT"]),
        (
            scripted("cc -shared -fPIC -xc - -lnone -o a.so </dev/null"),
            {},
            1,
            ["-lnone", "tfci lock"],
        ),
    ],
)
def test_other_failures_name_their_cause(made_up, files, variables, status, phrases):
    result = made_up(files).tfci("wheel", **variables)
    failure = result.step("build")["failure"]
    assert result.status == status
    for phrase in phrases:
        assert phrase in failure["cause"] + failure["fix"]


@pytest.mark.parametrize(
    ("arguments", "variables", "named"),
    [
        ([], {"TFCI_VERSION_SUFFIX": "rc1"}, "TFCI_VERSION_SUFFIX"),
        ([], {"TFCI_NIGHTLY_UPDATE_VERSION_ENABLE": "1"}, "TFCI_NIGHTLY_UPDATE_VERSION_ENABLE"),
        ([], {"TFCI_BUILD_PIP_PACKAGE_ADDITIONAL_WHEEL_NAMES": "other"}, "WHEEL_NAMES"),
        ([], {"TFCI_TARGET_PLATFORM": "macos_arm64"}, "builds only for Linux"),
        (["--", "--config=opt"], {}, "--config=opt"),
    ],
)
def test_what_cannot_be_honoured_is_refused(made_up, arguments, variables, named):
    made_up(scripted()).tfci("wheel", "--dry-run", *arguments, **variables).expect(2, named)


@pytest.mark.slow
def test_metadata_fails_only_if_an_index_would_refuse_it(made_up):
    setup = "import setuptools; setuptools.setup(name='demo', version='1', packages=['demo']{})"
    project = made_up({"setup.py": setup.format(""), "demo/__init__.py": ""})
    project.tfci("wheel").expect(0, "[description] `long_description` missing")
    project.write("setup.py", setup.format(", long_description='`unclosed'"))
    assert project.tfci("wheel").expect(1).steps["metadata"] == "failed"
