"""Event files, and what decides whether, where and at which step a summary is written.

Python writes the files. In a traced function it does so through `tf.numpy_function`.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import socket
import threading
import time
from collections.abc import Iterator
from typing import Any

from tensorflow.core.framework.summary_pb2 import Summary
from tensorflow.core.util.event_pb2 import Event
from tensorflow.python.framework import dtypes, errors, scopes
from tensorflow.python.framework.tensor import Tensor, convert, static_value
from tensorflow.python.io import parsing, paths
from tensorflow.python.io.tf_record import TFRecordWriter
from tensorflow.python.ops import control_flow_ops, math_ops, script_ops


class _State(threading.local):
    writer: SummaryWriter | None = None
    step: Any = None
    condition: Any = True


_state = _State()
_file_numbers = itertools.count()


class SummaryWriter:
    """Takes the summaries of this thread while it is the default. This base class drops them."""

    def set_as_default(self, step: Any = None) -> None:
        """Makes it the default from here on, and `step` the default step."""
        _state.writer = self
        if step is not None:
            _state.step = step

    @contextlib.contextmanager
    def as_default(self, step: Any = None) -> Iterator[SummaryWriter]:
        """Returns a context in which it is the default, and at whose end it is flushed."""
        outer_writer, outer_step = _state.writer, _state.step
        self.set_as_default(step)
        try:
            yield self
        finally:
            _state.writer = outer_writer
            if step is not None:
                _state.step = outer_step
            self.flush()

    def flush(self) -> Any:
        """Lets readers see the summaries so far."""

    def close(self) -> None:
        """Finishes the file."""


class _FileWriter(SummaryWriter):
    def __init__(self, path: str, max_queue: int, flush_seconds: float) -> None:
        self._max_queue, self._flush_seconds = max_queue, flush_seconds
        self._file = TFRecordWriter(path)
        self._is_closed = False
        self._file.write(
            Event(wall_time=time.time(), file_version="brain.Event:2").SerializeToString()
        )
        self._flush_now()

    def _add(self, summary: Any, step: int) -> None:
        event = Event(wall_time=time.time(), step=step, summary=summary)
        self._file.write(event.SerializeToString())
        self._waiting += 1
        is_overdue = time.monotonic() - self._flushed_at > self._flush_seconds
        if self._waiting > self._max_queue or is_overdue:
            self._flush_now()

    def _flush_now(self) -> None:
        if not self._is_closed:
            self._file.flush()
        self._waiting: int = 0
        self._flushed_at: float = time.monotonic()

    def set_as_default(self, step: Any = None) -> None:
        if self._is_closed:
            raise RuntimeError("The summary writer is closed.")
        super().set_as_default(step)

    def flush(self) -> Any:
        return script_ops.numpy_function(self._flush_now, [], [])

    def close(self) -> None:
        self._is_closed = True
        self._file.close()


def create_file_writer(
    logdir: Any,
    max_queue: int | None = None,
    flush_millis: int | None = None,
    filename_suffix: str | None = None,
    name: str | None = None,
    experimental_trackable: bool = False,
    experimental_mesh: None = None,
) -> SummaryWriter:
    """Starts a new event file in a folder, which it makes if need be.

    A write flushes it if more than `max_queue` summaries wait (10), or after `flush_millis` (120,000).
    """
    errors.reject_unsupported(
        "tf.summary.create_file_writer",
        experimental_trackable=experimental_trackable,
        experimental_mesh=experimental_mesh,
    )
    if logdir is None:
        raise ValueError("tf.summary.create_file_writer needs a `logdir`.")
    paths.makedirs(logdir)
    # TensorBoard finds the files by the word "tfevents", and reads them in the order of their names.
    unique = f"{int(time.time()):010}.{socket.gethostname()}.{os.getpid()}.{next(_file_numbers)}"
    suffix = ".v2" if filename_suffix is None else filename_suffix
    return _FileWriter(
        paths.join(logdir, f"events.out.tfevents.{unique}{suffix}"),
        10 if max_queue is None else int(max_queue),
        120 if flush_millis is None else int(flush_millis) / 1000,
    )


def create_noop_writer() -> SummaryWriter:
    """Returns a writer that drops all summaries."""
    return SummaryWriter()


def flush(writer: SummaryWriter | None = None, name: str | None = None) -> Any:
    """Flushes `writer`, or the default one."""
    writer = _state.writer if writer is None else writer
    return scopes.no_op() if writer is None else writer.flush()


def get_step() -> Any:
    """Returns this thread's default step, or None."""
    return _state.step


def set_step(step: Any) -> None:
    """Sets the step of this thread's summaries that name none. A variable is read at each write."""
    _state.step = step


@contextlib.contextmanager
def record_if(condition: Any) -> Iterator[None]:
    """Returns a context that writes summaries only if a bool, a tensor or a function says so."""
    outer, _state.condition = _state.condition, condition
    try:
        yield
    finally:
        _state.condition = outer


def should_record_summaries() -> Tensor:
    """Returns whether a summary would be written here and now."""
    if not isinstance(_state.writer, _FileWriter):
        return convert(False)
    condition = _state.condition() if callable(_state.condition) else _state.condition
    return convert(True if condition is None else condition, dtypes.bool_)


@contextlib.contextmanager
def summary_scope(
    name: str | None, default_name: str = "summary", values: Any = None
) -> Iterator[tuple[str, str]]:
    """Returns a name scope for a summary's ops. It gives the summary's tag, and the scope."""
    name = name or default_name
    outer = scopes.get_current_name_scope()
    fit_for_ops = re.sub(r"[^A-Za-z0-9_./-]", "", name) or default_name
    with scopes.graph_of(values), scopes.name_scope(fit_for_ops) as scope:
        yield f"{outer}/{name}" if outer else name, scope


def write(
    tag: str, tensor: Any, step: Any = None, metadata: Any = None, name: str | None = None
) -> Tensor:
    """Writes a tensor, or what a function returns, and returns whether it did.

    `metadata` is a `SummaryMetadata` or its bytes, and tells TensorBoard what the tensor is.
    """
    writer, step = _state.writer, _state.step if step is None else step
    if not isinstance(writer, _FileWriter):
        return convert(False)
    if hasattr(metadata, "SerializeToString"):  # It may be TensorBoard's own copy of the message.
        metadata = metadata.SerializeToString()

    def add(serialized: bytes, at: Any) -> bool:
        summary = Summary()
        value = summary.value.add(tag=tag)
        value.tensor.ParseFromString(serialized)
        if metadata:
            value.metadata.ParseFromString(metadata)
        writer._add(summary, at.item())
        return True

    def record() -> Tensor:
        if step is None:
            raise ValueError("A summary needs a `step`, or tf.summary.experimental.set_step.")
        serialized = parsing.serialize_tensor(tensor() if callable(tensor) else tensor)
        inputs = [serialized, math_ops.cast(step, dtypes.int64)]
        written: Tensor = script_ops.numpy_function(add, inputs, dtypes.bool_, name=name)
        return written

    wanted = should_record_summaries()
    if (known := static_value(wanted)) is not None:
        return record() if known else wanted
    done: Tensor = control_flow_ops.cond(wanted, record, lambda: convert(False))
    return done
