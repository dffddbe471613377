"""A Bazel project that does not load tfci's rules, with its own compiler, image and bazelisk."""

import os
import shlex
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from harness import CONTAINER, Project, locked_prefix
from support import REPO, WORKSPACES, missing
from tfci.toolchain import lock, npm

# What Bazel 7's own tools depend on. No registry is asked: each is a local stand-in.
MODULES = [
    "apple_support",
    "buildozer",
    "protobuf",
    "rules_java",
    "rules_license",
    "rules_proto",
    "zlib",
]
NATIVE_RULES = {
    "rules_cc": ("cc", "cc_binary cc_library cc_toolchain cc_toolchain_suite"),
    "rules_python": ("python", "py_binary py_library py_test"),
}


def write_workspace(project):
    shutil.copytree(REPO / "third_party" / "tfci" / "stand_ins", project.root / "offline")
    project.write("WORKSPACE", 'load("//offline:workspace.bzl", "stand_ins")\n\nstand_ins()\n')
    packages = (path.parent for path in project.root.glob("offline/*/**/BUILD"))
    deleted = ",".join(str(package.relative_to(project.root)) for package in packages)
    project.write(".bazelrc", f"common --noenable_bzlmod --deleted_packages={deleted}\n")


def write_module(project):
    (install_base,) = (locked_prefix("bazel") / "share" / "bazel" / "install").iterdir()
    shutil.copytree(install_base / "platforms", project.root / "modules" / "platforms")
    host = 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")'
    project.write("modules/platforms/MODULE.bazel", f'module(name = "platforms")\n{host}\n')
    for name in [*MODULES, *NATIVE_RULES]:
        project.write(f"modules/{name}/MODULE.bazel", f'module(name = "{name}")\n')
        project.write(f"modules/{name}/BUILD", "")
    for name, (package, rules) in NATIVE_RULES.items():
        macros = (f"def {rule}(**kw):\n    native.{rule}(**kw)\n" for rule in rules.split())
        project.write(f"modules/{name}/{package}/defs.bzl", "".join(macros))
        project.write(f"modules/{name}/{package}/BUILD", "")
    overrides = (
        f'local_path_override(module_name = "{path.name}", path = "modules/{path.name}")\n'
        for path in sorted((project.root / "modules").iterdir())
    )
    project.write("MODULE.bazel", 'module(name = "who")\n' + "".join(overrides))
    project.write(".bazelignore", "modules\n")
    project.write(".bazelrc", "common --lockfile_mode=off --noenable_workspace\n")


def write_own_bazel(project):
    """Return a `bazel` in the checkout, which records whether bazelisk started it."""
    prefix = locked_prefix("bazel")
    (install_base,) = (prefix / "share" / "bazel" / "install").iterdir()
    start = shlex.join([f"{prefix}/bin/bazel-real", f"--install_base={install_base}"])
    wrapper = project.write(
        "own/bazel",
        f'#!/bin/sh\necho "$BAZELISK_SKIP_WRAPPER" >"{project.root}/through-bazelisk"\n'
        f'[ "$1" = --version ] && exec "{prefix}/bin/bazel-real" --version\n'
        f'JAVA_HOME="{prefix}/lib/jvm" exec {start} "$@"\n',
    )
    wrapper.chmod(0o755)
    return wrapper


@pytest.fixture
def existing(tmp_path):
    project = Project(tmp_path / "a checkout")
    shutil.copytree(WORKSPACES / "existing", project.root, dirs_exist_ok=True)
    yield project
    project.close()


def contents(project):
    files = (path for path in project.root.rglob("*") if path.is_file())
    return {path.relative_to(project.root): path.read_bytes() for path in files}


def adopt(project, compiler, settings=""):
    project.tfci("init").expect(0)
    project.append("envs/ci_default", f"EXPECTED_COMPILER={shlex.quote(compiler)}\n{settings}\n")


def locked_compiler():
    return lock.load().version_of("cc", "gcc_impl_linux-64")


def host_compiler():
    if not shutil.which("g++"):
        missing("the host has no g++")
    return subprocess.check_output(["gcc", "-dumpfullversion"], text=True).strip()


@pytest.mark.parametrize("workspace", ["WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel"])
def test_init_adds_only_env_files_and_drivers(existing, workspace):
    existing.write(workspace, "")
    existing.write(".bazelversion", "8.1.0\n")
    existing.write(".bazelrc", "build:release_cpu_linux --copt=-O3\n")
    before = contents(existing)
    existing.tfci("init", cwd=existing.root / "lib").expect(0, "Found a Bazel project")
    after = contents(existing)
    assert before.items() <= after.items()
    assert {path.parts[0] for path in after.keys() - before.keys()} == {"ci", "envs"}
    assert b"release_cpu_linux" not in after[Path("envs/ci.bazelrc")]
    plan = existing.tfci("wheel", "--dry-run", cwd=existing.root / "tests")
    plan.expect(0, "install tools, py311-test, cc\n", " //:wheel ", "${PLACEHOLDER_PROJECT}")
    plan.expect(0, "use Bazel 8.1.0 through bazelisk")


def test_init_asks_for_the_target_that_it_cannot_find(existing):
    existing.write("WORKSPACE", "")
    existing.write("BUILD", "")
    existing.tfci("init").expect(0, "Set TFCI_WHL_TARGET", "None was found")
    existing.tfci("init", "--cuda").expect(2, "keeps its own CUDA toolchain")


