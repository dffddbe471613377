"""Files."""

from tensorflow.io import gfile
from tensorflow.python.framework.graph_io import write_graph
from tensorflow.python.io.file_ops import matching_files, read_file, write_file

__all__ = ["gfile", "matching_files", "read_file", "write_file", "write_graph"]
