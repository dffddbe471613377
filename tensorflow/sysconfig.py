"""How to compile a filesystem plugin, or a program of the C API, against this package."""

import os as _os

__all__ = ["get_compile_flags", "get_include", "get_lib", "get_link_flags"]

_PACKAGE = _os.path.dirname(_os.path.abspath(__file__))


def get_include() -> str:
    """Returns the directory of the C headers."""
    return _os.path.join(_PACKAGE, "include")


def get_lib() -> str:
    """Returns the directory of libtensorflow.so.1."""
    return _os.path.join(_PACKAGE, "c")


def get_compile_flags() -> list[str]:
    """Returns the options for a C or C++ compiler."""
    return [f"-I{get_include()}"]


def get_link_flags() -> list[str]:
    """Returns the options for the linker."""
    return [_os.path.join(get_lib(), "libtensorflow.so.1")]
