"""The logger that programs configure."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import logging


def get_logger() -> logging.Logger:
    """Returns the logger named "tensorflow", which gets the framework's warnings."""
    import logging

    return logging.getLogger("tensorflow")


@functools.cache
def warn_once(message: str) -> None:
    """Logs `message`, unless this process has done so before."""
    get_logger().warning(message)
