"""The names of the rules for native code. Imports only the standard library."""

from __future__ import annotations

from collections.abc import Mapping

_EVERY_WHEEL: Mapping[str, str] = {
    "wheel-tag": "No installer would pick a tag of the wheel, or PyPI refuses it.",
    "pure-wheel": "A wheel that claims to be pure holds native code.",
    "unloadable": "The loader would refuse a library, or a placeholder stands in its place.",
    "lfs-pointer": "A Git LFS pointer stands in place of a data file.",
    "exec-bit": "A program is installed without its exec bit.",
    "cuda-architectures": "The GPU code is not for the compute capabilities that were asked for.",
}
_EVERY_SYSTEM: Mapping[str, str] = {
    "machine-type": "A binary is built for another processor or system than the tag names.",
    "python-tag": "The Python or ABI tag does not fit the extension modules.",
    "abi3": "A module of an abi3 wheel uses what the stable ABI of its oldest Python lacks.",
    "module-init": "An extension module does not export its init function.",
    "external-library": "A needed library is neither in the wheel nor part of the system.",
    "unreachable-library": "A needed library is in the wheel, but the loader does not look there.",
    "flush-to-zero": "Loading a library makes the whole process round tiny floats to zero.",
}
_LINUX_AND_MACOS: Mapping[str, str] = {
    "platform-tag": "The contents need a newer system than a tag of the wheel claims.",
    "libpython": "A binary links to libpython.",
}
_LINUX: Mapping[str, str] = {
    "absolute-rpath": "A library is looked for in a folder of the build machine.",
    "executable-stack": "A binary asks for an executable stack.",
    "cuda-driver": "The wheel holds a library of the NVIDIA driver.",
    "undefined-symbol": "A binary needs a symbol or a symbol version that nothing provides.",
    "debug-sections": "A binary holds debug sections.",
    "cxx-runtime-exports": "A library exports C++ runtime symbols that can clash with others.",
    "cuda-coverage": "A library's GPU code has no PTX for later GPUs, or cannot be read.",
}
_MACOS: Mapping[str, str] = {
    "code-signature": "Code for an Arm Mac has no signature, or was changed after it was signed.",
}
NATIVE_RULES: Mapping[str, str] = {
    **_EVERY_WHEEL,
    **_EVERY_SYSTEM,
    **_LINUX_AND_MACOS,
    **_LINUX,
    **_MACOS,
}


def rules_not_for(system: str) -> list[str]:
    """Return the rules that judge a Linux wheel, but no wheel for "macOS", "Windows" or ""."""
    skipped = {
        "macOS": [_LINUX],
        "Windows": [_LINUX_AND_MACOS, _LINUX],
        "": [_EVERY_SYSTEM, _LINUX_AND_MACOS, _LINUX],
    }
    return [name for rules in skipped[system] for name in rules]
