"""The plan for a project that its own PEP 517 backend builds."""

from __future__ import annotations

import re
from pathlib import Path

from tfci.adopt import cibuildwheel
from tfci.adopt.init.plan import Plan
from tfci.adopt.init.pyproject import Table, read_pyproject, value_at
from tfci.adopt.init.tree import read_text
from tfci.adopt.init.workflow import WORKFLOW, add_workflow, supported_pythons
from tfci.base.errors import UsageError
from tfci.platforms import DEFAULT, TARGETS
from tfci.settings.variables import Build


def declares_backend(root: Path) -> bool:
    document = read_pyproject(root)
    configures_setuptools = value_at(document, "tool.setuptools") is not None
    return "build-system" in document or configures_setuptools or (root / "setup.py").is_file()


def has_metadata(root: Path) -> bool:
    """Whether setuptools would find a project here, though nothing names it as the backend."""
    if not (root / "pyproject.toml").is_file():
        return False
    return "project" in read_pyproject(root) or "[metadata]" in read_text(root / "setup.cfg")


def plan_backend(root: Path, *, cuda: bool) -> Plan:
    if cuda:
        raise UsageError(
            "--cuda needs tfci's Bazel rules, and this project has a build backend.",
            hint="Leave it out.",
        )
    document = read_pyproject(root)
    plan = Plan(summary="Found a project with a build backend. It keeps its build files.")
    plan.add_drivers("bisect", "debug_tfci", "upload", "wheel")
    requires_python = str(value_at(document, "project.requires-python") or "")
    supported = supported_pythons(requires_python)
    selected = [python for python in supported if not _is_skipped(root, python)]
    add_workflow(plan, selected or supported, bazel=False)
    if not requires_python and selected == supported:
        plan.notes.append(f"{WORKFLOW} builds every Python. Set requires-python to leave some out.")

    if _discovers_packages(root, document) and not (root / "envs").exists():
        plan.notes.append(
            "envs/ is left out, as setuptools would take it for a package. tfci works without it. "
            "To get it, list your packages in [tool.setuptools], and run init again."
        )
    else:
        plan.add("envs/ci_default", "ci_default_backend")
        plan.notes.append("With envs/ci_default, TFCI must name a Python and a platform.")
    return plan


def _is_skipped(root: Path, python: str) -> bool:
    """`tfci wheel` refuses a Python that [tool.cibuildwheel] leaves out, so none is suggested."""
    return Build.skip.name in cibuildwheel.read(root, python, TARGETS[DEFAULT]).values


def _discovers_packages(root: Path, document: Table) -> bool:
    """Whether setuptools may take each top-level folder for a package. It spares ci, but not envs.

    See https://setuptools.pypa.io/en/latest/userguide/package_discovery.html#flat-layout.
    """
    backend = str(value_at(document, "build-system.build-backend") or "setuptools")
    if not backend.startswith("setuptools") or (root / "src").is_dir():
        return False
    for key in ("packages", "py-modules", "package-dir"):
        if value_at(document, f"tool.setuptools.{key}") is not None:
            return False
    options = ["packages", "py_modules", "package_dir"]
    if "project" not in document:
        options.append("ext_modules")  # Beside a [project] table, it does not stop the discovery.
    text = read_text(root / "setup.py") + read_text(root / "setup.cfg")
    return not re.search(rf"\b({'|'.join(options)})\s*=", text)
