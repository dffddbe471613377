"""Checkpoints."""

from tensorflow.python.checkpoint.checkpoint import Checkpoint, list_variables, load_variable
from tensorflow.python.checkpoint.state import (
    CheckpointManager,
    get_checkpoint_state,
    latest_checkpoint,
)

__all__ = [
    "Checkpoint",
    "CheckpointManager",
    "get_checkpoint_state",
    "latest_checkpoint",
    "list_variables",
    "load_variable",
]
