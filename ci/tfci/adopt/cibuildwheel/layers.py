"""Finds the tables that apply to one build, and works out a key's value from them.

The general table comes first, then the system's, then each override that selects the build.
See https://cibuildwheel.pypa.io/en/stable/configuration/
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tfci.adopt.cibuildwheel import forms, keys
from tfci.base.errors import UsageError
from tfci.settings.conventions import Value

_RULES = ("none", "append", "prepend")


@dataclass(frozen=True)
class Layer:
    place: str
    """Such as `pyproject.toml [tool.cibuildwheel.linux]`."""
    options: Mapping[str, object]
    inherit: Mapping[str, str]
    """How a key joins what the layers before gave it. By default it replaces that."""
    select: str = ""
    """The patterns of an override."""


def parse(document: Mapping[str, Any], file: str, system: str) -> list[Layer]:
    """Return the file's layers for `system`, with every override."""
    tool = _table(document.get("tool", {}), f"{file}: tool")
    general = _table(tool.get("cibuildwheel", {}), f"{file}: tool.cibuildwheel")
    own = _table(general.get(system, {}), f"{file}: tool.cibuildwheel.{system}")
    layers = [
        _layer(f"{file} [tool.cibuildwheel]", general, not_options=[*keys.SYSTEMS, "overrides"]),
        _layer(f"{file} [tool.cibuildwheel.{system}]", own),
    ]
    overrides = general.get("overrides", [])
    if not isinstance(overrides, list):
        raise UsageError(
            f"{file}: tool.cibuildwheel.overrides must be a list of tables.",
            hint="Head each with two brackets: [[tool.cibuildwheel.overrides]].",
        )
    for number, override in enumerate(overrides, 1):
        place = f"{file} [[tool.cibuildwheel.overrides]] #{number}"
        select = _to_text(_table(override, place).get("select", ""), forms.NAMES, f"{place} select")
        if not select:
            raise UsageError(
                f"{place} has no select.", hint='Say which builds it is for: select = "cp313-*".'
            )
        layers.append(_layer(place, override, not_options=["select"], select=select))
    return layers


def value_of(key: str, form: forms.Form, layers: Sequence[Layer]) -> Value | None:
    """Return the key's text, and the places that gave it; None if no layer has the key."""
    found = None
    for layer in layers:
        if key not in layer.options:
            continue
        origin = f"{layer.place} {key}"
        text = _to_text(layer.options[key], form, origin)
        rule = layer.inherit.get(key, "none")
        if rule == "none" or found is None or not found.text:
            found = Value(text, origin)
        elif text and rule == "append":
            found = Value(form.join(found.text, text), f"{found.origin}, then {origin}")
        elif text:
            found = Value(form.join(text, found.text), f"{origin}, then {found.origin}")
    return found


def _layer(
    place: str, table: Mapping[str, object], not_options: Sequence[str] = (), select: str = ""
) -> Layer:
    options = {key: value for key, value in table.items() if key not in ("inherit", *not_options)}
    return Layer(place, options, _inherit(table.get("inherit", {}), place), select)


def _inherit(given: object, place: str) -> dict[str, str]:
    if isinstance(given, str):
        given = _inherit_from_text(given)
    if not isinstance(given, dict) or not all(rule in _RULES for rule in given.values()):
        raise UsageError(
            f"{place} inherit must give each key one of: {', '.join(_RULES)}.",
            hint='Write it like inherit.test-requires = "append".',
        )
    return given


def _inherit_from_text(text: str) -> dict[str, str]:
    """Read the form `before-build before-all; before-test: prepend`."""
    rules = {}
    for part in text.split(";"):
        names, colon, rule = part.partition(":")
        for name in names.split():
            rules[name] = rule.strip() if colon else "append"
    return rules


def _table(value: object, place: str) -> Mapping[str, object]:
    if not isinstance(value, dict):
        raise UsageError(f"{place} must be a table.", hint="Give it a heading in brackets.")
    return value


def _to_text(value: object, form: forms.Form, origin: str) -> str:
    try:
        return form.to_text(value)
    except forms.WrongForm as error:
        # The value is not quoted here: an environment may hold a secret.
        raise UsageError(
            f"{origin} has a value that cannot be used.", hint=f"It must be {form.what}."
        ) from error
