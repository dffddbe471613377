"""Tells whether the builds for several Pythons should run side by side.

One pure or abi3 wheel serves several Pythons, but only a finished build says what its wheel is.
So this is a guess. A wrong one costs time, and `ChooseWheel` keeps the result the same.
"""

from __future__ import annotations

import re

from tfci.backends import checkout
from tfci.settings import Settings

_NATIVE = (".c", ".cc", ".cpp", ".cxx", ".pyx", ".rs", ".f90")
_BUILD_FILES = (
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "meson.build",
    "CMakeLists.txt",
    "Cargo.toml",
)
# How setuptools, scikit-build-core, meson-python, nanobind and maturin are told to make one.
_SIGN_OF_SHARING = re.compile(rb"abi3|limited.api|stable.abi|py.api|py3-none", re.IGNORECASE)


def may_serve_several(settings: Settings) -> bool:
    if asks_for_one_wheel(settings):
        return True
    return not any(file.suffix in _NATIVE for file in checkout.walk(settings.root))


def asks_for_one_wheel(settings: Settings) -> bool:
    """Whether the project seems to make native code that several Pythons can load."""
    files = [settings.root / name for name in _BUILD_FILES]
    texts = [file.read_bytes() for file in files if file.is_file()]
    texts.append(ascii((settings.build.environment, settings.build.config_settings)).encode())
    return any(map(_SIGN_OF_SHARING.search, texts))
