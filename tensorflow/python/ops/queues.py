"""A queue of tensors, for threads that hand work to each other."""

from __future__ import annotations

import collections
import threading
from collections.abc import Callable
from typing import Any

from tensorflow.python import _native
from tensorflow.python.framework import dtypes as types
from tensorflow.python.framework import errors
from tensorflow.python.framework.graph import last_operation
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops import array_ops, script_ops

_Element = list[Tensor]


class _Buffer:
    """The elements, and the waiting for them and for room."""

    def __init__(self, capacity: int) -> None:
        self.elements: collections.deque[_Element] = collections.deque()
        self.is_closed = False
        self._capacity = capacity  # A negative one sets no limit.
        self._cancels = False
        self._writers = 0  # Those that began before it was closed may still finish.
        self._changed = threading.Condition()
        # Each side goes in turn, so that what one call writes or reads stays together.
        self._write_turn, self._read_turn = threading.Lock(), threading.Lock()

    def put(self, elements: list[_Element]) -> None:
        with self._changed:
            if self.is_closed:
                raise errors.CancelledError(None, None, "The queue is closed.")
            self._writers += 1
        try:
            with self._write_turn, self._changed:
                for element in elements:
                    self._changed.wait_for(
                        lambda: self._cancels or not 0 <= self._capacity <= len(self.elements)
                    )
                    if self._cancels:
                        raise errors.CancelledError(None, None, "The queue was closed.")
                    self.elements.append(element)
                    self._changed.notify_all()
        finally:
            with self._changed:
                self._writers -= 1
                self._changed.notify_all()

    def take(self, count: int, allow_fewer: bool) -> list[_Element]:
        taken: list[_Element] = []
        with self._read_turn, self._changed:
            try:
                while len(taken) < count:
                    self._changed.wait_for(
                        lambda: self.elements or (self.is_closed and not self._writers)
                    )
                    if not self.elements and allow_fewer and taken:
                        break
                    if not self.elements:
                        message = f"The queue is closed, and has {len(taken)} of {count} elements."
                        raise errors.OutOfRangeError(None, None, message)
                    taken.append(self.elements.popleft())
                    self._changed.notify_all()
            except BaseException:  # Nothing is lost to a call that fails, or to Ctrl-C.
                self.elements.extendleft(reversed(taken))
                raise
        return taken

    def close(self, cancels: bool) -> None:
        with self._changed:
            self.is_closed, self._cancels = True, self._cancels or cancels
            self._changed.notify_all()


