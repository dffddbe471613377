"""In the tests' venv, the wheel's code can import only what it declares or guards."""

import json
import subprocess
import venv

import pytest

from support import write_files
from tfci.backends.testing import dependencies

METADATA = """\
Requires-Dist: needed[more]
Requires-Dist: optional; extra == "fast"
Requires-Dist: demo[test]; extra == "all"
Requires-Dist: brought; extra == "test"
Requires-Dist: older; python_version < "3.8"
Provides-Extra: fast
Provides-Extra: all
Provides-Extra: test
"""
GUARD = "try:\n import brought\nexcept ImportError:\n brought = None\n"
# The body of a module of the wheel, whose function `use` is then called.
REFUSED = {
    "top": "import brought",
    "lazy": "def use():\n from brought import a",
    "marker": "import older",
    "namespace": "from shared import foreign",
    "by_name": "from importlib import import_module\ndef use(): import_module('brought')",
    "by_variable": "NAME = 'brought'\ndef use(): __import__(NAME)",
    "other_error": "try:\n import brought\nexcept KeyError:\n pass",
    "in_handler": "try:\n import absent\nexcept ImportError:\n import brought",
    "defined_in_try": "try:\n def use():\n  import brought\nexcept ImportError:\n pass",
    "guard_elsewhere": f"{GUARD}def use():\n import brought",
    "any_branch": "def use():\n if use:\n  import unsought",
    "last_resort": "def f():\n import brought\ndef use():\n try: f()\n except Exception: raise",
}
ALLOWED = {
    "declared": "import needed, deeper, optional, json\nfrom shared import ours",
    "guarded": GUARD,
    "suppressed": "import contextlib\nwith contextlib.suppress(ImportError):\n import brought",
    "flag": f"{GUARD}def use():\n if brought:\n  from brought import a",
    "leaves": f"{GUARD}def use():\n if not brought:\n  return\n import brought as again",
    "asks": "import sys\ndef use():\n if 'older' in sys.modules:\n  import older",
    "caller": "def f():\n import brought\ndef use():\n try: f()\n except ImportError: pass",
    "outer": "try:\n from .inner import use\nexcept ImportError:\n pass",
    "plugin": "import importlib, sys\ndef use(): importlib.import_module(sys.argv[1])",
    "testing": "import brought",
    "native": "import pickle, sys\ndef use(): pickle.loads(f'c{sys.argv[1]}\\na\\n.'.encode())",
}
TRY_EACH = """
import importlib, json, sys
import brought, older
said = {}
for name in sys.argv[2:]:
    try:
        getattr(importlib.import_module("demo." + name), "use", int)()
        said[name] = ""
    except ModuleNotFoundError as error:
        said[name] = str(error)
print(json.dumps(said))
"""


def add(site, name, files, metadata=""):
    info = f"{name}-1.dist-info"
    head = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"
    record = "".join(f"{path},,\n" for path in files)
    write_files(site, {**files, f"{info}/METADATA": head + metadata, f"{info}/RECORD": record})


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    root = tmp_path_factory.mktemp("a venv")
    venv.create(root, symlinks=True)
    (site,) = root.glob("lib/*/site-packages")
    files = {f"demo/{name}.py": code for name, code in (REFUSED | ALLOWED).items()}
    files["demo/inner.py"] = "import brought\ndef use():\n from brought import a"
    files["demo/warns.py"] = "import warnings\nwarnings.warn('old', stacklevel=2)"
    add(site, "demo", {**files, "demo/__init__.py": "", "demo/_core.so": "_ARRAY_API"}, METADATA)
    more = "Requires-Dist: deeper; extra == 'more'\n"
    add(site, "needed", {"needed/__init__.py": "", "shared/ours/__init__.py": ""}, more)
    add(site, "foreign", {"shared/foreign/__init__.py": ""})
    add(site, "numpy", {"numpy/__init__.py": "", "numpy/multiarray.py": "a = 1"})
    for name in ("deeper", "optional", "brought", "older", "unsought"):
        add(site, name, {f"{name}.py": "a = 1"})
    markers = {"python_version": "3.11", "python_full_version": "3.11.99"}
    dependencies.install(site, [site], name="demo", markers=markers)

    def run(code, *arguments):
        command = [root / "bin" / "python", "-I", "-c", code, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    return run


@pytest.fixture(scope="module")
def said(python):
    done = python(TRY_EACH, "brought", *REFUSED, *ALLOWED)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", REFUSED)
def test_an_import_that_would_fail_for_a_user_fails(said, name):
    assert "The wheel does not declare" in said[name]
    assert f"demo/{name}.py, line" in said[name]


@pytest.mark.parametrize("name", ALLOWED)
def test_what_is_declared_or_guarded_can_be_imported(said, name):
    assert said[name] == ""


def test_a_binary_cannot_bind_a_numpy_that_is_not_declared(python):
    assert python("import numpy.multiarray").returncode == 0
    # pickle imports from C, as an extension module does.
    done = python("import pickle; pickle.loads(b'cnumpy.multiarray\\na\\n.')")
    assert "does not declare numpy, which demo/_core.so imports" in done.stderr


def test_a_modules_warning_still_points_at_its_importer(python):
    assert python("import demo.warns").stderr.startswith("<string>:1: UserWarning")
