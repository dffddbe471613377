"""Ops on whole files, which also work in traced functions."""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python.framework import dtypes, nest, scopes
from tensorflow.python.framework.tensor import Tensor, apply, convert


def path_tensor(paths: Any) -> Tensor:
    """Converts a path, or lists of them. Path objects are welcome."""
    plain = nest.map_leaves(
        lambda path: os.fsencode(path) if isinstance(path, (str, os.PathLike)) else path, paths
    )
    return convert(plain, dtypes.string)


def read_file(filename: Any, name: str | None = None) -> Tensor:
    """Returns the bytes of a file, as a scalar string."""
    return apply("ReadFile", path_tensor(filename), name=name)


def write_file(filename: Any, contents: Any, name: str | None = None) -> Any:
    """Writes a scalar string to a file, and makes the directories above it."""
    inputs = [path_tensor(filename), convert(contents, dtypes.string)]
    return scopes.run_op("WriteFile", inputs, name)


def matching_files(pattern: Any, name: str | None = None) -> Tensor:
    """Returns the paths that fit a pattern, or a vector of them, sorted."""
    return apply("MatchingFiles", path_tensor(pattern), name=name)
