"""The logger that programs configure."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import logging


def get_logger() -> logging.Logger:
    """Returns the logger named "tensorflow". Only the tf.data service writes to it, when a worker is lost."""
    import logging

    return logging.getLogger("tensorflow")
