"""TensorBoard opens each log within `silence`. Without it, it fails on its second file."""

from __future__ import annotations

import contextlib


def silence() -> contextlib.AbstractContextManager[None]:
    """Returns a context with no warnings about deprecated names. This library gives none anyway."""
    return contextlib.nullcontext()
