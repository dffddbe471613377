"""Projects for `tfci init` to read."""

MODULE = "#include <pybind11/pybind11.h>\nPYBIND11_MODULE({}, m) {{}}\n"

# Bare pybind11 sources, with most of what `init` must see through.
BARE = {
    "pyproject.toml": """[project]
name = "Old.Style"
dynamic = ["version"]
dependencies = ["numpy"]
scripts = {old = "old:main"}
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
    "api/old/twice.h": 'extern "C" int twice(int n);\n',
    "api/BUILD": 'load("@elsewhere//:defs.bzl", "rule")\n',
    "python/old/__init__.py": '__version__ = "2.5"\n\n\ndef main():\n    print(__version__)\n',
    "python/old/impl/__init__.py": "from . import _fast\n",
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


# A C extension that setuptools builds. Its packages are listed, and so are its tests.
WITH_BACKEND = {
    "setup.py": """from setuptools import Extension, setup

setup(ext_modules=[Extension("own._fast", ["fast.c"], define_macros=[("ANSWER", "42")])])
""",
    "pyproject.toml": """[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[project]
name = "own"
version = "1.0"
readme = "README.md"
requires-python = ">=3.11"

[tool.setuptools]
packages = ["own"]

[tool.cibuildwheel]
test-requires = "pytest"
test-command = "pytest {project}/checks"
""",
    "README.md": "A C extension.\n",
    "own/__init__.py": "from own._fast import answer\n",
    "fast.c": """#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_fast"};
PyMODINIT_FUNC PyInit__fast(void) {
  PyObject *module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "answer", ANSWER);
  return module;
}
""",
    "checks/test_answer.py": "import own\n\ndef test_answer():\n    assert own.answer == 42\n",
}


def fill(project, files):
    for name, text in files.items():
        project.write(name, text)
    return project
