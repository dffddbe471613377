"""Reads a project's `[tool.cibuildwheel]`, with cibuildwheel's meaning, as values of `TFCI_*`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from tfci.adopt.cibuildwheel import forms, keys, layers, selectors
from tfci.adopt.cibuildwheel.layers import Layer
from tfci.base.errors import did_you_mean
from tfci.base.toml import read_toml
from tfci.platforms import Target
from tfci.settings.conventions import Fallbacks, Value
from tfci.settings.variables import Build, WheelTests

_FILES = ("cibuildwheel.toml", ".cibuildwheel.toml", "pyproject.toml")
"""cibuildwheel reads only the first that exists."""

_SKIP_BUILD = Build.skip.name
_SKIP_TESTS = WheelTests.skip.name
_COMMAND = keys.VARIABLES["test-command"][0]


def read(
    root: Path,
    python: str,
    target: Target,
    *,
    given: Collection[str] = (),
    need_packages: Callable[[], None] = lambda: None,
) -> Fallbacks:
    """Return what the project's table says for one Python, such as 3.11, on one platform.

    `given` names the variables that the user has set. The table gives no value for those.
    """
    path = _file_in(root)
    # Without the NULs, a file in UTF-16 is noticed too, and gets its message.
    if path is None or b"cibuildwheel" not in path.read_bytes().replace(b"\0", b""):
        return Fallbacks()
    if sys.version_info < (3, 11):
        need_packages()  # For tomli.

    build = selectors.identifier(python, target)
    every = layers.parse(read_toml(path), path.name, target.system)
    plain = [layer for layer in every if not layer.select]
    applying = plain + [layer for layer in every if selectors.matches(layer.select, build)]

    values = {}
    for key, (variable, form) in keys.VARIABLES.items():
        if value := layers.value_of(key, form, applying):
            values[variable] = value
    if origin := _deselected_by(plain, build):
        values[_SKIP_BUILD] = Value("1", origin)
    # Whoever gives a command of their own wants it run.
    if (origin := _untested_by(plain, applying, build)) and _COMMAND not in given:
        values[_SKIP_TESTS] = Value("1", origin)
    return Fallbacks(
        values={name: value for name, value in values.items() if name not in given},
        warnings=[*_unknown_keys(every), *_not_honoured(applying)],
    )


def is_used(root: Path) -> bool:
    """Whether the project has a `[tool.cibuildwheel]` table."""
    path = _file_in(root)
    tools = read_toml(path).get("tool") if path else None
    return isinstance(tools, dict) and "cibuildwheel" in tools


def _file_in(root: Path) -> Path | None:
    return next((root / name for name in _FILES if (root / name).is_file()), None)


def _deselected_by(plain: Sequence[Layer], build: str) -> str:
    """Return the place that leaves `build` out, if there is one."""
    wanted = layers.value_of("build", forms.NAMES, plain)
    skipped = layers.value_of("skip", forms.NAMES, plain)
    if wanted and wanted.text and not selectors.matches(wanted.text, build):
        return wanted.origin
    if skipped and selectors.matches(skipped.text, build):
        return skipped.origin
    return ""


def _untested_by(plain: Sequence[Layer], applying: Sequence[Layer], build: str) -> str:
    """Return the place that turns off the tests of `build`, if there is one."""
    skipped = layers.value_of("test-skip", forms.NAMES, plain)
    if skipped and selectors.matches(skipped.text, build):
        return skipped.origin
    # To empty the command for one system or some builds is another way to say so.
    command = layers.value_of("test-command", forms.COMMANDS, applying)
    if (
        command
        and not command.text
        and any("test-command" in each.options for each in applying[1:])
    ):
        return command.origin
    return ""


def _unknown_keys(every: Sequence[Layer]) -> list[str]:
    warnings = []
    for layer in every:
        for key in dict.fromkeys([*layer.options, *layer.inherit]):
            if not keys.is_known(key):
                hint = did_you_mean(key, [*keys.NAMES, *keys.SYSTEMS, "overrides", "inherit"])
                warnings.append(f"{layer.place}: {key!r} is no key that tfci knows. {hint}".strip())
            elif layer.select and key in keys.SELECTORS:
                warnings.append(f"{layer.place}: {key} is not read in an override.")
    return warnings


def _not_honoured(applying: Sequence[Layer]) -> list[str]:
    """Keys of one table that get the same advice share a line."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for layer in applying:
        for key in layer.options:
            if advice := keys.instead_of(key):
                grouped.setdefault((layer.place, advice), []).append(key)
    return [
        f"{place}: tfci does not honour {', '.join(names)}. {advice}."
        for (place, advice), names in grouped.items()
    ]
