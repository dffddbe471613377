"""`tfci init` in an empty folder and among bare pybind11 sources."""

import pytest
import tomli
from hypothesis import given
from hypothesis import strategies as st

from harness import Project
from init_samples import BARE, MODULE, fill
from support import REPO
from tfci.adopt.init import make_plan
from tfci.adopt.init.pyproject import toml_value
from tfci.toolchain import lock

PYPROJECT = '[project]\nname = "demo"\nreadme = "README.md"\n'
STATIC = PYPROJECT + 'version = "1.0"\n'
DYNAMIC = PYPROJECT + 'dynamic = ["version"]\n'


def plan(project, files):
    base = {"pyproject.toml": STATIC, "README.md": "Demo\n", "core.cc": MODULE.format("_core")}
    files = {name: text for name, text in (base | files).items() if text is not None}
    return make_plan(fill(project, files).root, lock.load(), cuda=False)


def overlay(made):
    return tomli.loads(made.files["wheel.toml"])["project"]


def test_it_copies_the_shipped_files_and_never_overwrites(project):
    fill(project, {"README.md": "Mine\n", "envs/py311": "TFCI_PYTHON_VERSION=3.11 # mine\n"})
    (project.root / ".bazelrc").symlink_to("missing")
    project.tfci("init", "--dry-run").expect(0, "would write BUILD")
    assert not (project.root / "BUILD").exists()
    project.tfci("init").expect(0, "kept  README.md", "kept  envs/py311", "kept  .bazelrc")
    assert (project.root / "README.md").read_text() == "Mine\n"
    assert not (project.root / "missing").exists()
    for name in ("envs/linux_x86", "envs/py312", "ci/wheel.sh", ".bazelversion"):
        assert (project.root / name).read_bytes() == (REPO / name).read_bytes()
    assert "tensorflow" not in (project.root / "envs" / "ci_default").read_text()
    assert "wrote" not in project.tfci("init").expect(0).text


@pytest.mark.parametrize(
    ("files", "target"),
    [
        ({}, "_core"),
        ({"demo/__init__.py": ""}, "demo/_core"),
        ({"demo/__init__.py": "from _core import f"}, "_core"),
        ({"demo/__init__.py": "import os, _core as c"}, "_core"),
        ({"src/demo/__init__.py": "from ._core import *"}, "src/demo/_core"),
        ({"demo/__init__.py": "from .a import (\n  b,\n  _core,\n)"}, "demo/a/_core"),
        ({"demo/__init__.py": "", "demo/a/b.py": "from .. import _core"}, "demo/_core"),
        ({"demo/__init__.py": "", "demo/a/_core.pyi": ""}, "demo/a/_core"),
        ({"a/__init__.py": "", "demo/__init__.py": "import demo._core"}, "demo/_core"),
        ({"demo/__init__.py": "", "core.cc": MODULE.format("demo")}, "demo/demo"),
    ],
)
def test_a_module_goes_where_it_is_imported_from(project, files, target):
    assert f'pybind_extension(\n    name = "{target}",' in plan(project, files).files["BUILD"]


def test_only_the_products_sources_are_built(project):
    strangers = {
        "tests/helper.cc": "",
        "examples/other.cc": MODULE.format("other"),
        "tool.cc": "int main() {}",
        "env/pyvenv.cfg": "",
        "env/lib/site.cc": "",
        "build/generated.cc": "",
        "extern/pb/include/pybind11/pybind11.h": "",
        "extern/pb/more.cc": MODULE.format("vendored"),
        "util/math.h": "",
    }
    ours = {
        "a.cc": '#include <math.h>\n/*\nPYBIND11_MODULE(no, m)\n*/\n#include "b.cc"',
        "b.cc": "",
    }
    made = plan(project, strangers | ours)
    assert 'srcs = ["a.cc"]' in made.files["BUILD"]
    assert 'textual_hdrs = glob(["b.cc"])' in made.files["BUILD"]
    assert made.files["BUILD"].count("pybind_extension(") == 1
    assert "includes" not in made.files["BUILD"]
    assert made.files[".bazelignore"].split() == ["build", "build_output", "env", "extern/pb"]
    assert "cuda" not in made.files["BUILD"] + made.files["envs/ci_default"]


def test_cuda_sources_bring_the_cuda_group(project):
    made = plan(project, {"kernel.cu": ""})
    assert 'cuda_library(\n    name = "cuda_sources"' in made.files["BUILD"]
    assert 'GROUPS="cc pybind11 cuda"' in made.files["envs/ci_default"]


@pytest.mark.parametrize(
    "files", [{"demo/__init__.py": '__version__: str = "1.2"'}, {"VERSION": "1.2\n"}]
)
def test_a_dynamic_version_is_read_by_the_build(project, files):
    made = plan(project, {"pyproject.toml": DYNAMIC, **files})
    assert f'version_file = "{next(iter(files))}"' in made.files["BUILD"]
    assert "wheel.toml" not in made.files


def test_what_the_build_will_lack_is_named(project):
    table = 'dynamic = ["version", "keywords"]\ndependencies = ["six"]\nrequires-python = ">=3.13"'
    made = plan(project, {"pyproject.toml": PYPROJECT + table})
    assert overlay(made) == {"version": "0.0.0"}
    for phrase in ("keywords is dynamic", "No version was found", "tfci lock --pypi six"):
        assert phrase in " ".join(made.notes)
    assert made.python == "py313"


def test_a_version_from_git_is_the_latest_tag(project):
    project.git("init", "--quiet")
    project.commit("Start")
    project.git("tag", "v4.2")
    assert overlay(plan(project, {"pyproject.toml": DYNAMIC})) == {"version": "4.2"}


def test_crlf_and_a_bom_change_nothing(project, tmp_path):
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in BARE.items()}
    roots = fill(project, BARE).root, fill(Project(tmp_path / "saved"), saved).root
    clean, other = (make_plan(root, lock.load(), cuda=False) for root in roots)
    assert clean == other


@given(st.recursive(st.text(), lambda v: st.lists(v) | st.dictionaries(st.text(), v), max_leaves=8))
def test_any_text_stays_text_in_toml(value):
    assert tomli.loads(f"key = {toml_value(value)}") == {"key": value}


@pytest.mark.parametrize(
    ("files", "phrase"),
    [
        ({"pure.py": ""}, "has a PYBIND11_MODULE"),
        ({"pure.py": "", "pyproject.toml": "[tool.ruff]"}, "[build-system]"),
        ({"core.cc": MODULE.format("a"), "CMakeLists.txt": ""}, "scikit-build-core"),
        ({"core.cc": MODULE.format("a"), "meson.build": ""}, "meson-python"),
        ({"plain.c": "", "CMakeLists.txt": "", "pyproject.toml": STATIC}, "scikit-build-core"),
        ({"py/src/core.cc": MODULE.format("a"), "py/setup.py": ""}, "built by py/setup.py"),
        ({"core.cc": MODULE.format("a"), "pyproject.toml": "[project"}, "not valid TOML"),
        ({"core.cc": MODULE.format("a"), "envs": ""}, "is in the way"),
        ({"a.cc": MODULE.format("a"), "pyproject.toml": STATIC + "requires-python = '3'"}, "range"),
    ],
)
def test_a_refusal_writes_nothing(project, files, phrase):
    fill(project, files).tfci("init").expect(2, phrase)
    assert {path.name for path in project.root.iterdir()} == {name.split("/")[0] for name in files}
