"""Modules."""

from tensorflow.python.checkpoint.module import Module

__all__ = ["Module"]
