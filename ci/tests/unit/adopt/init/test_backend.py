"""`tfci init` in a project that has a build backend."""

import pytest

from init_samples import MODULE, WITH_BACKEND, fill
from tfci.adopt.init import make_plan
from tfci.toolchain import lock

WORKFLOW = ".github/workflows/tfci.yml"
DRIVERS = {f"ci/{name}.sh" for name in ("bisect", "debug_tfci", "tfci", "upload", "wheel")}
PROJECT = '[project]\nname = "demo"\nversion = "1"\n'
SETUPTOOLS = '[build-system]\nrequires = []\nbuild-backend = "setuptools.build_meta"\n'
SOURCE = {"core.cc": MODULE.format("_core")}


def planned(project, files):
    return make_plan(fill(project, files).root, lock.load(), cuda=False)


def system(backend):
    return f'[build-system]\nrequires = []\nbuild-backend = "{backend}"\n'


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": "raise SystemExit(setup(ext_modules=[]))", **SOURCE},
        {"pyproject.toml": system("scikit_build_core.build"), "CMakeLists.txt": "", **SOURCE},
        {"pyproject.toml": "\ufeff" + system("mesonpy").replace("\n", "\r\n"), "meson.build": ""},
        {"pyproject.toml": PROJECT + "[tool.setuptools]\npy-modules = []", **SOURCE},
        {"pyproject.toml": PROJECT, "src/demo.py": ""},
        {"pyproject.toml": "", "setup.cfg": "[metadata]\n[options]\npackages = demo"},
    ],
    ids=["setup.py", "cmake", "meson", "tool.setuptools", "only-project", "setup.cfg"],
)
def test_it_writes_only_an_env_file_drivers_and_the_workflow(project, files):
    assert planned(project, files).files.keys() == {"envs/ci_default", WORKFLOW, *DRIVERS}


def test_the_env_file_chooses_the_backend_and_overrides_nothing(project):
    lines = planned(project, WITH_BACKEND).files["envs/ci_default"].splitlines()
    assert [line for line in lines if line and line[0] != "#"] == ["TFCI_BUILD_BACKEND=pep517"]


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": PROJECT},
        {"pyproject.toml": SETUPTOOLS + PROJECT},
        {"pyproject.toml": PROJECT, "setup.py": "setup(ext_modules=[fast])"},
        {"setup.py": "setup(name='demo')"},
    ],
)
def test_setuptools_gets_no_folder_that_it_would_take_for_a_package(project, files):
    made = planned(project, {"demo.py": "", **files})
    assert made.files.keys() == {WORKFLOW, *DRIVERS}
    assert "envs/ is left out" in " ".join(made.notes)


def test_it_suggests_no_python_that_cibuildwheel_skips(project):
    table = WITH_BACKEND["pyproject.toml"] + 'skip = "cp311-* cp314-*"\n'
    made = planned(project, {**WITH_BACKEND, "pyproject.toml": table})
    assert made.python == "py312"


@pytest.mark.parametrize("workspace", ["", 'load("@tfci//:workspace.bzl", "tfci_workspace")'])
def test_a_workspace_beside_a_backend_stays_with_bazel(project, workspace):
    made = planned(project, {**WITH_BACKEND, **SOURCE, "WORKSPACE": workspace, "BUILD": ""})
    assert "TFCI_WHL_TARGET=//:wheel" in made.files["envs/ci_default"]
    assert "pep517" not in made.files["envs/ci_default"]


def test_a_second_run_writes_nothing_and_cuda_is_refused(project):
    fill(project, WITH_BACKEND).tfci("init", "--cuda").expect(2, "has a build backend")
    assert not (project.root / "ci").exists()
    project.tfci("init").expect(0, "wrote envs/ci_default", "TFCI must name a Python")
    again = project.tfci("init", cwd=project.root / "own").expect(0).text
    assert "wrote" not in again
    assert "kept" not in again
