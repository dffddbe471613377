"""The toolkit's shape: its layers, no import circle, and a core that knows no backend."""

import graphlib
import shutil
import subprocess
import sys

import grimp
import pytest

from support import REPO

PACKAGE = REPO / "ci" / "tfci"


def lint_imports(folder):
    code = "from importlinter.cli import lint_imports_command as main; main()"
    command = [sys.executable, "-c", code, "--no-cache", f"--config={REPO / 'pyproject.toml'}"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_each_layer_imports_only_those_below_it():
    done = lint_imports(PACKAGE.parent)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "text"), [("runner/up.py", "def f():\n    import tfci.engine\n"), ("loose.py", "")]
)
def test_an_import_upwards_or_a_loose_module_is_caught(tmp_path, name, text):
    shutil.copytree(PACKAGE, tmp_path / "tfci", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "tfci" / name).write_text(text)
    done = lint_imports(tmp_path)
    assert done.returncode == 1
    assert "tfci." + name.removesuffix(".py").replace("/", ".") in done.stdout


def test_there_is_no_import_circle():
    """Imports inside functions and those only for type checks count too."""
    graph = grimp.build_graph("tfci", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 200


@pytest.mark.parametrize("package", ["runner", "engine"])
def test_the_core_does_not_name_bazel(package):
    files = list((PACKAGE / package).glob("**/*.py"))
    assert files
    assert [path.name for path in files if "bazel" in path.read_text().lower()] == []
