"""Functions that read, cut and freeze GraphDefs."""

from tensorflow.python.framework.graph_util import convert_variables_to_constants, extract_sub_graph
from tensorflow.python.framework.importer import import_graph_def

__all__ = ["convert_variables_to_constants", "extract_sub_graph", "import_graph_def"]
