"""Rules about extension modules: the tags must fit them, and `import` must find their entry."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from packaging.tags import Tag

from tfci.audit.member import LINUX, MACOS, Code
from tfci.audit.modules import ModuleName, is_module, is_named_as_module, module_name
from tfci.audit.rules import finding, some
from tfci.audit.usage import Usage, is_sample
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding

_TRIPLET_STARTS = {"i686": "i386", "armv7l": "arm", "ppc64": "powerpc64", "ppc64le": "powerpc64le"}


def check_python_tag(wheel: Wheel, usage: Usage) -> Iterator[Finding]:
    # A wheel may hold one module once for each interpreter that it serves.
    variants: dict[tuple[str, str], list[tuple[Code, ModuleName]]] = defaultdict(list)
    for binary in usage.modules:
        if name := module_name(binary.path):
            variants[posixpath.dirname(binary.path), name.name].append((binary, name))
    tags = {f"{tag.interpreter}-{tag.abi}": tag for tag in sorted(wheel.tags, key=str)}
    for group in variants.values():
        binary, name = group[0]
        if not any(_is_found(*variant) for variant in group):
            yield _wrong_suffix(binary, usage)
        unfit = [text for text, tag in tags.items() if not any(_fits(n, tag) for _, n in group)]
        unbounded = [text for text, tag in tags.items() if tag.interpreter.startswith("py")]
        if unfit:
            built_for = some(sorted(other.abi for _, other in group))
            yield finding(
                "python-tag",
                binary.path,
                f"It is built for {built_for}, but the wheel is tagged {some(unfit)}, where Python "
                "does not find it.",
                f"Build it for the Python in the tag, or give the wheel the ABI tag {name.abi}.",
                severity="warning" if len(group) > 1 and unfit == unbounded else "error",
            )
        elif unbounded:
            yield finding(
                "python-tag",
                binary.path,
                f"It is an extension module, but {some(unbounded)} offers it to every Python.",
                "Tag the wheel for its interpreter, such as cp312-cp312 or cp310-abi3.",
                severity="warning",
            )


def serves(module: Code, tag: Tag) -> bool:
    """Whether a Python that takes this tag would import the module, going by its file name."""
    name = module_name(module.path)
    return name is not None and _fits(name, tag)


def _fits(name: ModuleName, tag: Tag) -> bool:
    if not name.abi:
        return True
    if name.abi.startswith("abi3"):
        is_free_threaded = tag.abi.startswith("cp") and tag.abi.endswith("t")
        return tag.interpreter.startswith(("cp", "py")) and (
            name.abi == "abi3t" or not is_free_threaded
        )
    if tag.abi == "none":
        return name.abi.rstrip("dmu") == tag.interpreter
    # A suffix for Windows never had the `m` that the ABI tag had before 3.8.
    is_same = tag.abi == name.abi or (name.triplet.startswith("win") and tag.abi == f"{name.abi}m")
    return is_same and (not name.abi.startswith("cp") or name.abi.rstrip("dmtu") == tag.interpreter)


def _platform_in_suffix(code: Code) -> str:
    """Return how the platform starts in the suffix that Python looks for."""
    cpu = code.cpus[0] if code.cpus else ""
    if code.system == LINUX:
        return f"{_TRIPLET_STARTS.get(cpu, cpu)}-linux"
    if code.system == MACOS:
        return "darwin"
    return "win32" if cpu == "x86" else f"win_{cpu}"


def _is_found(code: Code, name: ModuleName) -> bool:
    extension = ".so" if code.system in (LINUX, MACOS) else ".pyd"
    if not code.path.endswith(extension):
        return False
    if name.suffix.startswith("abi3") and extension == ".pyd":
        return False
    return not name.triplet or name.triplet.startswith(_platform_in_suffix(code))


def _wrong_suffix(code: Code, usage: Usage) -> Finding:
    ending = code.basename[code.basename.index(".") :]
    return finding(
        "python-tag",
        code.path,
        f"Its name ends in {ending}, so Python on {code.system} for {' and '.join(code.cpus)} "
        "does not find it.",
        "Name it with the EXT_SUFFIX of the target's Python, not of the build machine's.",
        severity=usage.severity(code),
    )


def check_init_functions(wheel: Wheel, usage: Usage) -> Iterator[Finding]:
    if all(tag.interpreter[2:].startswith("2") for tag in wheel.tags):
        return  # Python 2 had other names for them.
    for code in usage.own:
        name = module_name(code.path)
        if not name or is_module(code) or code.library_name in usage.needed_names:
            continue
        others, is_named = code.init_functions, is_named_as_module(code.path)
        # A plain `.so` may be any library. It counts as a module once it has one init function.
        if not is_named and (len(others) != 1 or name.name.startswith("lib")):
            continue
        is_for_ctypes = usage.loads_by_hand and not others
        if is_for_ctypes and not code.python_imports:
            continue
        is_meant = is_named and bool(others or code.python_imports) and not is_for_ctypes
        exported = f" It exports {some(others)}." if others else ""
        yield finding(
            "module-init",
            code.path,
            f"It does not export {name.init_functions[0]}, so it cannot be imported.{exported}",
            "Give the file the module's name, and keep the function visible to the linker.",
            severity="error" if is_meant and not is_sample(code.path) else "warning",
        )


def check_flush_to_zero(usage: Usage) -> Iterator[Finding]:
    """A program may set its own floating-point mode. A library sets that of Python's process."""
    for code in usage.own:
        if code.flushes_to_zero and code in usage.in_python:
            yield finding(
                "flush-to-zero",
                code.path,
                "Loading it turns on flush-to-zero, so all other code in the process then gets 0 "
                "for results below 2e-308, or 1e-38 in float32.",
                "Link without -ffast-math, -Ofast and -funsafe-math-optimizations. Adding "
                "-fno-fast-math does not undo -Ofast.",
                severity=usage.severity(code),
            )
