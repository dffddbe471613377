"""Tells whether the builds for several Pythons should run side by side.

One pure or abi3 wheel serves several Pythons, but only a finished build says what its wheel is.
So this is a guess. A wrong one costs time, and `ChooseWheel` keeps the result the same.
"""

from __future__ import annotations

import re
from pathlib import Path

from tfci.backends import checkout
from tfci.backends.pep517.recipe import Recipe

_NATIVE = (".c", ".cc", ".cpp", ".cxx", ".pyx", ".rs", ".f90")
_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "meson.build", "CMakeLists.txt")
_SIGN_OF_SHARING = re.compile(rb"abi3|limited.api|stable.abi|py.api|py3-none", re.IGNORECASE)


def may_serve_several(root: Path, recipe: Recipe) -> bool:
    texts = [(root / name).read_bytes() for name in _BUILD_FILES if (root / name).is_file()]
    texts.append(ascii((recipe.environment, recipe.config_settings)).encode())
    if any(map(_SIGN_OF_SHARING.search, texts)):
        return True
    return not any(file.suffix in _NATIVE for file in checkout.walk(root))