@pytest.mark.bazel
def test_its_own_workspace_with_the_locked_compiler(existing):
    write_workspace(existing)
    adopt(existing, locked_compiler())
    result = existing.tfci("wheel", cwd=existing.root / "lib").expect(0)
    assert result.steps["test command"] == "passed"
    assert "manylinux2014_x86_64" in existing.wheels()[0].name
    existing.tfci("pycpp").expect(0, "1 target")
    existing.append("envs/ci_default", "EXPECTED_COMPILER=another\n")
    existing.tfci("wheel").expect(1, "1 of 1 test failed. tests/compiler_test.py::")
    assert not existing.wheels()


@pytest.mark.slow
@pytest.mark.bazel
def test_its_own_module_with_the_hosts_compiler(existing):
    write_module(existing)
    adopt(existing, host_compiler(), "TFCI_TOOLCHAIN_GROUPS=")
    existing.tfci("wheel").expect(0)


@pytest.mark.slow
@pytest.mark.bazel
def test_a_real_run_in_the_official_layout(existing):
    shutil.copytree(WORKSPACES / "official" / "ci", existing.root / "ci")
    write_workspace(existing)
    configs = ("release_cpu_linux -c opt", "cuda_wheel -c opt", "linux_cpu_wheel_test //:who_test")
    existing.append(".bazelrc", "".join(f"build:{line}\n" for line in configs))
    fork = {
        "TFCI": "py311,linux_x86,no_docker,disk_cache",
        "TFCI_WHL_TARGET": "//:wheel",
        "TFCI_WHL_IMPORT_NAMES": "who",
        "TFCI_WHL_IMPORT_CODE": f"import who; assert who.COMPILER == {host_compiler()!r}",
        "PATH": f"{write_own_bazel(existing).parent}:{os.environ['PATH']}",
    }
    result = existing.tfci("wheel", **fork).expect(0)
    assert {result.steps[step] for step in ("audit", "import", "tests")} == {"passed"}
    (wheel,) = existing.wheels()
    assert (existing.root / "dist" / wheel.name).read_bytes() == wheel.read_bytes()


def debian_files(*packages):
    """Return the host's files of these packages and of all that they depend on."""
    if not shutil.which("dpkg-query"):
        missing("the image is made from the host's Debian packages")
    queue, files = list(packages), set()
    for package in queue:
        show = ["dpkg-query", "--show", "--showformat=${Depends}, ${Pre-Depends}", package]
        needs = subprocess.run(show, capture_output=True, text=True).stdout.split(",")
        names = (need.split()[0].partition(":")[0] for need in needs if need.strip())
        queue += [name for name in dict.fromkeys(names) if name not in queue]
        listed = subprocess.run(
            ["dpkg-query", "--listfiles", package], capture_output=True, text=True
        )
        files |= {Path(line) for line in listed.stdout.splitlines() if line.startswith("/")}
    files = {path for path in files if os.path.lexists(path) and "share" not in path.parts}
    return sorted({path.parent.resolve() / path.name for path in files} - {Path("/")})


@pytest.fixture
def image(docker, tmp_path):
    name = f"localhost/tfci-test-own:{os.urandom(4).hex()}"
    with tarfile.open(tmp_path / "root.tar", "w") as archive:
        for path in debian_files("base-files", "bash", "coreutils", "dash", "g++"):
            archive.add(path, recursive=False)
    subprocess.run(["docker", "import", tmp_path / "root.tar", name], check=True)
    yield name
    ours = subprocess.check_output(
        ["docker", "ps", "--all", "--quiet", f"--filter=ancestor={name}"]
    )
    for container in ours.split():
        subprocess.run(["docker", "rm", "--force", container], capture_output=True)
    subprocess.run(["docker", "rmi", "--force", name], capture_output=True)


@pytest.fixture
def bazelisk(tmp_path):
    """Return a folder with `bazelisk`, linked to the package's Node script as npm links it."""
    package = npm.folder_of("@bazel/bazelisk", locked_prefix("bazelisk"))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "bazelisk").symlink_to(package / "bazelisk.js")
    return tmp_path / "bin"


@pytest.mark.slow
@pytest.mark.bazel
@pytest.mark.container
def test_its_own_image_compiler_and_bazelisk(existing, image, bazelisk):
    write_workspace(existing)
    wrapper = write_own_bazel(existing)  # bazelisk takes it in place of a download.
    settings = (
        f"TFCI_TOOLCHAIN_GROUPS=\nTFCI_DOCKER_IMAGE={image}\nTFCI_BAZEL_BIN={bazelisk}/bazelisk"
    )
    adopt(existing, host_compiler(), settings)
    result = existing.tfci("wheel", TFCI=CONTAINER, USE_BAZEL_VERSION=wrapper).expect(0)
    assert result.record["engine"]["image"] == image
    assert (existing.root / "through-bazelisk").read_text() == "true\n"
    existing.append("envs/ci_default", f"EXPECTED_COMPILER={locked_compiler()}\n")
    locked = {"TFCI_TOOLCHAIN_GROUPS": "cc", "USE_BAZEL_VERSION": wrapper}
    existing.tfci("wheel", TFCI=CONTAINER, **locked).expect(0)
    absent = existing.tfci("wheel", TFCI=CONTAINER, TFCI_BAZEL_BIN="bazelisk")
    absent.expect(3, "TFCI_BAZEL_BIN=bazelisk does not run in the build environment")
