"""tf.train.Checkpoint, and reading checkpoints by name."""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python import _native
from tensorflow.python.checkpoint import bundle, object_graph, state, tracking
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


def _prefix(ckpt_dir_or_file: Path) -> str:
    path = os.fsdecode(ckpt_dir_or_file)
    return path if bundle.exists(path) else state.latest_checkpoint(path) or path


def list_variables(ckpt_dir_or_file: Path) -> list[tuple[str, list[Any]]]:
    """Returns the name and shape of each tensor in a checkpoint, or in a folder's latest."""
    return sorted(bundle.shapes(_prefix(ckpt_dir_or_file)).items())


def load_variable(ckpt_dir_or_file: Path, name: str) -> Any:
    """Returns one tensor of a checkpoint as an array."""
    prefix, name = _prefix(ckpt_dir_or_file), name.removesuffix(":0")
    tensors = bundle.read(prefix)
    if name not in tensors:
        raise errors.NotFoundError(
            None, None, f"The checkpoint has no '{name}'. See tf.train.list_variables."
        )
    tensor = tensors[name]
    if tensor is None:
        raise bundle.unreadable(name, prefix)
    return tensor.numpy()