class FIFOQueue:
    """Gives elements in the order in which they came. It waits while it is full, or empty.

    It lives in this process, so a graph that uses it cannot be exported, or run by another task.

    >>> queue = tf.queue.FIFOQueue(3, tf.int32, shapes=[()])
    >>> queue.enqueue_many([[1, 2, 3]])
    >>> queue.dequeue_many(2).numpy().tolist(), int(queue.size())
    ([1, 2], 1)
    """

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: None = None,
        name: str = "fifo_queue",
    ) -> None:
        errors.reject_unsupported("tf.queue.FIFOQueue", shared_name=shared_name)
        self._dtypes = [types.as_dtype(dtype) for dtype in _as_list(dtypes)]
        if isinstance(shapes, TensorShape) or (shapes and isinstance(shapes[0], int)):
            shapes = [shapes]
        self._shapes = None if shapes is None else [TensorShape(x) for x in shapes or [()]]
        self._names = None if names is None else _as_list(names)
        if any(x is not None and len(x) != len(self._dtypes) for x in (self._shapes, self._names)):
            raise ValueError("`shapes` and `names` must have one entry for each of `dtypes`.")
        if not all(shape.is_fully_defined() for shape in self._shapes or ()):
            raise ValueError(f"All of `shapes` must be known, but they are {self._shapes}.")
        self._buffer = _Buffer(capacity)

    @property
    def dtypes(self) -> list[types.DType]:
        return self._dtypes

    @property
    def shapes(self) -> list[TensorShape]:
        return self._shapes or [TensorShape(None)] * len(self._dtypes)

    @property
    def names(self) -> list[str] | None:
        return self._names

    def _tensors(self, vals: Any) -> _Element:
        if isinstance(vals, dict) != (self._names is not None):
            raise ValueError("Pass a dictionary if the queue has `names`, and otherwise a list.")
        if self._names is not None:
            if vals.keys() != set(self._names):
                raise ValueError(f"The keys must be {self._names}, not {list(vals)}.")
            vals = [vals[name] for name in self._names]
        if len(_as_list(vals)) != len(self._dtypes):
            raise ValueError(
                f"An element has {len(self._dtypes)} components, so pass a list of as many."
            )
        return list(map(convert, _as_list(vals), self._dtypes))

    def _put(self, elements: list[_Element]) -> _Element:
        for element in elements:
            for part, shape in zip(element, self.shapes, strict=True):
                shape.assert_is_compatible_with(part.shape)
        self._buffer.put(elements)
        return []

    def enqueue(self, vals: Any, name: str | None = None) -> Any:
        """Adds an element. If the queue is closed, it raises `CancelledError`."""
        return _run(lambda *parts: self._put([list(parts)]), self._tensors(vals), [], name)

    def enqueue_many(self, vals: Any, name: str | None = None) -> Any:
        """Adds an element for each row of the components."""

        def put(*parts: Tensor) -> _Element:
            return self._put(
                [list(row) for row in zip(*map(array_ops.unstack, parts), strict=True)]
            )

        return _run(put, self._tensors(vals), [], name)

    def _packed(self, parts: _Element, leading: list[int | None]) -> Any:
        if self._shapes is not None and _native.is_tracing():
            shapes = [(*leading, *shape) for shape in self._shapes]
            parts = [apply("EnsureShape", x, shape=s) for x, s in zip(parts, shapes, strict=True)]
        if self._names is not None:
            return dict(zip(self._names, parts, strict=True))
        return parts[0] if len(parts) == 1 else parts

    def dequeue(self, name: str | None = None) -> Any:
        """Removes the oldest element. If the queue is closed and empty, it raises `OutOfRangeError`."""
        return self._packed(
            _run(lambda: self._buffer.take(1, False)[0], [], self._dtypes, name), []
        )

    def _dequeue_batch(self, n: Any, allow_fewer: bool, name: str | None) -> Any:
        def take(count: Tensor) -> _Element:
            if self._shapes is None or count < 0:
                message = "A batch needs a queue with `shapes`, and a size that is not negative."
                raise errors.InvalidArgumentError(None, None, message)
            if elements := self._buffer.take(int(count), allow_fewer):
                return [array_ops.stack(parts) for parts in zip(*elements, strict=True)]
            return list(map(array_ops.zeros, ([0, *x] for x in self._shapes), self._dtypes))

        size = n if type(n) is int and n >= 0 and not allow_fewer else None
        return self._packed(_run(take, [convert(n, types.int32)], self._dtypes, name), [size])

    def dequeue_many(self, n: Any, name: str | None = None) -> Any:
        """Removes the `n` oldest elements, and stacks them."""
        return self._dequeue_batch(n, False, name)

    def dequeue_up_to(self, n: Any, name: str | None = None) -> Any:
        """Like `dequeue_many`, but a closed queue gives what is left."""
        return self._dequeue_batch(n, True, name)

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Any:
        """Refuses further elements. Those that wait for room get in, unless they are cancelled."""

        def close() -> _Element:
            self._buffer.close(cancel_pending_enqueues)
            return []

        return _run(close, [], [], name)

    def is_closed(self, name: str | None = None) -> Tensor:
        return _scalar(lambda: self._buffer.is_closed, types.bool_, name)

    def size(self, name: str | None = None) -> Tensor:
        return _scalar(lambda: len(self._buffer.elements), types.int32, name)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def _run(
    function: Callable[..., _Element], inputs: _Element, results: list[Any], name: str | None
) -> Any:
    """Calls it now, or each time that the graph runs. With no results, a graph gets the operation."""
    if not _native.is_tracing():
        return function(*inputs) or None
    return script_ops.as_op(function, inputs, results, name) or last_operation()


def _scalar(read: Callable[[], Any], dtype: types.DType, name: str | None) -> Tensor:
    (value,) = _run(lambda: [convert(read(), dtype)], [], [dtype], name)
    return apply("EnsureShape", value, shape=())
