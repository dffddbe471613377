"""tf.train.load_checkpoint, through which TensorBoard's projector reads embeddings."""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python.checkpoint import bundle, checkpoint, state


class CheckpointReader:
    """The tensors of one checkpoint, by name."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._shapes = dict(checkpoint.list_variables(prefix))

    def get_variable_to_shape_map(self) -> dict[str, list[Any]]:
        """Returns the shape of each tensor."""
        return dict(self._shapes)

    def has_tensor(self, tensor_str: str) -> bool:
        """Returns whether there is a tensor of that name."""
        return tensor_str in self._shapes

    def get_tensor(self, tensor_str: str) -> Any:
        """Returns a tensor as an array."""
        return checkpoint.load_variable(self._prefix, tensor_str)


def load_checkpoint(ckpt_dir_or_file: Any) -> CheckpointReader:
    """Opens a checkpoint, or a folder's latest, for `get_variable_to_shape_map` and `get_tensor`."""
    path = os.fsdecode(ckpt_dir_or_file)
    return CheckpointReader(path if bundle.exists(path) else state.latest_checkpoint(path) or path)
