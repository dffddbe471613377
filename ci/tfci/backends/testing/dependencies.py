"""Works out which packages a wheel has declared, and holds the tests' venv to that."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from tfci.backends.testing import own_imports
from tfci.backends.testing.inside.imports import is_test
from tfci.base.files import hash_tree, write_text
from tfci.base.names import normal_name

if TYPE_CHECKING:
    from importlib.metadata import Distribution

_NAME = "_tfci_own_imports"
# No user of the wheel installs such an extra.
_FOR_DEVELOPERS = re.compile(
    r"(.*-)?(tests?|testing|dev|devel|develop|development|ci|lint|coverage|docs?)(-.*)?"
)
_NUMPY_API = b"_ARRAY_API"
"""What a binary asks NumPy for, whether it was made by hand, by pybind11 or by Cython."""


def install(
    venv_site: Path, sites: Sequence[Path], *, name: str, markers: Mapping[str, str]
) -> str:
    """Put `own_imports` into a venv that sees the packages in `sites`. Return a hash of it.

    `name` is the wheel's distribution, which lies in the first of them.
    """
    home = venv_site / _NAME
    home.mkdir(parents=True)
    for file in Path(own_imports.__file__).parent.glob("*.py"):
        shutil.copyfile(file, home / file.name)
    facts = _facts([site.resolve() for site in sites], normal_name(name), markers)
    write_text(
        home / own_imports.FACTS_FILE, "".join(f"{k}\t{path}\n" for k, path in sorted(facts))
    )
    write_text(venv_site / f"{_NAME}.pth", f"import {_NAME}; {_NAME}.start()\n")
    return hash_tree(home)


def installed_in(sites: Sequence[Path]) -> dict[str, Distribution]:
    """Return each package by its normal name, from the first folder that has it."""
    from importlib.metadata import distributions  # Slow to import, and a cached run needs none.

    installed: dict[str, Distribution] = {}
    for each in distributions(path=[str(site) for site in sites]):
        installed.setdefault(normal_name(each.metadata["Name"] or ""), each)
    return installed


def _facts(sites: list[Path], name: str, markers: Mapping[str, str]) -> set[tuple[str, str]]:
    installed = installed_in(sites)
    wheel, needed = installed[name], declared(installed, name, markers)
    facts = {("site", str(site)) for site in sites}
    facts |= {("declared", start) for key in needed for start in _starts(installed[key])}
    for file in wheel.files or ():
        path = sites[0] / file
        if ".." in file.parts or _is_for_tests(file):
            continue
        if file.suffix == ".py":
            facts.add(("wheel", str(path)))
        elif file.suffix == ".so" and "numpy" not in needed and _NUMPY_API in path.read_bytes():
            facts.add(("numpy", str(path)))
    return facts


def _is_for_tests(file: PurePosixPath) -> bool:
    """A wheel may ship its tests, and helpers for those of its users, as `numpy.testing` is."""
    parts = file.with_suffix("").parts
    is_helper = any(re.fullmatch(r"_*(testing|testutils?|.*pytest.*)", part) for part in parts[1:])
    return is_helper or is_test(".".join(parts))


def declared(
    installed: Mapping[str, Distribution], name: str, markers: Mapping[str, str]
) -> set[str]:
    """Return the wheel, and all that is installed of what it needs with the extras for its users."""
    from packaging.requirements import InvalidRequirement, Requirement

    extras = map(normal_name, installed[name].metadata.get_all("Provides-Extra", []))
    pending = [(name, extra) for extra in ["", *extras] if not _FOR_DEVELOPERS.fullmatch(extra)]
    # Only pytest loads a plugin.
    if "pytest" in installed and installed[name].entry_points.select(group="pytest11"):
        pending.append(("pytest", ""))
    for needer, extra in pending:
        for line in installed[needer].requires or ():
            try:
                requirement = Requirement(line)
            except InvalidRequirement:  # Old packages have such lines, and installers mend them.
                requirement = Requirement(re.split(r"[^\w.-]", line)[0])
            needed, marker = normal_name(requirement.name), requirement.marker
            if needed not in installed or (
                marker and not marker.evaluate({**markers, "extra": extra})
            ):
                continue
            for wanted in ["", *map(normal_name, requirement.extras)]:
                is_for_developers = needed == name and _FOR_DEVELOPERS.fullmatch(wanted)
                if (needed, wanted) not in pending and not is_for_developers:
                    pending.append((needed, wanted))
    return {needed for needed, _ in pending}


def _starts(distribution: Distribution) -> Iterator[str]:
    """Yield its outermost packages and modules. Others may share a namespace, such as `google`."""
    if distribution.read_text("RECORD") is None:
        for name in (distribution.read_text("top_level.txt") or "").split():
            yield from (name, f"{name}.py")
        return
    files = [file for file in distribution.files or () if file.suffix in (".py", ".so")]
    packages = {file.parent for file in files if file.name == "__init__.py"}
    for file in files:
        yield str(next((folder for folder in reversed(file.parents) if folder in packages), file))
