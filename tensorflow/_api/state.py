"""Modules, and the logger."""

from tensorflow.python.checkpoint.module import Module
from tensorflow.python.framework.logger import get_logger

__all__ = ["Module", "get_logger"]
