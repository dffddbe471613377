"""What Python's built-in functions do when rewritten code gives them a tensor or a dataset."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python import _native
from tensorflow.python.autograph import stores, tracing
from tensorflow.python.autograph.statements import is_dataset, is_traced
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import TensorLike, convert
from tensorflow.python.ops import array_ops, debug_ops, math_ops, sequences, sort_ops, string_ops
from tensorflow.python.ops.tensor_array_ops import TensorArray

Function = Callable[..., Any]


def _range(*bounds: Any) -> Any:
    """Unlike `tf.range`, it is empty if the bounds are in the wrong order."""
    start, limit, delta = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    if len(bounds) == 1 and is_traced(limit):
        return sequences.range(math_ops.maximum(limit, 0))
    dtype = next(bound.dtype for bound in bounds if isinstance(bound, TensorLike))
    start, limit, delta = (math_ops.cast(bound, dtype) for bound in (start, limit, delta))
    is_empty = array_ops.where(delta > 0, limit < start, limit > start)
    return sequences.range(start, array_ops.where(is_empty, start, limit), delta)


def _length(x: Any) -> Any:
    return array_ops.shape(x)[0] if x.shape[0] is None else x.shape[0]


def _to_number(dtype: dtypes.DType, x: Any) -> Any:
    if x.dtype is dtypes.string:
        return string_ops.to_number(x, dtype)
    return math_ops.cast(x, dtype)


def _sorted(x: Any, *, key: Function | None = None, reverse: bool = False) -> Any:
    if key is not None or x.shape.rank not in (1, None):
        raise NotImplementedError("sorted() takes a tensor only if it is a vector, with no `key`.")
    return sort_ops.sort(x, direction="DESCENDING" if reverse else "ASCENDING")


def _dataset_length(dataset: Any) -> Any:
    count = dataset.cardinality()
    debug_ops.Assert(count >= 0, ["len() needs a dataset whose length is known and finite."])
    return count


def _map(function: Function, *datasets: Any) -> Any:
    return datasets[0].zip(datasets).map(function)


def _is_array(value: Any) -> bool:
    return isinstance(value, TensorArray) and _native.is_tracing()


def _getattr(owner: Any, name: str, *default: Any) -> Any:
    return getattr(reading(owner, name), name, *default)


def _hasattr(owner: Any, name: str) -> bool:
    return hasattr(reading(owner, name), name)


def reading(owner: Any, name: str) -> Any:
    """Notes that the trace depends on that attribute, and returns `owner`."""
    if (reads := tracing.current().reads) is not None:
        reads.note(owner, name)
    return owner


def _setattr(owner: Any, name: str, value: Any) -> None:
    stores.Attributes(owner, f"{type(owner).__name__}.{name}", resets=False)[name] = value


# For each built-in function: which arguments call for a twin, and that twin.
_TWINS: dict[Any, list[tuple[Callable[[Any], bool], Function]]] = {
    range: [(is_traced, _range)],
    len: [(is_traced, _length), (_is_array, TensorArray.size), (is_dataset, _dataset_length)],
    int: [(is_traced, functools.partial(_to_number, dtypes.int32))],
    float: [(is_traced, functools.partial(_to_number, dtypes.float32))],
    sorted: [(is_traced, _sorted)],
    enumerate: [(is_dataset, lambda dataset, start=0: dataset.enumerate(start))],
    zip: [(is_dataset, lambda *datasets, strict=False: datasets[0].zip(datasets))],
    map: [(is_dataset, _map)],
    filter: [(is_dataset, lambda predicate, dataset: dataset.filter(predicate))],
    any: [(is_dataset, lambda dataset: dataset.reduce(convert(False), lambda a, b: a | b))],
    all: [(is_dataset, lambda dataset: dataset.reduce(convert(True), lambda a, b: a & b))],
    getattr: [(lambda _: True, _getattr)],
    hasattr: [(lambda _: True, _hasattr)],
    setattr: [(lambda _: True, _setattr)],
}
_BY_ID = {id(function): twins for function, twins in _TWINS.items()}  # Not all callables hash.


def twin_of(function: Any, args: tuple[Any, ...]) -> Function | None:
    for applies, twin in _BY_ID.get(id(function), ()):
        if any(map(applies, args)):
            return twin
    return None
