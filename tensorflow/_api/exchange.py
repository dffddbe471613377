"""The exchange of graphs with other programs."""

from tensorflow import graph_util
from tensorflow.python.framework.importer import import_graph_def
from tensorflow.python.framework.tensor_util import make_ndarray, make_tensor_proto

__all__ = ["graph_util", "import_graph_def", "make_ndarray", "make_tensor_proto"]
