"""Finds mistakes in the settings, and says where each was made."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping

from tfci.base.errors import UsageError, did_you_mean
from tfci.settings import Settings
from tfci.settings.conventions import Conventions, Value
from tfci.settings.evaluate import Trace
from tfci.settings.project import DEFAULTS_FILE, Project
from tfci.settings.variable import Variable
from tfci.settings.variables import VARIABLES, Container, Gates, General, WheelTests

EXPORTED = "exported"


def check_names(
    project: Project,
    values: Mapping[str, Value],
    extra: Mapping[str, str],
    trace: Trace,
    environ: Mapping[str, str],
) -> list[str]:
    """Refuse a misspelt variable, or in ci/official return a warning for it."""
    unknown = {name: value.origin for name, value in values.items() if name not in VARIABLES}
    read = {name for command in trace.commands for name in command.reads}
    for command in trace.commands:
        for name in command.reads:
            if name.startswith("TFCI_") and name not in VARIABLES:
                unknown.setdefault(name, command.place)
        target = command.target
        if target in extra and target not in read and _is_near_miss(target):
            unknown.setdefault(target, command.place)
    for name in environ:
        if not name.startswith("TFCI_") and sorted(name[:5].upper()) == sorted("TFCI_"):
            unknown.setdefault(name, EXPORTED)
    warnings = []
    for name, origin in unknown.items():
        hint = did_you_mean(name, VARIABLES, otherwise="docs/variables.md lists them all.")
        if not project.official:
            raise UsageError(f"{origin}: {name} is not a tfci variable.", hint=hint)
        if name not in values or not _is_declared(values[name]):
            warnings.append(f"{origin}: {name} is not known to tfci, and has no effect.")
    return warnings


def _is_declared(value: Value) -> bool:
    """ci/official lists each of its variables in ci_default, so one that stands there is no slip."""
    return any(f"/{DEFAULTS_FILE}:" in place for place, _ in value.history)


def not_acted_on(values: Mapping[str, Value], conventions: Conventions) -> list[str]:
    """Return a line for each value that asks for what tfci does not do, or does in another way."""
    lines = []
    for name, value in values.items():
        asks_nothing = value.text in ("", "0") or f"{name}={value.text}" == "TFCI_FIND_BIN=find"
        is_inert = VARIABLES[name].kind == "inert" if name in VARIABLES else _is_declared(value)
        if is_inert and not asks_nothing:
            lines.append(f"{value.origin}: tfci does not act on {name}.")
        if difference := conventions.differences.get(f"{name}={value.text}"):
            lines.append(f"{value.origin}: {name}: {difference}")
    return lines


def _is_near_miss(name: str) -> bool:
    """Tell `TFIC_OUTPUT_DIR` and `WHL_SIZE_LIMIT` from a variable meant for another tool."""
    if re.match(r"WHL_|DOCKER_ENABLE", name):
        return f"TFCI_{name}" in VARIABLES
    starts_alike = len(set(name[:4].upper()) & set("TFCI")) >= 3
    return starts_alike and bool(difflib.get_close_matches(name.upper(), VARIABLES, 1, 0.9))


def parse_values(
    project: Project, values: Mapping[str, Value], trace: Trace, environ: Mapping[str, str]
) -> dict[str, object]:
    """Return each variable's typed value, by its name."""
    parsed = {}
    for name, variable in VARIABLES.items():
        value = values[name]
        try:
            parsed[name] = variable.parse(value.text, project)
        except UsageError as error:
            raise UsageError(f"{value.origin}: {name}: {error.message}", hint=error.hint) from None
        if variable.kind == "gate" and not value.text:
            setter = next((c for c in trace.commands if c.place == value.origin), None)
            unset = sorted(setter.reads - trace.final.keys() - environ.keys()) if setter else []
            if unset:
                raise UsageError(
                    f"{value.origin}: {name} would be off only because ${unset[0]} is not set.",
                    hint=f"Set {unset[0]}, or write {name}=0 to turn the gate off.",
                )
    return parsed


def require(settings: Settings, switch: Variable[object], needed: Variable[object]) -> None:
    """Refuse a `switch` that is on while the variable that it needs is empty."""
    if settings.text(switch) not in ("", "0") and not settings.text(needed):
        raise settings.refusal(
            switch,
            f"is on, but {needed} is empty ({settings.origin(needed)})",
            hint=f"Set {needed}, or turn {switch} off.",
        )


def check_complete(settings: Settings) -> None:
    given = {"Python": settings.general.python, "platform": settings.bazel.config_prefix}
    if missing := [what for what, value in given.items() if not value]:
        state = "TFCI is not set, so there is"
        if settings.listing:
            state = f"TFCI={settings.listing} names"
        raise UsageError(f"{state} no {' and no '.join(missing)}.", hint=_suggest(settings))
    if settings.target.has_python:
        require(settings, Gates.size, Gates.size_limit)
        require(settings, Gates.audit, Gates.platform_tag)
        require(settings, Gates.growth_limit, Gates.baseline)
    require(settings, Container.rebuild, Container.image)
    holds_project = settings.project.checkout.is_relative_to(settings.output_dir)
    if not settings.text(General.output_dir) or holds_project:
        raise settings.refusal(
            General.output_dir,
            "is empty, or holds the project",
            hint="Give it a folder of its own, such as build_output.",
        )
    if settings.general.release:
        _check_every_gate_is_on(settings)


def _check_every_gate_is_on(settings: Settings) -> None:
    gates = [variable for variable in VARIABLES.values() if variable.kind == "gate"]
    if settings.tests.command or settings.build.backend != "bazel":
        gates.remove(WheelTests.in_bazel)
    for gate in gates:
        if settings.text(gate) != "1":
            raise settings.refusal(
                gate,
                "is off, but a release needs every gate",
                hint=f"Set {gate}=1, or leave `release` out of TFCI.",
            )


def _suggest(settings: Settings) -> str:
    project = settings.project
    names = project.env_names()
    pythons = [name for name in names if re.fullmatch(r"py3\d+t?", name)]
    platforms = [name for name in names if re.match(r"(linux|macos|windows|android)_", name)]
    given = [name for name in re.split(r"[,\s]+", settings.listing) if name]
    python = [name for name in given if name in pythons]
    if not settings.general.python:
        python = ["py311"] if "py311" in pythons else pythons[-1:]
    platform = [name for name in given if name in platforms]
    if not settings.bazel.config_prefix:
        platform = ["linux_x86"] if "linux_x86" in platforms else platforms[:1]
    line = ",".join(dict.fromkeys([*python, *platform, *given]))
    return "\n".join(
        [
            f"Try: TFCI={line}",
            "The env files are:",
            f"  Python:   {' '.join(pythons)}",
            f"  platform: {' '.join(platforms)}",
            f"  add-ons:  {' '.join(n for n in names if n not in pythons + platforms)}",
        ]
    )


def idle_files(trace: Trace, names: list[str], values: Mapping[str, Value]) -> list[str]:
    """Return a warning for each file of which nothing is left, such as the first of two Pythons."""
    warnings = []
    for top, name in list(enumerate(names))[1:]:
        gave = {n: v for c in trace.commands if c.top == top for n, v in c.assigns.items()}
        if values[General.python.name].origin == EXPORTED:
            gave.pop(General.python.name, None)  # That is how `--python` chooses another.
        if gave and all(
            n in values and (not v or v not in values[n].text) and v != values[n].text
            for n, v in gave.items()
        ):
            first = next(iter(gave))
            warnings.append(f"{name} has no effect: {first} is set again ({values[first].origin}).")
    return warnings
