"""What each platform plans, what it refuses, and what it says of itself. Nothing here is built."""

import re

import pytest

from harness import Project
from support import REPO
from tfci.platforms import TARGETS
from tfci.toolchain import lock

NEVER_TRIED = [name for name, target in TARGETS.items() if target.tried == "never tried"]
LIBRARY = {"TFCI_LIB_TARGET": "//:archive", "TFCI_LIB_TEST_PROGRAM": "tiny/add.c"}
LOCK = "third_party/toolchain.lock.json"


def plan(project, command, platform, **variables):
    result = project.tfci(command, "--dry-run", TFCI=f"py311,{platform}", **variables).expect(0)
    return result, re.findall(r"^# ([\w -]+):", result.stdout, re.MULTILINE)


def test_the_docs_table_is_the_toolkits():
    text = (REPO / "docs" / "platforms.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\| \*\*([a-z ]+)\*\*", text, re.MULTILINE)
    rows.remove(("linux_x86_cuda", "only built"))  # It has no target of its own.
    targets = {}
    for name, tried in rows:
        found = re.search(r"TARGET_PLATFORM=(\w+)", (REPO / "envs" / name).read_text())
        targets[found[1] if found else "linux_x86"] = tried
    assert targets == {name: target.tried for name, target in TARGETS.items()}


@pytest.mark.parametrize("platform", ["linux_arm64", "windows_x86_cross", *NEVER_TRIED])
def test_this_project_has_every_config_that_a_platform_names(platform):
    defined = re.findall(r"^build:(\w+) ", (REPO / ".bazelrc").read_text(), re.MULTILINE)
    has_python = platform.startswith(("linux", "macos"))
    for command in ["libtensorflow", *(["wheel", "pycpp"] if has_python else [])]:
        result, _ = plan(Project(REPO), command, platform)
        named = set(re.findall(r"--config=(\w+)", result.stdout)) - {"tfci_selection"}
        assert named
        assert named <= set(defined)
        assert ("was never tried" in result.stderr) == (platform in NEVER_TRIED)


@pytest.mark.parametrize(
    ("platform", "extra"),
    [
        ("linux_x86", set()),
        ("linux_arm64", {"cc-linux_arm64", "py311-test-linux_arm64", "emulator-linux_arm64"}),
        ("windows_x86_cross", {"cc-windows_x86"}),
    ],
)
def test_a_cross_toolchain_is_installed_only_for_its_platform(fresh, platform, extra):
    result, _ = plan(fresh, "libtensorflow", platform, **LIBRARY)
    groups = re.search(r"check the disk, install (.*)", result.plan)[1].split(", ")
    assert set(groups) == {"tools", "bazel8", "py311-test", "cc", "pybind11", *extra}


@pytest.mark.parametrize(("platform", "cpu"), [("macos_arm64", "arm64"), ("macos_x86", "x86_64")])
def test_the_plan_for_a_mac_is_complete(fresh, platform, cpu):
    switches = (
        "INSTALL_BAZELISK",
        "UPGRADE_PYENV",
        "PYENV_INSTALL",
        "TWINE_INSTALL",
        "CROSS_COMPILE",
    )
    variables = {f"TFCI_MACOS_{switch}_ENABLE": 1 for switch in switches} | {
        "TFCI_BAZEL_BIN": "bazelisk",
        "TFCI_MACOS_INSTALL_BAZELISK_URL": "https://example.invalid/bazelisk",
        "TFCI_MACOS_CROSS_COMPILE_SDK_SOURCE": "/My SDKs/MacOSX.sdk",
        "TFCI_MACOS_CROSS_COMPILE_SDK_DEST": "sdk",
    }
    result, steps = plan(fresh, "wheel", platform, **variables)
    assert steps == [
        *(
            "platform",
            "toolchain",
            "preflight",
            "bazelisk",
            "pyenv",
            "pyenv python",
            "twine",
            "test folder",
        ),
        *("sdk", "bazel", "build", "repair", "audit", "size", "metadata", "compile", "install"),
        *("import", "test files", "tests", "packages", "collect"),
    ]
    lines = result.planned
    assert ["pyenv", "install", "--skip-existing", "3.11"] in lines
    sdk = ["/My SDKs/MacOSX.sdk/usr", "/My SDKs/MacOSX.sdk/System", str(fresh.root / "sdk")]
    assert ["cp", "-R", *sdk] in lines
    assert f"delocate_wheel --require-archs={cpu}" in result.plan
    assert "auditwheel" not in result.stdout
    assert "install tools, py311-test, pybind11\n" in result.stdout


def test_a_mac_step_without_its_setting_is_refused(fresh):
    result = fresh.tfci("wheel", TFCI="py311,macos_arm64", TFCI_MACOS_CROSS_COMPILE_ENABLE=1)
    result.expect(2, "TFCI_MACOS_CROSS_COMPILE_SDK_SOURCE is empty")


def test_a_mac_step_on_another_platform_gets_a_warning(fresh):
    result, steps = plan(fresh, "wheel", "linux_x86", TFCI_MACOS_PYENV_INSTALL_ENABLE=1)
    assert "TFCI_MACOS_PYENV_INSTALL_ENABLE has an effect only on a Mac" in result.stderr
    assert "pyenv python" not in steps


def test_a_wheel_for_a_mac_from_linux_plans_no_gate_that_would_run_it(fresh):
    result, steps = plan(fresh, "wheel", "macos_arm64_cross")
    assert {"build", "audit", "size", "metadata"} <= set(steps)
    assert "install" not in steps
    assert "# import: not run (" in result.stdout
    assert "# tests: not run (" in result.stdout
    assert "cc-macos_arm64_cross" in result.plan


