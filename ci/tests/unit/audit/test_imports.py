"""Imports of the wheel's own modules, of other packages and of the standard library."""

import pytest

from .findings import INFO, INIT, found, only

GUARDED = "try:\n    {}\nexcept ImportError:\n    pass\n"
EXPLAINED = "try:\n    {}\nexcept ImportError:\n    raise ImportError('Install it.')\n"


@pytest.mark.parametrize(
    "code",
    [
        "from .shapes import area",
        "from . import shapes",
        "from . import (\n    shapes as s,  # A comment.\n)",
        "from demo import \\\n    shapes",
        "import os, demo.shapes.round as r",
        "from .shapes import *",
        "import sys\nsys.modules[__name__ + '.old'] = sys\nfrom .shapes import area",
        '"""Say\nimport nothing\n"""\r\nfrom . import shapes\r\n',
        "\ufefffrom . import shapes",
        "from . import shapes\ndef __getattr__(name): return globals()[name]",
        "try:\n    from . import shapes\nexcept KeyError:\n    pass",
        EXPLAINED.format("from .shapes import area"),
        "import sys\nif sys.version_info >= (3, 12):\n    from .shapes import area",
        "import sys\nif sys.platform == 'win32':\n    pass\nelse:\n    from .shapes import area",
    ],
)
def test_a_missing_module_that_always_runs(tmp_path, code):
    only(found(tmp_path, {INIT: code}), "error [missing-module]", "demo.shapes", "`import demo`")
    assert (
        found(
            tmp_path,
            {INIT: code, "demo/shapes/__init__.py": "area = 1", "demo/shapes/round.py": ""},
        )
        == []
    )


@pytest.mark.parametrize(
    "code",
    [
        GUARDED.format("from . import shapes"),
        "try:\n    from . import shapes\nexcept (OSError, Exception):\n    shapes = None",
        "import contextlib\nwith contextlib.suppress(ImportError):\n    from . import shapes",
        "import typing\nif typing.TYPE_CHECKING:\n    from .shapes import Area",
        "import os\nif os.environ.get('X'):\n    from . import shapes",
        "if __name__ == '__main__':\n    from . import shapes",
        "import sys\nif sys.version_info[:2] < (3, 11):\n    from . import shapes",
        "'''\nfrom . import shapes\n'''",
        "shapes = 1\nfrom . import shapes as \\\n    other",
        "shapes = 1\nfrom . import (shapes as  # A comment.\n    other)",
        "shapes = 1\nfrom . import shapes",
        "from os.path import *\nfrom . import shapes",
        "def __getattr__(name): ...\nfrom . import shapes",
        "import sys, os\nsys.modules['demo.shapes'] = os\nimport demo.shapes",
        "import sys\nfor n in NAMES:\n    sys.modules[f'demo.{n}'] = sys\nimport demo.shapes",
        "__path__.append('/elsewhere')\nfrom .shapes import area",
        "__path__ = __import__('pkgutil').extend_path(__path__, __name__)\nimport demo.shapes",
    ],
)
def test_an_import_that_does_no_harm(tmp_path, code):
    assert found(tmp_path, {INIT: code}) == []


def test_the_way_to_a_fault_is_followed(tmp_path):
    files = {
        "demo/a.py": "import demo.b.c",
        "demo/b/__init__.py": "from ..gone import x",
        "demo/b/c.py": "",
    }
    only(found(tmp_path, {**files, INIT: "from . import a"}), "error", "demo/b/__init__.py: Line 1")
    for code in (
        "",
        GUARDED.format("from . import a"),
        "def f():\n    from . import a",
        "'''\nimport demo.a\n'''",
    ):
        only(found(tmp_path, {**files, INIT: code}), "warning", "`import demo.b` fails")
    script = {f"{INFO}/entry_points.txt": "[console_scripts]\ngo = demo.a:demo"}
    only(found(tmp_path, files | script), "error", "the script `go` fails")


