"""The files that graphs are kept in."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework.graph import Graph
from tensorflow.python.io import files, paths


def write_graph(graph_or_graph_def: Any, logdir: Any, name: str, as_text: bool = True) -> str:
    """Writes a graph to a file, in the text format or in binary, and returns the file's path."""
    from google.protobuf import text_format

    graph_def = graph_or_graph_def
    if isinstance(graph_def, Graph):
        graph_def = graph_def.as_graph_def()
    if as_text:
        content = text_format.MessageToString(graph_def).encode()
    else:
        content = graph_def.SerializeToString(deterministic=True)
    path = paths.join(logdir, name)
    files.write_atomically(path, [content])
    return path
