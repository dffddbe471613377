"""Finds orders of env files in which one file's effect would be lost."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from tfci.base.errors import UsageError
from tfci.settings.evaluate import Command
from tfci.settings.variables import Bazel, General

PYTHON, PLATFORM = General.python.name, Bazel.config_prefix.name


def check_order(
    commands: Sequence[Command],
    names: Sequence[str],
    fixed: Collection[str],
    *,
    guest: bool = False,
) -> list[str]:
    """Raise `UsageError` at the first loss. `names[0]` is the defaults, which all may replace.

    A `guest` only returns a warning for a loss among add-ons, whose order ci/official leaves free.
    """
    platforms = {c.top for c in commands if c.top and c.assigns.get(PLATFORM)}
    leading = platforms | {c.top for c in commands if PYTHON in c.assigns}
    warnings = []

    def lost(cause: str, earlier: Command, later: Command) -> None:
        if not guest or later.top in leading:
            raise _error(cause, earlier, later, names, commands, platforms)
        warnings.append(f"{cause}.")

    values: dict[str, str] = {}
    setters: dict[str, list[Command]] = {}
    """The commands whose work is still part of each variable's value."""
    stale: list[tuple[Command, Command, str]] = []
    for index, command in enumerate(commands):
        for name, value in command.assigns.items():
            if name in fixed:
                continue
            appends = name in command.reads
            if value != values.get(name, ""):
                if not appends:
                    for earlier in setters.get(name, []):
                        if _is_lost(earlier, command, name, platforms):
                            cause = f"{command.place} replaces {name}, which {earlier.place} set"
                            lost(cause, earlier, command)
                readers = (c for c in commands[:index] if name in c.reads - c.assigns.keys())
                stale += [(c, command, name) for c in readers if 0 < c.top < command.top]
            values[name] = value
            setters[name] = [*(setters.get(name, []) if appends else []), command]
    for reader, changer, name in stale:
        # A value that was derived again afterwards, or that the caller fixed, lost nothing.
        if not reader.assigns or any(reader in setters.get(n, []) for n in reader.assigns):
            cause = f"{reader.place} uses {name} before {changer.place} sets it"
            lost(cause, reader, changer)
    return warnings


def _is_lost(earlier: Command, later: Command, name: str, platforms: set[int]) -> bool:
    if earlier.top in (0, later.top) or earlier.top in platforms:
        return False
    return later.top in platforms or name in earlier.reads


def _error(
    cause: str,
    earlier: Command,
    later: Command,
    names: Sequence[str],
    commands: Sequence[Command],
    platforms: set[int],
) -> UsageError:
    pythons = {c.top for c in commands if PYTHON in c.assigns} - platforms
    order = list(range(1, len(names)))
    order.remove(later.top)
    order.insert(order.index(earlier.top), later.top)
    order.sort(key=lambda top: 0 if top in pythons else 1 if top in platforms else 2)
    line = ",".join(names[top] for top in order)
    hint = f"The order is Python, platform, add-ons: TFCI={line}"
    if {earlier.top, later.top} <= platforms or len(pythons - {0}) > 1:
        hint = "Name one Python, then one platform, then add-ons."
    return UsageError(f"TFCI={','.join(names[1:])} is in the wrong order: {cause}.", hint=hint)
