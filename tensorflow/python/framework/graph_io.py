"""The files that graphs are kept in."""

from __future__ import annotations

import os
from typing import IO, Any

from tensorflow.python.framework import atomic, errors
from tensorflow.python.framework.graph import Graph


def GFile(name: Any, mode: str = "r") -> IO[Any]:
    """Opens a local file. Text is UTF-8, and its line ends stay as they are."""
    if "://" in os.fsdecode(name):
        raise errors.UnimplementedError(None, None, "GFile supports only local files, not URLs.")
    try:
        return open(name, mode) if "b" in mode else open(name, mode, encoding="utf-8", newline="")
    except FileNotFoundError as error:
        raise errors.NotFoundError(None, None, str(error)) from None
    except PermissionError as error:
        raise errors.PermissionDeniedError(None, None, str(error)) from None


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
    path = os.path.join(logdir, name)
    atomic.write(path, [content])
    return path
