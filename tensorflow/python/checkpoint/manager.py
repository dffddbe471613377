"""tf.train.CheckpointManager."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from tensorflow.python.checkpoint import bundle, state
from tensorflow.python.checkpoint.checkpoint import Checkpoint
from tensorflow.python.checkpoint.state import Path
from tensorflow.python.framework import errors
from tensorflow.python.io import paths


class CheckpointManager:
    """Saves numbered checkpoints in a folder, and keeps the last `max_to_keep`; None keeps all."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: Path,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: None = None,
        checkpoint_name: str = "ckpt",
        step_counter: Any = None,
        checkpoint_interval: int | None = None,
        init_fn: Callable[[], object] | None = None,
        last_checkpoint_step: int | None = None,
    ) -> None:
        errors.reject_unsupported(
            "CheckpointManager", keep_checkpoint_every_n_hours=keep_checkpoint_every_n_hours
        )
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"`max_to_keep` must be positive or None, not {max_to_keep}.")
        if checkpoint_interval is not None and step_counter is None:
            raise ValueError("`checkpoint_interval` needs a `step_counter`.")
        self._checkpoint, self._directory = checkpoint, os.fsdecode(directory)
        self._prefix = paths.join(self._directory, checkpoint_name)
        self._max_to_keep, self._init_fn = max_to_keep, init_fn
        self._step_counter, self._interval = step_counter, checkpoint_interval
        self._last_step = last_checkpoint_step
        listed = state.get_checkpoint_state(self._directory)
        self._kept: list[str] = [] if listed is None else list(listed.all_model_checkpoint_paths)

    @property
    def checkpoint(self) -> Checkpoint:
        """What it saves."""
        return self._checkpoint

    @property
    def directory(self) -> str:
        """Where it saves."""
        return self._directory

    @property
    def checkpoints(self) -> list[str]:
        """The prefixes of the kept checkpoints, oldest first."""
        return list(self._kept)

    @property
    def latest_checkpoint(self) -> str | None:
        """The last of `checkpoints`, or None."""
        return self._kept[-1] if self._kept else None

    def save(
        self, checkpoint_number: Any = None, check_interval: bool = True, options: None = None
    ) -> str | None:
        """Returns the new prefix, or None if `checkpoint_interval` steps have not passed yet."""
        errors.reject_unsupported("CheckpointManager.save", options=options)
        step = None if self._interval is None else int(self._step_counter)
        if self._interval is not None and step is not None and self._last_step is not None:
            passed = step - self._last_step
            if passed == 0 or (check_interval and passed < self._interval):
                return None
        number = None if checkpoint_number is None else int(checkpoint_number)
        path = self._checkpoint._write_numbered(self._prefix, number)
        every = [*(other for other in self._kept if other != path), path]
        kept = every[-(self._max_to_keep or len(every)) :]
        # The list never names a checkpoint that is gone.
        state.write(kept)
        self._kept, self._last_step = kept, step
        for old in every[: -len(kept)]:
            bundle.remove(old)
        return path

    def restore_or_initialize(self) -> str | None:
        """Restores the latest checkpoint and returns its prefix, or else calls `init_fn`."""
        if self.latest_checkpoint is not None:
            self._checkpoint.restore(self.latest_checkpoint)
            self._last_step = None if self._interval is None else int(self._step_counter)
        elif self._init_fn is not None:
            self._init_fn()
        return self.latest_checkpoint
