"""Switches of the graph optimizer."""

from tensorflow.python.framework.optimizer import (
    get_experimental_options,
    set_experimental_options,
)

__all__ = ["get_experimental_options", "set_experimental_options"]
