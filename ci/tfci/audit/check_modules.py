"""Rules about extension modules: the tags must fit them, and `import` must find their entry."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from packaging.tags import Tag

from tfci.audit.linkage import Linkage
from tfci.audit.member import Binary
from tfci.audit.modules import ModuleName, is_module, module_name
from tfci.audit.rules import finding, some
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding

_TRIPLET_STARTS = {"i686": "i386", "armv7l": "arm", "ppc64": "powerpc64", "ppc64le": "powerpc64le"}


def check_python_tag(wheel: Wheel, binaries: list[Binary]) -> Iterator[Finding]:
    # A wheel may hold one module once for each interpreter that it serves.
    variants: dict[tuple[str, str], list[tuple[Binary, ModuleName]]] = defaultdict(list)
    for binary in binaries:
        name = module_name(binary.path)
        if name and is_module(binary):
            variants[posixpath.dirname(binary.path), name.name].append((binary, name))
            yield from _check_triplet(binary, name)
    tags = {f"{tag.interpreter}-{tag.abi}": tag for tag in sorted(wheel.tags, key=str)}
    for group in variants.values():
        binary, name = group[0]
        unfit = [text for text, tag in tags.items() if not any(_fits(n, tag) for _, n in group)]
        unbounded = [text for text, tag in tags.items() if tag.interpreter.startswith("py")]
        if unfit:
            built_for = some(sorted(other.abi for _, other in group))
            yield finding(
                "python-tag",
                binary.path,
                f"It is built for {built_for}, but the wheel is tagged {some(unfit)}.",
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
    return name.abi == tag.abi and (
        not name.abi.startswith("cp") or name.abi.rstrip("dmtu") == tag.interpreter
    )


def _check_triplet(binary: Binary, name: ModuleName) -> Iterator[Finding]:
    architecture = binary.elf.architecture
    start = f"{_TRIPLET_STARTS.get(architecture, architecture)}-linux"
    if name.triplet and not name.triplet.startswith(start):
        yield finding(
            "python-tag",
            binary.path,
            f"Its name has {name.triplet}, so Python on {architecture} Linux will not find it.",
            "Name it with the EXT_SUFFIX of the target's Python, not of the build machine's.",
        )


def check_init_functions(linkage: Linkage, *, loads_by_hand: bool) -> Iterator[Finding]:
    for binary in linkage.binaries:
        name = module_name(binary.path)
        if not name or is_module(binary) or binary.basename in linkage.needed_names:
            continue
        others = binary.dynamic.init_functions
        uses_python = any(item.name.startswith(("Py", "_Py")) for item in binary.dynamic.imports)
        # A plain `.so` may be any library. It counts as a module once it has one init function.
        if not name.suffix and (len(others) != 1 or name.name.startswith("lib")):
            continue
        is_for_ctypes = loads_by_hand and not others
        if is_for_ctypes and not uses_python:
            continue
        exported = f" It exports {some(sorted(others))}." if others else ""
        yield finding(
            "module-init",
            binary.path,
            f"It does not export {name.init_functions[0]}, so it cannot be imported.{exported}",
            "Give the file the module's name, and keep the function visible to the linker.",
            severity="error"
            if name.suffix and (others or uses_python) and not is_for_ctypes
            else "warning",
        )
