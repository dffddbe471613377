"""Turns `TFCI` and the caller's exports into validated settings."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from tfci.base.cache import default_cache_dir
from tfci.base.errors import UsageError, did_you_mean
from tfci.base.secrets import Masker
from tfci.platforms import DEFAULT, TARGETS
from tfci.settings import Settings, Value, values
from tfci.settings.evaluate import Trace, evaluate
from tfci.settings.official import facts
from tfci.settings.order import check_order
from tfci.settings.project import DEFAULTS_FILE, Project
from tfci.settings.variables import PLATFORM, PYTHON, TARGET, VARIABLES

EXPORTED = "exported"
_NEEDS = {
    "TFCI_WHL_SIZE_LIMIT_ENABLE": "TFCI_WHL_SIZE_LIMIT",
    "TFCI_WHL_AUDIT_ENABLE": "TFCI_WHL_AUDIT_PLAT",
    "TFCI_WHL_SIZE_GROWTH_LIMIT": "TFCI_WHL_SIZE_BASELINE",
    "TFCI_DOCKER_REBUILD_ENABLE": "TFCI_DOCKER_IMAGE",
}


def resolve(project: Project, environ: Mapping[str, str], cwd: Path, *, complete: bool) -> Settings:
    """Return the settings. With `complete`, they must be enough to build with."""
    listing = environ.get("TFCI", "")
    exported = {name: value for name, value in environ.items() if name.startswith("TFCI_")}
    exported.pop("TFCI_GIT_DIR", None)
    files = [(DEFAULTS_FILE, project.envs / DEFAULTS_FILE), *project.env_files(listing, cwd)]
    if not files[0][1].is_file():
        files[0] = (DEFAULTS_FILE, Path(os.devnull))

    start = {name: variable.default for name, variable in VARIABLES.items()}
    start["TFCI_CACHE_DIR"] = str(default_cache_dir(environ))
    official = facts(project)
    start |= {**dict.fromkeys(official.empty_unless_set, ""), **official.defaults}
    # The files of ci/official must see what they see under plain bash: none of our defaults.
    seen = {} if project.official else {**start, "TFCI_GIT_DIR": str(project.root)}
    for program in official.skipped_programs:
        seen[f"BASH_FUNC_{program}%%"] = f"() {{ echo 'tfci did not run `{program}`.' >&2; }}"
    fixed = [name for name in exported if name.isidentifier() and name.isascii()]
    trace = evaluate([path for _, path in files], project, {**environ, **seen, **exported}, fixed)
    if project.official:
        trace.final = start | trace.final

    resolved = _with_origins(trace, start, exported)
    resolved["TFCI_GIT_DIR"] = Value(str(project.root), "computed")
    if not resolved["TFCI_CACHE_DIR"].text:
        resolved["TFCI_CACHE_DIR"] = Value(start["TFCI_CACHE_DIR"], "default")
    assigned = {command.target for command in trace.commands}
    extra = {n: v for n, v in trace.final.items() if n in assigned and not n.startswith("TFCI_")}
    named = {**environ, **extra, **{name: value.text for name, value in resolved.items()}}
    secrets = [resolved[name].text for name, v in VARIABLES.items() if v.kind == "secret"]
    settings = Settings(project, listing, resolved, extra, Masker.for_values(named, also=secrets))
    try:
        _check_names(settings, trace, environ)
        _check_values(settings, trace, environ)
        settings.warnings += check_order(
            trace.commands, [name for name, _ in files], exported, guest=project.official
        )
        if complete:
            _check_complete(settings)
    except UsageError as error:
        raise UsageError(settings.mask(error.message), hint=settings.mask(error.hint)) from None
    settings.warnings += trace.output.splitlines()
    settings.warnings += _idle_files(trace, [name for name, _ in files], resolved)
    return settings


def _with_origins(
    trace: Trace, start: Mapping[str, str], exported: Mapping[str, str]
) -> dict[str, Value]:
    places = {name: command.place for command in trace.commands for name in command.assigns}
    names = {*start, *exported, *(name for name in trace.final if name.startswith("TFCI_"))}
    resolved = {}
    for name in sorted(names):
        if name in exported:
            resolved[name] = Value(exported[name], EXPORTED, overrides=places.get(name, ""))
        else:
            text = trace.final.get(name, "")
            unseen = "default" if text == start.get(name) else "an env file"
            resolved[name] = Value(text, places.get(name, unseen))
    return resolved


def _check_names(settings: Settings, trace: Trace, environ: Mapping[str, str]) -> None:
    unknown = {n: v.origin for n, v in settings.values.items() if n not in VARIABLES}
    read = {name for command in trace.commands for name in command.reads}
    for command in trace.commands:
        for name in command.reads:
            if name.startswith("TFCI_") and name not in VARIABLES:
                unknown.setdefault(name, command.place)
        target = command.target
        if target in settings.extra and target not in read and _is_near_miss(target):
            unknown.setdefault(target, command.place)
    for name in environ:
        if not name.startswith("TFCI_") and sorted(name[:5].upper()) == sorted("TFCI_"):
            unknown.setdefault(name, EXPORTED)
    for name, origin in unknown.items():
        hint = did_you_mean(name, VARIABLES, otherwise="docs/variables.md lists them all.")
        if not settings.project.official:
            raise UsageError(f"{origin}: {name} is not a tfci variable.", hint=hint)
        settings.warnings.append(f"{origin}: {name} is not known to tfci, and has no effect.")
    for name, value in settings.values.items():
        if name in VARIABLES and value.text and VARIABLES[name].kind == "inert":
            settings.warnings.append(f"{value.origin}: tfci does not act on {name}.")
        if difference := facts(settings.project).differences.get(f"{name}={value.text}"):
            settings.warnings.append(f"{value.origin}: {name}: {difference}")


def _is_near_miss(name: str) -> bool:
    """Tell `TFIC_OUTPUT_DIR` and `WHL_SIZE_LIMIT` from a variable meant for another tool."""
    if re.match(r"WHL_|DOCKER_ENABLE", name):
        return f"TFCI_{name}" in VARIABLES
    starts_alike = len(set(name[:4].upper()) & set("TFCI")) >= 3
    return starts_alike and bool(difflib.get_close_matches(name.upper(), VARIABLES, 1, 0.9))


def _check_values(settings: Settings, trace: Trace, environ: Mapping[str, str]) -> None:
    for name, variable in VARIABLES.items():
        value = settings.values[name]
        try:
            if not (settings.project.official and variable.kind == "words"):
                values.check(variable, value.text)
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


def _check_complete(settings: Settings) -> None:
    project, listing = settings.project, settings.listing
    missing = [w for w, n in (("Python", PYTHON), ("platform", PLATFORM)) if not settings.text(n)]
    if missing:
        state = f"TFCI={listing} names" if listing else "TFCI is not set, so there is"
        raise UsageError(f"{state} no {' and no '.join(missing)}.", hint=_suggest(settings))
    has_wheels = TARGETS[settings.text(TARGET) or DEFAULT].has_python
    for switch, needed in _NEEDS.items():
        if switch.startswith("TFCI_WHL_") and not has_wheels:
            continue
        if settings.text(switch) not in ("", "0") and not settings.text(needed):
            raise UsageError(
                f"{settings.values[switch].origin}: {switch} is on, but {needed} is empty "
                f"({settings.values[needed].origin}).",
                hint=f"Set {needed}, or turn {switch} off.",
            )
    if not settings.text("TFCI_OUTPUT_DIR") or project.root.is_relative_to(settings.output_dir):
        raise UsageError(
            f"{settings.values['TFCI_OUTPUT_DIR'].origin}: TFCI_OUTPUT_DIR is empty, or holds the project.",
            hint="Give it a folder of its own, such as build_output.",
        )
    if settings.on("TFCI_RELEASE_ENABLE"):
        for name, variable in VARIABLES.items():
            replaced = name == "TFCI_WHL_BAZEL_TEST_ENABLE" and settings.text(
                "TFCI_WHL_TEST_COMMAND"
            )
            if variable.kind == "gate" and not settings.on(name) and not replaced:
                raise UsageError(
                    f"{settings.values[name].origin}: {name} is off, but a release needs every gate.",
                    hint=f"Set {name}=1, or leave `release` out of TFCI.",
                )


def _suggest(settings: Settings) -> str:
    project = settings.project
    names = project.env_names()
    if not names:
        return f"There are no env files in {project.envs}. Run `tfci init` in your project."
    pythons = [name for name in names if re.fullmatch(r"py3\d+", name)]
    platforms = [name for name in names if re.match(r"(linux|macos|windows|android)_", name)]
    given = [name for name in re.split(r"[,\s]+", settings.listing) if name]
    python = [name for name in given if name in pythons]
    if not settings.text(PYTHON):
        python = ["py311"] if "py311" in pythons else pythons[-1:]
    platform = [name for name in given if name in platforms]
    if not settings.text(PLATFORM):
        platform = ["linux_x86"] if "linux_x86" in platforms else platforms[:1]
    line = ",".join(dict.fromkeys([*python, *platform, *given]))
    return "\n".join(
        [
            f"Try: TFCI={line}",
            f"The env files in {project.show(project.envs)} are:",
            f"  Python:   {' '.join(pythons)}",
            f"  platform: {' '.join(platforms)}",
            f"  add-ons:  {' '.join(n for n in names if n not in pythons + platforms)}",
        ]
    )


def _idle_files(trace: Trace, names: list[str], resolved: Mapping[str, Value]) -> list[str]:
    """Return a warning for each file of which nothing is left, such as the first of two Pythons."""
    warnings = []
    for top, name in list(enumerate(names))[1:]:
        gave = {n: v for c in trace.commands if c.top == top for n, v in c.assigns.items()}
        if gave and all(
            n in resolved and (not v or v not in resolved[n].text) and v != resolved[n].text
            for n, v in gave.items()
        ):
            first = next(iter(gave))
            warnings.append(
                f"{name} has no effect: {first} is set again ({resolved[first].origin})."
            )
    return warnings
