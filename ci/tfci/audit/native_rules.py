"""The names of the rules for native code. Imports only the standard library."""

from __future__ import annotations

from collections.abc import Mapping

LINUX_RULES: Mapping[str, str] = {
    "platform-tag": "The contents do not earn a manylinux or musllinux tag that the wheel claims.",
    "machine-type": "A binary is built for another processor than the tag names.",
    "python-tag": "The Python or ABI tag does not fit the extension modules.",
    "external-library": "A needed library is neither in the wheel nor allowed by the tag.",
    "unreachable-library": "A needed library is in the wheel, but no RPATH leads to it.",
    "absolute-rpath": "An RPATH or RUNPATH entry does not start at $ORIGIN.",
    "libpython": "A binary links to libpython.",
    "executable-stack": "A binary asks for an executable stack.",
    "cuda-driver": "The wheel holds a library of the NVIDIA driver.",
    "unloadable": "The dynamic loader would refuse a binary.",
    "module-init": "An extension module does not export its init function.",
    "undefined-symbol": "A binary needs a symbol or a symbol version that nothing provides.",
    "debug-sections": "A binary holds debug sections.",
    "cxx-runtime-exports": "A library exports C++ runtime symbols that can clash with others.",
    "cuda-coverage": "A library's GPU code has no PTX for later GPUs, or cannot be read.",
}
NATIVE_RULES: Mapping[str, str] = {
    **LINUX_RULES,
    "cuda-architectures": "The GPU code is not for the compute capabilities that were asked for.",
    "pure-wheel": "A wheel that claims to be pure holds native code.",
}
