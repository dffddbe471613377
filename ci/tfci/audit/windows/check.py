"""Rules about the DLLs that the files of a Windows wheel need."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from packaging.tags import Tag

from tfci.audit.check_external import check_external
from tfci.audit.check_modules import serves
from tfci.audit.linkage import place
from tfci.audit.member import Code
from tfci.audit.modules import is_named_as_module
from tfci.audit.rules import finding, some
from tfci.audit.usage import Usage
from tfci.audit.wheel import Wheel
from tfci.audit.windows import system
from tfci.base.findings import Finding

CPUS = {"win32": "x86", **{f"win_{cpu}": cpu for cpu in ("amd64", "arm64", "arm32", "ia64")}}
# On Windows this folder's path names no version, so a wheel's data files can lead into it.
_SITE_PACKAGES = re.compile(r"^[^/]+\.data/data/lib/site-packages/", re.IGNORECASE)
_VERSION = re.compile(r"cp([23][0-9]+)")


def check_windows(wheel: Wheel, usage: Usage) -> Iterator[Finding]:
    yield from _check_python_dll(wheel, usage)
    yield from _check_missing(usage)
    yield from _check_reach(usage)
    for code in usage.own:
        if code.is_program and is_named_as_module(code.path):
            message = "It is a program, which cannot be loaded as a module."
            yield finding("unloadable", code.path, message, "Link it with /DLL.")


def _check_python_dll(wheel: Wheel, usage: Usage) -> Iterator[Finding]:
    reported = set()
    for tag in sorted(wheel.tags, key=str):
        allowed = _python_dlls(tag)
        loaded = usage.with_libraries(code for code in usage.modules if serves(code, tag))
        for code in usage.own if allowed else ():
            dll = code.python_dll
            if code in loaded and code not in reported and dll and dll not in allowed:
                reported.add(code)
                yield finding(
                    "python-tag",
                    code.path,
                    f"It is linked with {dll}, but the tag {tag.interpreter}-{tag.abi} calls for "
                    f"{allowed[0]}, so the import fails or crashes.",
                    f"Link it with {allowed[0].removesuffix('.dll')}.lib, or change the tag.",
                    severity=usage.severity(code),
                )


def _python_dlls(tag: Tag) -> list[str]:
    """Return the DLLs that every Python which takes this tag has, the usual one first."""
    version = _VERSION.fullmatch(tag.interpreter)
    if tag.abi == "abi3t":
        return ["python3t.dll"]
    if tag.abi == "abi3" or tag.interpreter.startswith("py3"):
        return ["python3.dll", "python3t.dll"]
    if not version:
        return []
    flags = tag.abi.removeprefix(tag.interpreter) if tag.abi != "none" else ""
    ending = ("t" if "t" in flags else "") + ("_d" if "d" in flags else "")
    allowed = [f"python{version[1]}{ending}.dll", f"python3{ending}.dll"]
    return allowed if ending else [*allowed, "python3t.dll"]


def _check_missing(usage: Usage) -> Iterator[Finding]:
    missing: dict[str, list[Code]] = defaultdict(list)
    for code in usage.own:
        for name in code.library_names:
            is_there = name in usage.by_name or system.is_always_there(name)
            if not is_there and not usage.is_excluded(name):
                missing[name].append(code)
    if debug := sorted(filter(system.is_debug_runtime, missing)):
        users = sorted((code for name in debug for code in missing.pop(name)), key=usage.severity)
        yield finding(
            "external-library",
            users[0].path,
            f"It is a debug build, so it loads only where Visual Studio provides {some(debug)}.",
            "Ship a release build, compiled with /MD and not /MDd.",
            severity=usage.severity(users[0]),
        )
    if runtime := sorted(filter(system.is_redistributable, missing)):
        users = sorted((code for name in runtime for code in missing.pop(name)), key=usage.severity)
        if "msvc-runtime" not in usage.requirements:
            yield finding(
                "external-library",
                users[0].path,
                f"The wheel needs {some(runtime)}, so it loads only where the Visual C++ "
                "Redistributable is installed.",
                "Graft it with `delvewheel repair`.",
                severity="warning",
            )
    yield from check_external(missing, usage)


def _check_reach(usage: Usage) -> Iterator[Finding]:
    """Since 3.8, Python looks beside the module and in folders that code adds, but not in PATH."""
    if usage.extends_dll_path or usage.loads_by_hand:
        return
    unreachable: dict[str, list[Code]] = defaultdict(list)
    reached = {module.library_name for module in usage.modules}
    for module in usage.modules:
        loaded = usage.with_libraries([module])
        for name in {name for code in loaded for name in code.library_names}:
            copies = usage.by_name.get(name, [])
            if any(_folder(copy) == _folder(module) for copy in copies):
                reached.add(name)
            elif copies and not system.is_always_there(name) and not usage.is_excluded(name):
                unreachable[name].append(module)
    for name, modules in sorted(unreachable.items()):
        # Windows takes a DLL that is in the process already, so the order of imports matters.
        may_load = name in reached or system.is_redistributable(name)
        library = usage.by_name[name][0]
        harm = "It loads only if that was loaded first." if may_load else "So the import fails."
        yield finding(
            "unreachable-library",
            modules[0].path,
            f"It needs {name}, but Windows does not look for {library.path}. {harm}",
            "Put the DLL beside the module, or call `os.add_dll_directory` before the import.",
            severity="warning" if may_load else usage.severity(*modules),
        )


def _folder(code: Code) -> str:
    path = _SITE_PACKAGES.sub("", code.path)
    return posixpath.dirname(place(path)).lower()
