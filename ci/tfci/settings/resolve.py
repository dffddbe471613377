"""Turns `TFCI` and the caller's exports into validated settings."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfci.base.cache import default_cache_dir
from tfci.base.errors import UsageError
from tfci.base.secrets import Masker
from tfci.platforms import DEFAULT, TARGETS, Target, this_machine
from tfci.settings import Settings, checks
from tfci.settings import variables as v
from tfci.settings.conventions import Conventions, FindFallbacks, Value
from tfci.settings.evaluate import Trace, evaluate
from tfci.settings.history import history_of
from tfci.settings.order import check_order
from tfci.settings.project import DEFAULTS_FILE, SHIPPED, Project
from tfci.settings.secrets import find_secrets

_PLATFORM = v.Bazel.config_prefix.name
"""A file that sets it is a platform file."""


@dataclass(frozen=True)
class _Loaded:
    names: list[str]
    """The files that were loaded, the defaults first."""
    trace: Trace
    values: dict[str, Value]


def resolve(
    project: Project,
    environ: Mapping[str, str],
    cwd: Path,
    *,
    complete: bool,
    conventions: Conventions | None = None,
    fallbacks: FindFallbacks | None = None,
    arguments: Sequence[str] = (),
) -> Settings:
    """Return the settings. With `complete`, they must be enough to build with.

    `fallbacks` is asked only for a project that its own backend builds. `arguments`, the command
    line, are only searched for secrets.
    """
    conventions = conventions or Conventions()
    listing = environ.get("TFCI", "")
    exported = {name: value for name, value in environ.items() if name.startswith("TFCI_")}
    exported.pop(v.General.git_dir.name, None)
    files = project.env_files(listing, cwd)
    may_use_host = complete and not project.is_set_up
    # To load the files takes a bash, which is spared where nothing can name a platform.
    may_name_platform = files or _PLATFORM in exported or not may_use_host
    loaded = _load(project, files, environ, exported, conventions) if may_name_platform else None
    if loaded is None or (may_use_host and not loaded.values[_PLATFORM].text):
        files = _with_host_platform(project, files, loaded.trace if loaded else Trace(), cwd)
        loaded = _load(project, files, environ, exported, conventions)
    trace, values = loaded.trace, loaded.values
    if not values[v.Build.backend.name].text:
        values[v.Build.backend.name] = Value(_usual_backend(project, values), "computed")

    warnings = list(project.export.notes if project.export else ())
    target = _target(project, values)
    if complete and fallbacks and values[v.Build.backend.name].text == "pep517":
        found = fallbacks(values[v.General.python.name].text, target, values)
        values |= {n: new for n, new in found.values.items() if values[n].origin == "default"}
        warnings += found.warnings

    assigned = {command.target for command in trace.commands}
    extra = {n: t for n, t in trace.final.items() if n in assigned and not n.startswith("TFCI_")}
    final = trace.final | {name: value.text for name, value in values.items()}
    secrets = find_secrets(project.root, environ, final, arguments)
    mask = Masker(secrets.certain | secrets.likely)
    try:
        warnings += checks.check_names(project, values, extra, trace, environ)
        parsed = checks.parse_values(project, values, trace, environ)
        warnings += check_order(trace.commands, loaded.names, exported, guest=project.official)
        settings = Settings(
            project=project,
            listing=listing,
            values=values,
            extra=extra,
            mask=mask,
            mask_certain=Masker(secrets.certain),
            warnings=(),
            notes=(),
            conventions=conventions,
            target=target,
            general=v.General(parsed),
            toolchain=v.Tools(parsed),
            platform=v.Platform(parsed),
            macos=v.Macos(parsed),
            build=v.Build(parsed),
            bazel=v.Bazel(parsed),
            remote=v.Remote(parsed),
            gpu=v.Gpu(parsed),
            container=v.Container(parsed),
            wheel=v.Wheel(parsed),
            installer=v.Installer(parsed),
            gates=v.Gates(parsed),
            tests=v.WheelTests(parsed),
            suites=v.Suites(parsed),
            library=v.Library(parsed),
            upload=v.Upload(parsed),
        )
        if complete:
            checks.check_complete(settings)
    except UsageError as error:
        raise UsageError(mask(error.message), hint=mask(error.hint)) from None
    notes = [*checks.not_acted_on(values, conventions), *trace.output.splitlines()]
    if not project.official:  # Files that are written for tfci have no cause for these.
        warnings, notes = [*warnings, *notes], []
    warnings += checks.idle_files(trace, loaded.names, values)
    return replace(settings, warnings=tuple(warnings), notes=tuple(notes))


def likely_output_dir(project: Project, environ: Mapping[str, str], cwd: Path) -> Path:
    """Return the output folder, from as many of the env files as can be loaded."""
    variable = v.General.output_dir
    text = environ.get(variable.name, "")
    if not text:
        files: list[tuple[str, Path]] = []
        for item in ["", *environ.get("TFCI", "").split(",")]:
            with contextlib.suppress(UsageError):
                more = [*files, *project.env_files(item, cwd)]
                text = _load(project, more, environ, {}, Conventions()).values[variable.name].text
                files = more
    return variable.parse(text, project)


def _load(
    project: Project,
    listed: list[tuple[str, Path]],
    environ: Mapping[str, str],
    exported: Mapping[str, str],
    conventions: Conventions,
) -> _Loaded:
    defaults = project.envs / DEFAULTS_FILE if project.is_set_up else Path(os.devnull)
    files = [(DEFAULTS_FILE, defaults), *listed]
    cache_dir, git_dir = v.General.cache_dir.name, v.General.git_dir.name
    start = {name: variable.default for name, variable in v.VARIABLES.items()}
    start[cache_dir] = str(default_cache_dir(environ))
    if not project.is_set_up and not project.official:
        start[v.General.python.name] = f"{sys.version_info.major}.{sys.version_info.minor}"
    start |= {**dict.fromkeys(conventions.empty_unless_set, ""), **conventions.defaults}
    # The files of ci/official must see what they see under plain bash: none of our defaults.
    seen = {} if project.official else {**start, git_dir: str(project.root)}
    for program in conventions.skipped_programs:
        seen[f"BASH_FUNC_{program}%%"] = f"() {{ echo 'tfci did not run `{program}`.' >&2; }}"
    fixed = [name for name in exported if name.isidentifier() and name.isascii()]
    trace = evaluate([path for _, path in files], project, {**environ, **seen, **exported}, fixed)
    if project.official:
        trace.final = start | trace.final

    values = _with_origins(trace, start, exported, environ)
    values[git_dir] = Value(str(project.root), "computed")
    if not values[cache_dir].text:
        values[cache_dir] = Value(start[cache_dir], "default")
    return _Loaded([name for name, _ in files], trace, values)


def _with_origins(
    trace: Trace, start: Mapping[str, str], exported: Mapping[str, str], environ: Mapping[str, str]
) -> dict[str, Value]:
    places = {name: command.place for command in trace.commands for name in command.assigns}
    names = {*start, *exported, *(name for name in trace.final if name.startswith("TFCI_"))}
    values = {}
    for name in sorted(names):
        history = tuple(history_of(name, trace, environ))
        if name in exported:
            history += ((checks.EXPORTED, exported[name]),)
            values[name] = Value(exported[name], checks.EXPORTED, places.get(name, ""), history)
        else:
            text = trace.final.get(name, "")
            unseen = "default" if text == start.get(name) else "an env file"
            values[name] = Value(text, places.get(name, unseen), history=history)
    return values


def _with_host_platform(
    project: Project, files: list[tuple[str, Path]], trace: Trace, cwd: Path
) -> list[tuple[str, Path]]:
    """Put this machine's platform file where it belongs: after the Python, before the add-ons."""
    host = (this_machine() or TARGETS[DEFAULT]).host
    pythons = [c.top for c in trace.commands if v.General.python.name in c.assigns]
    place = max(pythons, default=0)
    return [*files[:place], *project.env_files(host, cwd), *files[place:]]


def _usual_backend(project: Project, values: Mapping[str, Value]) -> str:
    if project.official or values[v.Wheel.target.name].origin != "default":
        return "bazel"
    if not project.has_workspace:
        return "pep517"
    # Many projects keep a workspace beside the setup.py that builds their wheel.
    platform = values[_PLATFORM].origin
    has_own_platform = platform != "default" and not platform.startswith(SHIPPED)
    if project.is_set_up or has_own_platform or not project.has_python_build:
        return "bazel"
    return "pep517"


def _target(project: Project, values: Mapping[str, Value]) -> Target:
    name, prefix = values[v.Platform.target.name].text, values[_PLATFORM].text
    # ci/official has no such variable, and builds on a Mac by the name of its configs alone.
    if not name and project.official and prefix.startswith("macos"):
        name = prefix
    return TARGETS.get(name, TARGETS[DEFAULT])