def test_a_private_module_counts_only_if_something_needs_it(tmp_path):
    files = {"demo/_windows.py": "from . import _console"}
    assert found(tmp_path, files) == []
    assert found(tmp_path, files | {INIT: "if WINDOWS:\n    from . import _windows"}) == []
    only(found(tmp_path, files | {"demo/api.py": "from . import _windows"}), "warning")


def test_an_import_in_a_function_is_a_warning(tmp_path):
    lines = found(tmp_path, {INIT: "def main():\n    from .cli import run"})
    only(lines, "warning [missing-module]", "Line 2", "when it is called")


def test_a_branch_for_one_system_is_judged_for_the_wheels_system(tmp_path):
    files = {INIT: "import os\nif os.name == 'nt':\n    from . import _console"}
    assert found(tmp_path, files, tag="py3-none-manylinux_2_17_x86_64") == []
    only(found(tmp_path, files, tag="py3-none-win_amd64"), "error [missing-module]")
    only(found(tmp_path, files), "warning [missing-module]", "on Windows")


def test_a_name_that_a_module_lacks(tmp_path):
    files = {INIT: "from .util import area"}
    only(found(tmp_path, files | {"demo/util.py": ""}), "error [missing-module]", "demo.util.area")
    for code in ("area = 1", "from math import *", "globals().update(load())"):
        assert found(tmp_path, files | {"demo/util.py": code}) == []


def test_a_name_is_followed_through_star_imports(tmp_path):
    files = {
        INIT: "from .a import *",
        "demo/a.py": "def area(): ...",
        "demo/api.py": "from . import area",
    }
    assert found(tmp_path, files) == []
    only(found(tmp_path, files | {"demo/a.py": ""}), "warning", "demo.area")


def test_tests_vendored_code_and_data_are_passed_over(tmp_path):
    paths = ("demo/tests/test_a.py", "demo/_vendor/x.py", "demo/examples/y.py", "demo/a-b/z.py")
    assert found(tmp_path, dict.fromkeys(paths, "import demo.gone\nimport absent\nprint 1")) == []


def test_a_namespace_package_may_be_shared(tmp_path):
    files = {INIT: None, "acme/shapes/__init__.py": "import acme.base"}
    assert found(tmp_path, files, requires=["acme-base"]) == []
    files["acme/shapes/__init__.py"] = "import acme.shapes.base"
    only(found(tmp_path, files, requires=["six"]), "error", "acme.shapes.base")


def test_a_package_may_be_split_over_distributions(tmp_path):
    files = {INIT: "import demo.widgets"}
    assert found(tmp_path, files, requires=["demo-widgets"]) == []
    assert found(tmp_path, files, requires=["demo-addons==1.0"]) == []
    only(found(tmp_path, files, requires=["demo-core==2.5"]), "warning [missing-module]")
    only(found(tmp_path, files, requires=["demo[x]; extra == 'all'", "numpy"]), "error")


def test_import_name_is_a_promise(tmp_path):
    head = "Metadata-Version: 2.5\nName: demo\nVersion: 1.0\nImport-Name: demo\n"
    assert found(tmp_path, {f"{INFO}/METADATA": head}) == []
    only(found(tmp_path, {f"{INFO}/METADATA": head + "Import-Name: more\n"}), "error", "more")


def test_newer_syntax_than_this_pythons_hides_nothing(tmp_path):
    code = "type A = int\ndef f[T](x: T): ...\nx = t'{f}'\nfrom . import gone\nfrom .a import b\n"
    only(found(tmp_path, {INIT: code}, python=">=3.14")[-1:], "error [missing-module]", "demo.")
    assert (
        found(tmp_path, {INIT: code, "demo/gone.py": "", "demo/a.py": "b = 1"}, python=">=3.14")
        == []
    )


@pytest.mark.parametrize(
    ("module", "requirement"),
    [
        ("yaml", "PyYAML"),
        ("dateutil.tz", "python-dateutil"),
        ("PIL", "pillow"),
        ("urllib3", "requests"),
    ],
)
def test_an_undeclared_import(tmp_path, module, requirement):
    files = {INIT: f"import {module}"}
    assert found(tmp_path, files, requires=[requirement]) == []
    assert found(tmp_path, {INIT: GUARDED.format(files[INIT])}) == []
    assert found(tmp_path, {INIT: EXPLAINED.format(files[INIT]) + files[INIT]}) == []
    only(found(tmp_path, files), "error [undeclared-import]", module.partition(".")[0])
    only(found(tmp_path, files, requires=["numpy"]), "error [undeclared-import]")
    only(found(tmp_path, files, requires=["unheard-of"]), "warning [undeclared-import]")


