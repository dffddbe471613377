"""TensorFlow's default strategy, which has one replica. Keras runs each step through it."""

from __future__ import annotations

import contextlib
import enum
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

from tensorflow.python.autograph import entry
from tensorflow.python.framework import devices, errors, nest
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.ops import math_ops


class ReduceOp(enum.Enum):
    """How the values of the replicas are combined."""

    SUM = "SUM"
    MEAN = "MEAN"


def _reduce_op(value: Any) -> ReduceOp:
    return ReduceOp(value.upper() if isinstance(value, str) else value)


class _Mode(threading.local):
    cross_replica = False


_mode = _Mode()


@contextlib.contextmanager
def _entered(*, cross_replica: bool) -> Iterator[None]:
    before, _mode.cross_replica = _mode.cross_replica, cross_replica
    try:
        yield
    finally:
        _mode.cross_replica = before


class StrategyExtended:
    """How an optimizer places and updates its variables."""

    def colocate_vars_with(self, colocate_with_variable: Any) -> Any:
        """Returns a context in which new variables are put on the device of that one."""
        return devices.device(colocate_with_variable.device)

    def update(
        self,
        var: Any,
        fn: Callable[..., Any],
        args: Any = (),
        kwargs: Any = None,
        group: bool = True,
    ) -> Any:
        """Returns `fn(var, *args, **kwargs)`. Unless `group`, each result is in a tuple of one."""
        result = entry.as_callback(functools.partial(fn, **(kwargs or {})))(var, *args)
        return result if group else nest.map_leaves(lambda leaf: (leaf,), result)


class Strategy:
    """Runs a step once, on the whole batch."""

    num_replicas_in_sync = 1
    extended = StrategyExtended()

    def scope(self) -> contextlib.AbstractContextManager[Strategy]:
        """Returns a context for making variables, which need no copies."""
        return contextlib.nullcontext(self)

    def run(
        self, fn: Callable[..., Any], args: Any = (), kwargs: Any = None, options: None = None
    ) -> Any:
        """Returns `fn(*args, **kwargs)`."""
        errors.reject_unsupported("Strategy.run", options=options)
        if not isinstance(args, (list, tuple)):
            raise ValueError(f"`args` must be a list or a tuple, not a {type(args).__name__}.")
        with _entered(cross_replica=False):
            return entry.as_callback(functools.partial(fn, **(kwargs or {})))(*args)

    def reduce(self, reduce_op: Any, value: Any, axis: Any) -> Any:
        """Returns `value`, reduced along `axis` unless that is None."""
        is_sum = _reduce_op(reduce_op) is ReduceOp.SUM
        if axis is None:
            return value
        reduce = math_ops.reduce_sum if is_sum else math_ops.reduce_mean
        return nest.map_leaves(lambda leaf: reduce(leaf, axis), value)

    def experimental_distribute_dataset(self, dataset: Any, options: None = None) -> Any:
        """Returns `dataset`."""
        errors.reject_unsupported("Strategy.experimental_distribute_dataset", options=options)
        return dataset

    def experimental_local_results(self, value: Any) -> tuple[Any]:
        """Returns the value of each replica."""
        return (value,)


class ReplicaContext:
    """What a step knows about the replicas."""

    num_replicas_in_sync = 1
    strategy = Strategy()

    @property
    def replica_id_in_sync_group(self) -> Tensor:
        return convert(0)

    def all_reduce(self, reduce_op: Any, value: Any, options: None = None) -> Any:
        """Returns the tensors of `value`, as no other replica adds to them."""
        errors.reject_unsupported("ReplicaContext.all_reduce", options=options)
        _reduce_op(reduce_op)
        return nest.map_leaves(lambda x: x if isinstance(x, nest.Composite) else convert(x), value)

    def merge_call(self, merge_fn: Callable[..., Any], args: Any = (), kwargs: Any = None) -> Any:
        """Returns `merge_fn(strategy, *args, **kwargs)`, called outside the replica."""
        with _entered(cross_replica=True):
            call = functools.partial(merge_fn, self.strategy, **(kwargs or {}))
            return entry.as_callback(call)(*args)


_REPLICA = ReplicaContext()


def get_strategy() -> Strategy:
    """Returns the default strategy, which runs a step once. There is no other.

    >>> tf.distribute.get_strategy().run(lambda x: x + 1, args=(1,))
    2
    """
    return _REPLICA.strategy


def has_strategy() -> bool:
    """Returns False: only the default strategy exists."""
    return False


def in_cross_replica_context() -> bool:
    """Returns whether this thread is within a `merge_call`."""
    return _mode.cross_replica


def get_replica_context() -> ReplicaContext | None:
    """Returns the context of the one replica, or None within a `merge_call`."""
    return None if _mode.cross_replica else _REPLICA


def strategy_supports_no_merge_call() -> bool:
    return True


def maybe_merge_call(fn: Callable[..., Any], strategy: Strategy, *args: Any, **kwargs: Any) -> Any:
    return fn(strategy, *args, **kwargs)
