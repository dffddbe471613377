"""The shape of the framework's Python package. It is read, not imported, so it need not be built."""

import shutil
import subprocess
import sys

import pytest

from support import REPO

LINT = "from importlinter.cli import lint_imports_command as main; main()"
# Imports inside functions and those only for type checks count too.
SORT = """
import graphlib, grimp
graph = grimp.build_graph("tensorflow", cache_dir=None)
imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 150
"""


def check(program, folder):
    config = f"--config={REPO / 'tensorflow' / 'importlinter.toml'}"
    command = [sys.executable, "-c", program, "--no-cache", config]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("program", [LINT, SORT], ids=["layers", "circles"])
def test_the_package_is_in_shape(program):
    done = check(program, REPO)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("program", "module"),
    [(LINT, "tensorflow.python.client.session"), (SORT, "tensorflow.python.framework.graph")],
    ids=["upwards", "circle"],
)
def test_a_wrong_import_is_caught(tmp_path, program, module):
    skipped = shutil.ignore_patterns("__pycache__", "*.cc", "*.h", "tests", "tools")
    package = shutil.copytree(REPO / "tensorflow", tmp_path / "tensorflow", ignore=skipped)
    with open(package / "python" / "framework" / "tensor.py", "a") as file:
        file.write(f"\n\ndef late():\n    import {module}\n")
    done = check(program, tmp_path)
    assert done.returncode == 1
    assert module in done.stdout + done.stderr
