"""Files."""

from tensorflow.io import gfile
from tensorflow.python.framework.graph_io import write_graph

__all__ = ["gfile", "write_graph"]
