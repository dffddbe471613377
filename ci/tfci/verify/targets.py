"""What there is to load in a wheel: its modules, sorted by their role, and its entry points."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from tfci.audit.archive import Archive
from tfci.audit.modules import module_name
from tfci.audit.python.entry_points import EntryPoint
from tfci.audit.python.names import is_vendored

_NOT_FOR_USERS = re.compile(
    r"(\w+_)?((unit_?|self)?tests?|examples?|demos?|bench(marks?)?)|test_\w+|testsuite|testdata"
    r"|samples|conftest|__main__",
    re.IGNORECASE,
)
_STRAY = re.compile(r"docs?|testing|setup|scripts|tools")
"""At the top level these are parts of the source tree that got into the wheel."""
_SUPPORT = re.compile(r"testing|templates?|skeleton|scripts|setup|internal")
"""Such modules are often not meant for `import`."""
# A package picks among such modules by the CPU that it finds, so none is expected to run anywhere.
_FOR_ONE_CPU = re.compile(r"avx|(?<![a-z])fma|haswell|skylake|x86_64_v[34]", re.IGNORECASE)


class Role(Enum):
    MAIN = "must import, whatever the cause"
    TOP = "another top-level module"
    PUBLIC = "a public module, or an extension module"
    LOOSE = "by its name, or as its folder has no __init__.py, it may be data or a script"
    SCRIPT = "the entry point of a command"
    PLUGIN = "another entry point"


class LeftOut(Enum):
    """Why a module is not imported at all. The values are for the summary."""

    PRIVATE = "private"
    NOT_FOR_USERS = "not for users"
    VENDORED = "vendored"
    FOR_ONE_CPU = "for one CPU"
    SKIPPED = "on request"


@dataclass(frozen=True, kw_only=True)
class Target:
    name: str
    """`module`, or `module:attribute`."""
    file: str
    role: Role | LeftOut
    label: str = ""
    """For an entry point, what its user calls it."""
    is_for_extra: bool = False

    @property
    def module(self) -> str:
        return self.name.partition(":")[0]

    @property
    def is_private(self) -> bool:
        return any(part.startswith("_") for part in self.module.split("."))

    @property
    def is_extension(self) -> bool:
        return self.file.endswith(".so")


def find_modules(
    archive: Archive, files: Mapping[str, zipfile.ZipInfo], project: str
) -> list[Target]:
    """`files` are by their paths in site-packages. A package comes before its modules."""
    found: dict[tuple[str, ...], str] = {}
    for file in sorted(files):
        *folders, last = file.split("/")
        parts = (*folders, last.partition(".")[0])
        if not all(part.isidentifier() for part in parts) or parts == ("__init__",):
            continue
        name = parts[:-1] if parts[-1] == "__init__" else parts
        if last == f"{parts[-1]}.py":
            found.setdefault(name, file)
        elif _is_extension(archive, file, files[file]):
            found[name] = file  # Python prefers it to the source beside it.

    roles = {name: _role(name, found, project) for name in sorted(found)}
    outer = [name for name in roles if not _has_package(name, found)]
    tops = [name for name, role in roles.items() if role is Role.TOP]
    main = [name for name in tops if _plain("".join(name)) == _plain(project)]
    if not any(isinstance(roles[name], Role) for name in outer):
        main = outer  # All that it has looks private, so that is what its users import.
    elif not main:
        sizes = {top: sum(name[: len(top)] == top for name in found) for top in tops}
        main = [top for top in tops if sizes[top] == max(sizes.values())]
    roles |= dict.fromkeys(main, Role.MAIN)
    return [Target(name=".".join(name), file=found[name], role=roles[name]) for name in roles]


def _role(
    name: tuple[str, ...], found: Mapping[tuple[str, ...], str], project: str
) -> Role | LeftOut:
    is_extension = found[name].endswith(".so")
    # A project may itself be called "test_tools" or "demo".
    parts = [part for part in name if _plain(part) != _plain(project)]
    if is_vendored(found[name].rpartition("/")[0].replace("/", ".")):
        return LeftOut.VENDORED
    if any(map(_NOT_FOR_USERS.fullmatch, parts)) or _is_stray(name[0], project):
        return LeftOut.NOT_FOR_USERS
    if _FOR_ONE_CPU.search(".".join(parts)):
        return LeftOut.FOR_ONE_CPU
    is_private = any(part.startswith("_") for part in name)
    if is_private and not is_extension:
        return LeftOut.PRIVATE
    if not _has_package(name, found):
        # In a namespace package, the outermost real packages are the top level.
        is_top = len(name) == 1 or "/__init__." in found[name]
        return Role.TOP if is_top and not is_private else Role.PUBLIC
    outermost = next(n for n in range(1, len(name)) if name[:n] in found)
    is_loose = any(name[:n] not in found for n in range(outermost, len(name)))
    is_loose |= any(map(_SUPPORT.fullmatch, parts))
    return Role.LOOSE if is_loose and not is_extension else Role.PUBLIC


def _is_stray(top: str, project: str) -> bool:
    return bool(_STRAY.fullmatch(top)) and _plain(top) != _plain(project)


def _has_package(name: tuple[str, ...], found: Mapping[tuple[str, ...], str]) -> bool:
    return any(name[:n] in found for n in range(1, len(name)))


def _plain(name: str) -> str:
    """Make a project's name and its module's alike: PyYAML and yaml, python-dateutil and dateutil."""
    return re.sub(r"^(python|py)|(python|py)$", "", re.sub(r"[-_.]", "", name.lower())) or name


def _is_extension(archive: Archive, file: str, entry: zipfile.ZipInfo) -> bool:
    native = module_name(file)
    if not native or native.suffix:
        return bool(native)
    # A plain `.so` is as often a library or a plugin as a module.
    if native.name.startswith("lib"):
        return False
    wanted = [f"{function}\0".encode() for function in native.init_functions]
    tail = b""
    for block in archive.blocks(entry):
        if any(function in tail + block for function in wanted):
            return True
        tail = block[-500:]
    return False


def entry_target(point: EntryPoint, file: str) -> Target:
    kind = "command" if point.is_script else f"{point.group} entry"
    return Target(
        name=f"{point.module}:{point.attribute}",
        file=file,
        role=Role.SCRIPT if point.is_script else Role.PLUGIN,
        label=f"the {kind} {point.name}",
        is_for_extra=point.has_extras,
    )