@pytest.mark.parametrize(
    ("command", "variables", "cause"),
    [
        ("pycpp", {}, "Only `tfci wheel` builds for that platform"),
        ("libtensorflow", LIBRARY, "Only `tfci wheel` builds for that platform"),
        ("wheel", {"TFCI_WHL_AUDIT_PLAT": "macosx_12_0_x86_64"}, "like macosx_12_0_arm64"),
    ],
)
def test_what_a_build_for_a_mac_from_linux_refuses(fresh, command, variables, cause):
    fresh.tfci(command, TFCI="py311,macos_arm64_cross", **variables).expect(2, cause)


def test_a_program_for_android_is_never_said_to_run(fresh):
    result, steps = plan(fresh, "libtensorflow", "android_arm", ANDROID_NDK_HOME="/ndk", **LIBRARY)
    assert steps[-2:] == ["link", "collect"]
    assert "/ndk/toolchains/llvm/prebuilt/linux-x86_64/bin/clang --target=armv7a" in result.stdout


@pytest.mark.parametrize(
    ("platform", "variables", "cause"),
    [
        ("macos_arm64", {}, "needs macOS on Arm64, and this machine is Linux on x86-64"),
        ("macos_x86", {}, "needs macOS on x86-64, and this machine is Linux on x86-64"),
        ("android_arm", {"ANDROID_NDK_HOME": None}, "TFCI_ANDROID_NDK_HOME is empty"),
        ("android_arm64", {"ANDROID_NDK_HOME": "tiny"}, "names tiny, which holds none"),
    ],
)
def test_a_host_that_cannot_build_stops_at_the_first_step(fresh, platform, variables, cause):
    variables = {"TFCI": f"py311,{platform}", **variables, **LIBRARY}
    result = fresh.tfci("libtensorflow", **variables).expect(3, cause)
    assert [name for name, status in result.steps.items() if status != "not run"] == ["platform"]
    assert any("was never tried" in note for note in result.record["notes"])
    fresh.tfci("doctor", **variables).expect(3, cause)


@pytest.mark.parametrize("command", ["wheel", "pycpp"])
@pytest.mark.parametrize("platform", ["windows_x86_cross", "android_arm64"])
def test_python_is_refused_where_only_the_c_library_builds(fresh, command, platform):
    fresh.tfci(command, TFCI=f"py311,{platform}").expect(2, "run `tfci libtensorflow`")


def test_the_locked_cross_compiler_needs_the_glue(fresh):
    fresh.write("MODULE.bazel", "")
    fresh.tfci("wheel", TFCI="py311,linux_arm64").expect(2, "only through tfci's Bazel rules")


def test_a_variant_follows_its_group_and_can_differ(fresh):
    def run(*arguments):
        fresh.tfci("lock", "--group", "zip", *arguments).expect(0)
        return lock.read(fresh.root / LOCK).groups

    run("--no-deps", "zlib")
    (package,) = run("--target", "linux_arm64")["zip-linux_arm64"].packages
    assert (package.name, package.subdir) == ("zlib", "linux-aarch64")
    (package,) = run("--target", "windows_x86", "libzlib")["zip-windows_x86"].packages
    assert (package.name, package.subdir) == ("libzlib", "win-64")
    result, _ = plan(fresh, "wheel", "linux_arm64", TFCI_TOOLCHAIN_GROUPS="cc zip")
    assert "zip-linux_arm64" in result.stdout
    assert "zip-windows_x86" not in result.stdout
    assert run("--target", "linux_arm64", "--remove").keys() == {"zip", "zip-windows_x86"}
    fresh.tfci("lock", "--group", "zap", "--target", "linux_arm64").expect(2, "Did you mean zip?")


@pytest.mark.slow
def test_test_packages_for_arm_cannot_fall_behind(fresh):
    def pins(group):
        return {p.name: p.version for p in lock.read(fresh.root / LOCK).groups[group].pypi}

    fresh.tfci("lock", "--group", "py311-test", "--pypi", "six").expect(0)
    arguments = ("wheel", "--dry-run")
    fresh.tfci(*arguments, TFCI="py311,linux_arm64").expect(2, "tfci lock --target linux_arm64")
    fresh.tfci("lock", "--group", "py311-test", "--target", "linux_arm64").expect(0)
    fresh.tfci("lock", "--group", "py311-test", "--pypi", "idna").expect(0)
    assert pins("py311-test-linux_arm64") == pins("py311-test")
    assert {"six", "idna"} <= pins("py311-test").keys()
    fresh.tfci(*arguments, TFCI="py311,linux_arm64").expect(0)


@pytest.mark.slow
def test_a_source_archive_is_pinned_and_unpacked(fresh):
    fresh.tfci("lock", "--group", "sdist", "--source", "six==1.16.0").expect(0, "+ six (source)")
    show = (
        "shell",
        "--",
        "bash",
        "-c",
        'grep ^__version__ "$HERMETIC_PREFIX_SDIST/src/six/six.py"',
    )
    fresh.tfci(*show, TFCI_TOOLCHAIN_GROUPS="sdist").expect(0, '"1.16.0"')
    text = (fresh.root / LOCK).read_text()
    fresh.write(LOCK, re.sub(r"[0-9a-f]{64}", "0" * 64, text))
    fresh.tfci(*show, TFCI_TOOLCHAIN_GROUPS="sdist").expect(3, "Expected sha256")
