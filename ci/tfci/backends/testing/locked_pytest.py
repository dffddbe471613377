"""Lends a venv the pytest that the lock has installed and compiled, without the lock's NumPy.

Most projects' tests ask for pytest alone, and to unpack it takes half as long as a small suite.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from tfci.backends.testing import dependencies
from tfci.base.files import write_text


def met_by(locked: Path, requirements: Sequence[str]) -> list[str]:
    """Return the requirements for pytest, if the one in the site-packages `locked` meets them all."""
    from packaging.requirements import InvalidRequirement, Requirement

    versions = [info.stem.partition("-")[2] for info in locked.glob("pytest-*.dist-info")]
    met = []
    for line in requirements:
        try:
            requirement = Requirement(line)
        except InvalidRequirement:  # A path or a URL, which may be another pytest.
            return []
        if requirement.name.lower() != "pytest":
            continue
        is_plain = not (requirement.extras or requirement.marker or requirement.url)
        if not is_plain or not any(requirement.specifier.filter(versions)):
            return []
        met.append(line)
    return met


def lend(site: Path, locked: Path, view: Path, markers: Mapping[str, str]) -> None:
    """Let `site` see pytest and what it needs, after its own packages.

    `view` lies outside the venv, so that a hook's pip never takes the lock's files for its own.
    """
    view.mkdir()
    installed = dependencies.installed_in([locked])
    for name in dependencies.declared(installed, "pytest", markers):
        tops = {file.parts[0] for file in installed[name].files or ()} - {"..", "__pycache__"}
        if not any((site / top).exists() for top in tops):  # The venv may have its own.
            for top in tops:
                (view / top).symlink_to(locked / top)
    write_text(site / "locked-pytest.pth", f"import sys; sys.path.append({str(view)!a})\n")
