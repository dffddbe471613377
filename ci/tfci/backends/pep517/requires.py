"""A project's build requirements: what pyproject.toml names, and what the lock pins."""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from pathlib import Path

from tfci.backends.requirements import Fetch, Python
from tfci.base.errors import CheckError, UsageError
from tfci.base.names import normal_name
from tfci.base.toml import read_toml
from tfci.engine.step import Work
from tfci.engine.store import Blob
from tfci.toolchain import python_group
from tfci.toolchain.lock import PypiPackage

_OF_A_LONE_SETUP_PY = ("setuptools>=40.8.0",)  # As pip and pypa/build assume.
_PIN_AGAIN = "Run `tfci lock --build-requires` to pin what the build needs now."


def pin_group(python: str) -> str:
    """Return the lock's group that pins the build requirements for that Python."""
    return f"{python_group(python)}-build"


def declared(root: Path) -> tuple[str, ...]:
    """Return `build-system.requires`."""
    file = root / "pyproject.toml"
    if file.is_file() and file.read_bytes().startswith(codecs.BOM_UTF8):
        raise UsageError(
            "pyproject.toml starts with a byte order mark, which pip and build backends refuse.",
            hint="Save it as UTF-8 without a BOM.",
        )
    table = read_toml(file).get("build-system")
    if table is None:
        return _OF_A_LONE_SETUP_PY
    requires = table.get("requires") if isinstance(table, dict) else None
    if not isinstance(requires, list) or not all(isinstance(item, str) for item in requires):
        raise UsageError(
            "pyproject.toml: build-system.requires is not a list of strings.",
            hint='Write it like requires = ["setuptools"].',
        )
    return checked(requires, "pyproject.toml: build-system.requires")


def checked(requirements: Sequence[str], origin: str) -> tuple[str, ...]:
    """Return them in a normal form. They become lines of a file in which pip also reads options."""
    from packaging.requirements import InvalidRequirement, Requirement

    normal = set()
    for text in requirements:
        try:
            normal.add(str(Requirement(text.strip())))
        except InvalidRequirement as error:
            raise UsageError(
                f"{origin} has {text!r}, which is not a requirement.",
                hint="Write NAME, or NAME>=VERSION.",
            ) from error
    return tuple(sorted(normal))


def fetch(
    work: Work, python: Python, requirements: tuple[str, ...], pins: Sequence[PypiPackage]
) -> tuple[Blob, ...]:
    """Return the wheels that meet `requirements`. If the lock has pins, they are exactly those."""
    step = Fetch(
        python=python,
        what="The build requirements",
        requirements=requirements,
        constraints=tuple(f"{pin.name}=={pin.version}" for pin in pins),
    )
    try:
        wheels = work.include(step)
    except CheckError as error:
        if pins:
            raise CheckError(f"{error.message} The lock pins them.", hint=_PIN_AGAIN) from error
        raise
    hashes = {normal_name(pin.name): pin.sha256 for pin in pins}
    for wheel in wheels if pins else ():
        name = normal_name(wheel.name.partition("-")[0])
        if name not in hashes:
            raise CheckError(f"The build needs {name}, which the lock lacks.", hint=_PIN_AGAIN)
        if hashes[name] != wheel.sha256:
            raise CheckError(
                f"{wheel.name} has the SHA-256 {wheel.sha256}, but the lock pins {hashes[name]}.",
                hint="Find out why the index serves another file before you pin it again.",
            )
    return wheels
