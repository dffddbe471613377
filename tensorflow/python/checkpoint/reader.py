"""Reading a checkpoint's tensors by name, as TensorBoard's projector does."""

from __future__ import annotations

import functools
import os
from typing import Any

from tensorflow.python.checkpoint import bundle, state
from tensorflow.python.checkpoint.state import Path
from tensorflow.python.framework import errors
from tensorflow.python.framework.tensor import Tensor


class CheckpointReader:
    """The tensors of one checkpoint, by name."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._shapes = bundle.shapes(prefix)

    @functools.cached_property
    def _tensors(self) -> dict[str, Tensor | None]:
        return bundle.read(self._prefix)

    def get_variable_to_shape_map(self) -> dict[str, list[Any]]:
        """Returns the shape of each tensor."""
        return dict(sorted(self._shapes.items()))

    def has_tensor(self, tensor_str: str) -> bool:
        """Returns whether there is a tensor of that name."""
        return tensor_str in self._shapes

    def get_tensor(self, tensor_str: str) -> Any:
        """Returns a tensor as an array. The first call reads and checks the whole checkpoint."""
        name = tensor_str.removesuffix(":0")
        if name not in self._tensors:
            raise errors.NotFoundError(
                None, None, f"The checkpoint has no '{name}'. See tf.train.list_variables."
            )
        tensor = self._tensors[name]
        if tensor is None:
            raise bundle.unreadable(name, self._prefix)
        return tensor.numpy()


def load_checkpoint(ckpt_dir_or_file: Path) -> CheckpointReader:
    """Opens a checkpoint, or a folder's latest, for `get_variable_to_shape_map` and `get_tensor`."""
    path = os.fsdecode(ckpt_dir_or_file)
    return CheckpointReader(path if bundle.exists(path) else state.latest_checkpoint(path) or path)


def list_variables(ckpt_dir_or_file: Path) -> list[tuple[str, list[Any]]]:
    """Returns the name and shape of each tensor in a checkpoint, or in a folder's latest."""
    return list(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


def load_variable(ckpt_dir_or_file: Path, name: str) -> Any:
    """Returns one tensor of a checkpoint as an array."""
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name)
