"""Ops that read or write elements by their indices."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import arrays, dtypes
from tensorflow.python.framework.overloads import overloadable
from tensorflow.python.framework.tensor import (
    Tensor,
    apply,
    convert,
    convert_to_tensor,
    convert_together,
)
from tensorflow.python.ops import array_ops, joining, sequences
from tensorflow.python.ops.array_ops import as_indices, cast_indices


def _places(indices: Any) -> Tensor:
    is_list = isinstance(indices, list) and bool not in arrays.leaf_types(indices)
    return convert_to_tensor(indices, dtype_hint=dtypes.int32 if is_list else None)


@overloadable
def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """Takes the slices at `indices` along `axis`. Indices are always checked.

    The first `batch_dims` axes of `params` and `indices` go together, and `axis` defaults to the
    one after them. Along axis 0, the gradient is an `IndexedSlices`.

    >>> tf.gather([[1, 2], [3, 4]], [1, 0], batch_dims=1).numpy().tolist()
    [2, 3]
    """
    along = batch_dims if axis is None else axis
    if hasattr(params, "sparse_read") and batch_dims == 0 and type(along) is int and along == 0:
        # A variable gives the rows without lending its whole value, which an update would copy.
        rows: Tensor = params.sparse_read(_places(indices), name=name)
        return rows
    along, x, places = as_indices(along), convert(params), _places(indices)
    return apply("GatherV2", x, places, along, name=name, batch_dims=int(batch_dims))


def _with_batch_indices(indices: Tensor, batch_dims: int) -> Tensor:
    """Puts before each index its own place in the first axes."""
    rank = array_ops.known_rank(indices, "tf.gather_nd with `batch_dims`")
    sizes = array_ops.shape(indices, dtypes.int64)
    column = joining.concat([sizes[:-1], [1]], 0)
    parts = []
    for axis in range(batch_dims):
        along = [-1 if i == axis else 1 for i in range(rank)]
        places = array_ops.reshape(sequences.range(sizes[axis]), along)
        parts.append(array_ops.broadcast_to(places, column))
    return joining.concat([*parts, cast_indices(indices, dtypes.int64)], -1)


def gather_nd(
    params: Any,
    indices: Any,
    batch_dims: int = 0,
    name: str | None = None,
    bad_indices_policy: str = "",
) -> Tensor:
    """Takes the slices that the last axis of `indices` points at, after `batch_dims` shared axes.

    >>> tf.gather_nd([[1, 2], [3, 4]], [[1, 0], [0, 1]]).numpy().tolist()
    [3, 2]
    """
    x, places, batch_dims = convert(params), _places(indices), int(batch_dims)
    if batch_dims != 0:
        if batch_dims < 0 or any(t.ndim is not None and batch_dims >= t.ndim for t in (x, places)):
            raise ValueError(f"batch_dims cannot be {batch_dims} for {x.shape} and {places.shape}.")
        x.shape[:batch_dims].assert_is_compatible_with(places.shape[:batch_dims])
        places = _with_batch_indices(places, batch_dims)
    return apply("GatherNd", x, places, name=name, bad_indices_policy=bad_indices_policy)


def scatter_nd(
    indices: Any, updates: Any, shape: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """Adds `updates` to zeros of the given shape, at `indices` as `gather_nd` reads them.

    >>> tf.scatter_nd([[2], [0], [2]], [1, 2, 3], [3]).numpy().tolist()
    [2, 0, 4]
    """
    places, sizes = array_ops.indices_together(_places(indices), shape)
    policy = bad_indices_policy
    return apply("ScatterNd", places, convert(updates), sizes, name=name, bad_indices_policy=policy)


def _scatter(
    op: str, tensor: Any, indices: Any, updates: Any, policy: str, name: str | None
) -> Tensor:
    x, new = convert_together((tensor, updates))
    return apply(op, x, _places(indices), new, name=name, bad_indices_policy=policy)


def tensor_scatter_nd_update(
    tensor: Any, indices: Any, updates: Any, name: str | None = None
) -> Tensor:
    """Returns a copy with `updates` at `indices`. Of equal indices, the last counts.

    >>> tf.tensor_scatter_nd_update([1, 2, 3], [[1]], [9]).numpy().tolist()
    [1, 9, 3]
    """
    return _scatter("TensorScatterUpdate", tensor, indices, updates, "", name)


def tensor_scatter_nd_add(
    tensor: Any, indices: Any, updates: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """Returns a copy to which `updates` are added at `indices`."""
    return _scatter("TensorScatterAdd", tensor, indices, updates, bad_indices_policy, name)


def tensor_scatter_nd_sub(
    tensor: Any, indices: Any, updates: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """Returns a copy from which `updates` are subtracted at `indices`."""
    return _scatter("TensorScatterSub", tensor, indices, updates, bad_indices_policy, name)


def tensor_scatter_nd_min(
    tensor: Any, indices: Any, updates: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """Returns a copy that has, at `indices`, the smallest of the old value and the updates."""
    return _scatter("TensorScatterMin", tensor, indices, updates, bad_indices_policy, name)


def tensor_scatter_nd_max(
    tensor: Any, indices: Any, updates: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """Returns a copy that has, at `indices`, the largest of the old value and the updates."""
    return _scatter("TensorScatterMax", tensor, indices, updates, bad_indices_policy, name)


def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """Adds an axis of size `depth` that is 1 at each index and 0 elsewhere, or the given values.

    >>> tf.one_hot([1, -1], 2).numpy().tolist()
    [[0.0, 1.0], [0.0, 0.0]]
    """
    on, off = (
        None if v is None else convert_to_tensor(v, dtype_hint=dtype) for v in (on_value, off_value)
    )
    types = {v.dtype for v in (on, off) if v is not None}
    if dtype is not None:
        types.add(dtypes.as_dtype(dtype))
    if len(types) > 1:
        raise TypeError("`on_value`, `off_value` and `dtype` must agree on one type.")
    dtype = types.pop() if types else dtypes.float32
    on = convert(1, dtype) if on is None else on
    off = convert(0, dtype) if off is None else off
    size, axis = convert_to_tensor(depth, dtype_hint=dtypes.int32), -1 if axis is None else axis
    return apply("OneHot", _places(indices), size, on, off, name=name, axis=int(axis))


def dynamic_partition(
    data: Any, partitions: Any, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    """Deals the slices of `data` out to `num_partitions` tensors, each to the one that it names.

    >>> [part.numpy().tolist() for part in tf.dynamic_partition([5, 6, 7], [1, 0, 1], 2)]
    [[6], [5, 7]]
    """
    inputs, count = (convert(data), convert(partitions, dtypes.int32)), int(num_partitions)
    return array_ops.apply_all("DynamicPartition", *inputs, name=name, num_partitions=count)


def dynamic_stitch(indices: Any, data: Any, name: str | None = None) -> Tensor:
    """Collects the slices of each `data[i]` in one tensor, at `indices[i]`."""
    places = [convert(index, dtypes.int32) for index in indices]
    return apply("DynamicStitch", *places, *convert_together(data), name=name, N=len(places))
