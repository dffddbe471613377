"""tf.train.Checkpoint."""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python import _native
from tensorflow.python.checkpoint import object_graph, state, tracking
from tensorflow.python.checkpoint.state import Path
from tensorflow.python.checkpoint.status import LoadStatus
from tensorflow.python.eager.function import Function
from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.trackable import Trackable, arrive
from tensorflow.python.ops.variables import Variable


def _check_call(method: str, options: object) -> None:
    errors.reject_unsupported(f"Checkpoint.{method}", options=options)
    if _native.is_tracing():
        raise NotImplementedError(
            f"Checkpoint.{method} works only eagerly. Call it outside tf.function or the graph."
        )


class Checkpoint(Trackable):
    """Saves and restores the variables and iterators that its keyword arguments, or `root`, lead to.

    A save is atomic. A restore that fails, on a damaged file or a variable of another shape,
    changes no variable.
    """

    def __init__(self, root: Any = None, **kwargs: Any) -> None:
        for name, value in {**kwargs, **({} if root is None else {"root": root})}.items():
            if not (tracking.is_trackable(value) or isinstance(value, Function)):
                raise ValueError(
                    f"Checkpoint cannot save `{name}`, a {type(value).__name__}. Pass variables, "
                    "modules, iterators, or lists and dictionaries of them."
                )
        for name, value in sorted(kwargs.items()):
            if tracking.children(root).get(name, value) is not value:
                raise ValueError(f"`root` has a `{name}` of its own. Choose another keyword.")
            setattr(self, name, value)
        if root is not None:
            self.root = root

    @property
    def save_counter(self) -> Variable:
        """How many times `save` has been called. It is itself saved."""
        if "save_counter" not in vars(self):
            counter = Variable(0, dtype=dtypes.int64, trainable=False, name="save_counter")
            vars(self)["save_counter"] = arrive(self, "save_counter", counter)
        return vars(self)["save_counter"]  # type: ignore[no-any-return]

    def _top(self) -> Any:
        """With a `root`, its children are saved as the checkpoint's own."""
        if "root" not in vars(self):
            return self
        top = Trackable()
        vars(top).update(tracking.children(self.root) | tracking.attributes(self))
        return top

    def write(self, file_prefix: Path, options: None = None) -> str:
        """Saves under exactly this prefix, and returns it."""
        _check_call("write", options)
        prefix = os.fsdecode(file_prefix)
        object_graph.save(self._top(), prefix)
        return prefix

    def _write_numbered(self, prefix: str, number: int | None = None) -> str:
        count = int(self.save_counter.assign_add(1))
        try:
            return self.write(f"{prefix}-{count if number is None else number}")
        except BaseException:
            self.save_counter.assign_sub(1)
            raise

    def save(self, file_prefix: Path, options: None = None) -> str:
        """Saves as PREFIX-N, where `tf.train.latest_checkpoint` finds it, and returns that name."""
        _check_call("save", options)
        path = self._write_numbered(os.fsdecode(file_prefix))
        state.write([path])
        return path

    def read(self, save_path: Path | None, options: None = None) -> LoadStatus:
        """Restores what `write` saved. Variables that do not exist yet get their values later."""
        _check_call("read", options)
        roots = [self.root, self] if "root" in vars(self) else [self]
        return LoadStatus(roots, None if save_path is None else os.fsdecode(save_path))

    def restore(self, save_path: Path | None, options: None = None) -> LoadStatus:
        """Restores what `save` or `write` saved. None, as for an empty folder, restores nothing."""
        _check_call("restore", options)
        _ = self.save_counter  # So that it is restored too.
        return self.read(save_path)
