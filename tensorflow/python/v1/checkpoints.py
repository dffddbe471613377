"""The checkpoint class, whose methods have a `session` where TensorFlow 2's have `options`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.checkpoint import checkpoint
from tensorflow.python.framework import errors


class Checkpoint(checkpoint.Checkpoint):
    """Like `tf.train.Checkpoint`. It works only eagerly, so it takes no `session`."""

    def __init__(self, **kwargs: Any) -> None:
        # In TensorFlow 1 that is a name like any other, so the saved keys would differ.
        errors.reject_unsupported("tf.compat.v1.train.Checkpoint", root=kwargs.get("root"))
        super().__init__(**kwargs)

    def write(self, file_prefix: Any, session: None = None, options: None = None) -> str:  # type: ignore[override]
        """Saves under exactly this prefix, and returns it."""
        errors.reject_unsupported("Checkpoint.write", session=session)
        return super().write(file_prefix, options)

    def save(self, file_prefix: Any, session: None = None, options: None = None) -> str:  # type: ignore[override]
        """Saves as PREFIX-N, where `tf.train.latest_checkpoint` finds it, and returns that name."""
        errors.reject_unsupported("Checkpoint.save", session=session)
        return super().save(file_prefix, options)

    def restore(self, save_path: Any) -> Any:  # type: ignore[override]
        """Restores what `save` or `write` saved."""
        return super().restore(save_path)
