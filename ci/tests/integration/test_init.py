"""`tfci init`: what it finds, what it writes, and that the result builds."""

import contextlib
import json
import subprocess
import zipfile

import pytest
import tomli
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness import Project, locked_prefix
from support import REPO
from tfci.adopt.init import make_plan
from tfci.adopt.init.metadata import toml_value
from tfci.toolchain import lock

MODULE = "#include <pybind11/pybind11.h>\nPYBIND11_MODULE({}, m) {{}}\n"
PYPROJECT = '[project]\nname = "demo"\nreadme = "README.md"\n'
STATIC = PYPROJECT + 'version = "1.0"\n'
DYNAMIC = PYPROJECT + 'dynamic = ["version"]\n'
# A setup.py project with most of what `init` must see through.
LEGACY = {
    "setup.py": """
from setuptools import Extension, setup
__version__ = "2.5"
setup(name="Old.Style", version=__version__, install_requires=["numpy"], author="A \\"B\\"",
      entry_points={"console_scripts": ["old = old:main"]},
      ext_modules=[Extension("old.impl._fast", ["cpp/bind.cpp", "cpp/twice.c"])])
""",
    "LICENSE": "Terms.\n",
    "cpp/bind.cpp": """#include <pybind11/pybind11.h>
#include <old/twice.h>
#define STRINGIFY(x) #x
#define MACRO_STRINGIFY(x) STRINGIFY(x)
PYBIND11_MODULE(_fast, m) {
  m.def("twice", &twice);
  m.attr("version") = MACRO_STRINGIFY(VERSION_INFO);
}
""",
    "cpp/twice.c": '#include "cpp/factor.inc"\nint twice(int n) { return FACTOR * n; }\n',
    "cpp/factor.inc": "#define FACTOR 2\n",
    "cpp/windows.cpp": "#include <windows.h>\n",
    "api/old/twice.h": 'extern "C" int twice(int n);\n',
    "api/BUILD": 'load("@elsewhere//:defs.bzl", "rule")\n',
    "python/old/__init__.py": '__version__ = "2.5"\n',
    "python/old/impl/__init__.py": "",
    "python/old/table.json": "[21]",
    "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef answer():\n    return 42\n",
    "tests/unit/twice_test.py": """import importlib.resources, json, old
from old.impl import _fast

def test_twice(answer):
    (half,) = json.loads(importlib.resources.files(old).joinpath("table.json").read_text())
    assert _fast.twice(half) == answer
    assert _fast.version == old.__version__
""",
}


@pytest.fixture
def project(tmp_path):
    with contextlib.closing(Project(tmp_path / "My Project")) as made:
        yield made


def fill(project, files):
    for name, text in files.items():
        project.write(name, text)
    return project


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


@pytest.mark.parametrize("files", [{}, LEGACY], ids=["empty", "setup.py"])
def test_what_it_writes_passes_the_linters(project, files):
    fill(project, files).tfci("init", "--cuda").expect(0)
    tools = locked_prefix("lint") / "bin"
    subprocess.run(
        [tools / "buildifier", "-mode=check", "BUILD", "WORKSPACE"], cwd=project.root, check=True
    )
    subprocess.run([tools / "shellcheck", *project.root.glob("ci/*.sh")], check=True)
    job = yaml.safe_load((project.root / ".github/workflows/tfci.yml").read_text())["jobs"]["wheel"]
    for python in job["strategy"]["matrix"]["python"]:
        listing = job["env"]["TFCI"].replace("${{ matrix.python }}", python)
        project.tfci("wheel", "--dry-run", TFCI=listing).expect(0, ", cuda\n")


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
        ({"setup.py": "Extension('a._C')", "core.cc": MODULE.format("NAME")}, "a/_C"),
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
    ("tool", "files"),
    [
        ('[tool.hatch.version]\npath = "v.py"', {"v.py": "VERSION = '1.2'"}),
        ('[tool.setuptools.dynamic]\nversion = {file = "V"}', {"V": "1.2\n"}),
        ('[tool.setuptools.dynamic]\nversion = {attr = "d.v.V"}', {"src/d/v.py": 'V = "1.2"'}),
        ("", {"demo/__init__.py": '__version__: str = "1.2"'}),
        ("", {"VERSION": "1.2\n"}),
    ],
)
def test_a_dynamic_version_is_read_by_the_build(project, tool, files):
    made = plan(project, {"pyproject.toml": DYNAMIC + tool, **files})
    assert f'version_file = "{next(iter(files))}"' in made.files["BUILD"]
    assert "wheel.toml" not in made.files


def test_a_source_archive_gives_what_is_dynamic(project):
    pyproject = PYPROJECT + 'dynamic = ["version", "dependencies", "optional-dependencies"]'
    info = "Name: demo\nVersion: 3.1\nRequires-Dist: six\nRequires-Dist: mock; extra == 'test'\n"
    made = plan(project, {"pyproject.toml": pyproject, "PKG-INFO": info, "VERSION": "9"})
    extras = {"test": ["mock"]}
    assert overlay(made) == {
        "version": "3.1",
        "dependencies": ["six"],
        "optional-dependencies": extras,
    }
    assert any("tfci lock --pypi mock six" in note for note in made.notes)


