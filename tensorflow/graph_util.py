"""Reading graphs."""

from tensorflow.python.framework.importer import import_graph_def

__all__ = ["import_graph_def"]
