"""Checkpoints and clusters."""

from tensorflow.python.checkpoint.checkpoint import Checkpoint, list_variables, load_variable
from tensorflow.python.checkpoint.state import (
    CheckpointManager,
    get_checkpoint_state,
    latest_checkpoint,
)
from tensorflow.python.distribute.cluster_spec import ClusterSpec

__all__ = [
    "Checkpoint",
    "CheckpointManager",
    "ClusterSpec",
    "get_checkpoint_state",
    "latest_checkpoint",
    "list_variables",
    "load_variable",
]