def test_a_version_from_git_is_the_latest_tag(project):
    project.git("init", "--quiet")
    project.commit("Start")
    project.git("tag", "v4.2")
    assert overlay(plan(project, {"pyproject.toml": DYNAMIC})) == {"version": "4.2"}


def test_setup_cfg_is_read_and_setup_py_is_never_run(project):
    files = {
        "pyproject.toml": None,
        "setup.cfg": "[metadata]\nname = cfg\n[options]\npython_requires = >=3.13\n",
        "setup.py": f"open({str(project.root / 'ran')!r}, 'w')\n"
        "setup(install_requires=read(), project_urls=7)",
    }
    made = plan(project, files)
    assert not (project.root / "ran").exists()
    assert overlay(made).items() >= {"name": "cfg", "version": "0.0.0"}.items()
    assert "Cannot read install_requires" in " ".join(made.notes)
    assert "No version was found" in " ".join(made.notes)
    assert "python: [py313, py314]" in made.files[".github/workflows/tfci.yml"]


def test_crlf_and_a_bom_change_nothing(project, tmp_path):
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in LEGACY.items()}
    roots = fill(project, LEGACY).root, fill(Project(tmp_path / "saved"), saved).root
    clean, other = (make_plan(root, lock.load(), cuda=False) for root in roots)
    assert clean == other


@given(st.recursive(st.text(), lambda v: st.lists(v) | st.dictionaries(st.text(), v), max_leaves=8))
def test_any_text_stays_text_in_toml(value):
    assert tomli.loads(f"key = {toml_value(value)}") == {"key": value}


@pytest.mark.parametrize(
    ("files", "phrase"),
    [
        ({"pure.py": ""}, "has a PYBIND11_MODULE"),
        ({"core.cc": MODULE.format("a"), "pyproject.toml": "[project"}, "not valid TOML"),
        ({"core.cc": MODULE.format("a"), "envs": ""}, "is in the way"),
        ({"a.cc": MODULE.format("a"), "pyproject.toml": STATIC + "requires-python = '3'"}, "range"),
    ],
)
def test_a_refusal_writes_nothing(project, files, phrase):
    fill(project, files).tfci("init").expect(2, phrase)
    assert {path.name for path in project.root.iterdir()} == files.keys()


def members(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}


@pytest.mark.slow
@pytest.mark.bazel
def test_a_setup_py_project_builds_and_follows_its_version(project):
    fill(project, LEGACY).tfci("init").expect(0, "old.impl._fast")
    project.tfci("wheel").expect(0)
    files = members(*project.wheels())
    code = {name for name in files if name.startswith("old/")}
    assert code == {
        "old/__init__.py",
        "old/impl/__init__.py",
        "old/impl/_fast.so",
        "old/table.json",
    }
    assert b"Requires-Dist: numpy" in files["old_style-2.5.dist-info/METADATA"]
    assert b"old = old:main" in files["old_style-2.5.dist-info/entry_points.txt"]
    assert files["old_style-2.5.dist-info/licenses/LICENSE"] == b"Terms.\n"
    project.tfci("pycpp").expect(0)
    for name in ("setup.py", "python/old/__init__.py"):
        project.write(name, LEGACY[name].replace("2.5", "2.6"))
    project.tfci("wheel").expect(0, "old_style-2.6-")
    project.write("setup.py", "")
    project.tfci("wheel").expect(1, "Correct `version_pattern`")
    project.write("setup.py", LEGACY["setup.py"])
    project.append("wheel.toml", 'dynamic = ["keywords"]\n')
    project.tfci("wheel").expect(1, "leaves keywords dynamic")


@pytest.mark.slow
@pytest.mark.bazel
def test_the_cuda_sample_is_compiled_and_audited(project):
    project.tfci("init", "--cuda").expect(0, "runs only if a test finds a GPU")
    project.tfci("wheel", "--check-reproducible").expect(0)
    report = project.tfci("audit", "--json", *project.wheels()).expect(0).stdout
    assert json.loads(report)["wheels"][0]["platform_tag"] == "manylinux_2_17_x86_64"
    for architecture in ("sm_75", "sm_80", "sm_90", "compute_90"):
        assert architecture in report
    # The module itself may be a .cu file.
    source = project.root / "src" / "my_project" / "core.cc"
    source.rename(source.with_suffix(".cu"))
    project.append("src/my_project/core.cu", "static_assert(sizeof(VERSION_INFO) == 6);\n")
    (project.root / "BUILD").unlink()
    project.tfci("init").expect(0, "wrote BUILD")
    project.tfci("wheel").expect(0)