def test_a_requirement_counts_only_where_its_marker_holds(tmp_path):
    files = {INIT: "import tomli"}
    lines = found(tmp_path, files, python=">=3.10", requires=["tomli; python_version < '3.11'"])
    only(lines, "error [undeclared-import]", "on Python 3.11 and later")
    only(found(tmp_path, files, requires=["tomli; extra == 'toml'"]), "error", "only an extra")


def test_modules_for_an_extra_or_a_host(tmp_path):
    files = {"demod/__init__.py": "import aiohttp", "demo/pytest_plugin.py": "import pytest"}
    assert found(tmp_path, files, requires=["aiohttp; extra == 'd'"]) == []
    only(
        found(tmp_path, {"demo/api.py": "import aiohttp"}), "warning", "aiohttp (demo.api, line 1)"
    )
    only(
        found(tmp_path, {INIT: "import httpx"}, metadata="Summary: Events for HTTPX.\n"), "warning"
    )


def test_a_script_on_the_side_may_need_more_than_the_project_does(tmp_path):
    def run(script):
        points = f"[console_scripts]\n{script} = demo.cli:yaml"
        return found(tmp_path, {"demo/cli.py": "import yaml", f"{INFO}/entry_points.txt": points})

    only(run("demo"), "error [undeclared-import]", "the script `demo`")
    only(run("demo-viewer"), "warning [undeclared-import]")


def test_a_vendored_folder_on_the_path(tmp_path):
    files = {INIT: "import gearbox", "demo/_vendor/gearbox.py": ""}
    only(found(tmp_path, files), "error [undeclared-import]")
    files[INIT] = "import sys\nsys.path.insert(0, __path__[0] + '/_vendor')\nimport gearbox"
    assert found(tmp_path, files) == []


@pytest.mark.parametrize(
    ("code", "bad", "good", "where"),
    [
        ("import tomllib", ">=3.9", ">=3.11", "Python 3.9 to 3.10"),
        ("from typing import Any, Self", ">=3.10", ">=3.11", "Python 3.10"),
        ("import dataclasses", ">=3.6", ">=3.7", "Python 3.6"),
        ("import imp", ">=3.12", ">=3.8,<3.12", "imp"),
    ],
)
def test_the_standard_library_of_each_python(tmp_path, code, bad, good, where):
    only(found(tmp_path, {INIT: code}, python=bad), "error [standard-library]", where)
    assert found(tmp_path, {INIT: code}, python=good) == []


def test_a_backport_or_a_version_check_is_enough(tmp_path):
    code = (
        "import sys\nif sys.version_info >= (3, 11):\n    import tomllib\nelse:\n    import tomli"
    )
    requires = ["tomli; python_version < '3.11'"]
    assert found(tmp_path, {INIT: code}, python=">=3.9", requires=requires) == []
    only(found(tmp_path, {INIT: code}, python=">=3.9"), "error", "tomli", "3.9 to 3.10")
    assert found(tmp_path, {INIT: "import cgi"}, requires=["legacy-cgi"]) == []


def test_a_python_that_the_wheel_does_not_name_gets_a_warning(tmp_path):
    only(found(tmp_path, {INIT: "import cgi"}), "warning [standard-library]", "3.13 and later")
    classifier = "Classifier: Programming Language :: Python :: 3.13\n"
    only(found(tmp_path, {INIT: "import cgi"}, metadata=classifier), "error")


def test_a_module_of_another_system(tmp_path):
    only(found(tmp_path, {INIT: "import fcntl"}, tag="py3-none-win_amd64"), "error", "fcntl")
    assert found(tmp_path, {INIT: "import fcntl"}) == []
