"""Local files."""

from tensorflow.python.framework.graph_io import GFile

__all__ = ["GFile"]
