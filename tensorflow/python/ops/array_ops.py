"""Ops that make tensors or move their elements about."""

from __future__ import annotations

import functools
from typing import Any, overload

import numpy as np

from tensorflow.python import _native
from tensorflow.python.framework import arrays, dtypes, errors, indexed_slices
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.overloads import overloadable
from tensorflow.python.framework.tensor import (
    Tensor,
    TensorLike,
    apply,
    convert,
    convert_to_tensor,
    convert_together,
    has_tensor,
    is_tensor,
    static_value,
    type_in_graph,
)
from tensorflow.python.framework.tensor_shape import TensorShape


@functools.lru_cache(maxsize=1024)
def _eager_indices(value: int | tuple[int, ...]) -> Tensor:
    return convert(value, dtypes.int64)


def as_indices(value: Any) -> Tensor:
    """Converts a shape, axes or a permutation. Plain values become int64."""
    if has_tensor(type(value)):
        return convert(value)
    if isinstance(value, (list, tuple, TensorShape)):
        value = tuple(value)
        plain = set(map(type, value)) <= {int}
        types = () if plain else arrays.leaf_types(value)
        if bool in types or any(map(has_tensor, types)):  # The op refuses bools.
            return convert(value)
    else:
        plain = type(value) is int
    if plain and not _native.is_tracing():
        return _eager_indices(value)  # Programs use the same few over and over.
    return convert(value, dtypes.int64)


def indices_together(*vectors: Any) -> list[Tensor]:
    """Like `as_indices`, for the operands of an op that wants them all of one type."""
    tensors = [as_indices(vector) for vector in vectors]
    if len({x.dtype for x in tensors}) == 1:
        return tensors
    return [cast_indices(x, dtypes.int64) for x in tensors]


def cast_indices(x: Tensor, dtype: dtypes.DType) -> Tensor:
    """Casts integers. It leaves other types for the op to refuse."""
    return (
        apply("Cast", x, DstT=dtype._number) if x.dtype.is_integer and x.dtype is not dtype else x
    )


def apply_all(op: str, *inputs: Tensor, name: str | None = None, **attrs: Any) -> list[Tensor]:
    """Like `apply`, but returns all outputs."""
    return list(map(Tensor, _native.apply(op, [x._handle for x in inputs], attrs or None, name)))


def known_rank(x: Tensor, needed_for: str) -> int:
    if x.ndim is None:
        raise NotImplementedError(f"{needed_for} is not supported for a tensor of unknown rank.")
    return x.ndim


def constant(value: Any, dtype: Any = None, shape: Any = None, name: str = "Const") -> Tensor:
    """Returns a tensor with a copy of `value`, which is reshaped or repeated to `shape`.

    >>> tf.constant([1, 2, 3])
    <tf.Tensor: shape=(3,), dtype=int32, numpy=array([1, 2, 3], dtype=int32)>
    >>> tf.constant(0.5, shape=[1, 2]).numpy()
    array([[0.5, 0.5]], dtype=float32)
    """
    dtype = None if dtype is None else dtypes.as_dtype(dtype)
    if isinstance(value, TensorLike) and dtype is not None and value.dtype is not dtype:
        raise TypeError(f"Expected {dtype.name}, but got {value.dtype.name}. Use tf.cast.")
    if name != "Const" and _native.is_tracing() and not isinstance(value, TensorLike):
        with building(None):
            x = constant(value, dtype or type_in_graph(value), shape)
        return apply("Const", name=name, value=x._handle, dtype=x.dtype._number)
    x = convert(value, dtype, cast_in_lists=False)
    if not _native.has_data(x._handle):
        raise TypeError("tf.constant cannot take a symbolic tensor. Use tf.convert_to_tensor.")
    if shape is None:
        return x
    shape = TensorShape(shape)
    if x.shape.num_elements() == shape.num_elements():
        return reshape(x, shape, name)
    if x.shape.num_elements() != 1:
        raise TypeError(f"A value of shape {x.shape} cannot fill the shape {shape}.")
    return fill(shape, reshape(x, []), name)


def fill(dims: Any, value: Any, name: str | None = None, layout: None = None) -> Tensor:
    """Returns a tensor of shape `dims` in which every element is the scalar `value`.

    >>> tf.fill([2], 7).numpy()
    array([7, 7], dtype=int32)
    """
    errors.reject_unsupported("tf.fill", layout=layout)
    return apply("Fill", as_indices(dims), convert(value), name=name)


def zeros(
    shape: Any, dtype: Any = dtypes.float32, name: str | None = None, layout: None = None
) -> Tensor:
    """Returns a tensor of zeros.

    >>> tf.zeros([1, 2], tf.int32).numpy()
    array([[0, 0]], dtype=int32)
    """
    errors.reject_unsupported("tf.zeros", layout=layout)
    dtype = dtypes.as_dtype(dtype)
    return fill(shape, convert("" if dtype is dtypes.string else np.False_, dtype), name)


def ones(
    shape: Any, dtype: Any = dtypes.float32, name: str | None = None, layout: None = None
) -> Tensor:
    """Returns a tensor of ones.

    >>> tf.ones([2]).numpy()
    array([1., 1.], dtype=float32)
    """
    errors.reject_unsupported("tf.ones", layout=layout)
    return fill(shape, convert(np.True_, dtypes.as_dtype(dtype)), name)


@overloadable
def zeros_like(
    input: Any, dtype: Any = None, name: str | None = None, layout: None = None
) -> Tensor:
    """Returns zeros of the shape, and by default of the type, of `input`."""
    x = convert(input)
    return zeros(shape(x, dtypes.int64), x.dtype if dtype is None else dtype, name, layout)


@overloadable
def ones_like(
    input: Any, dtype: Any = None, name: str | None = None, layout: None = None
) -> Tensor:
    """Returns ones of the shape, and by default of the type, of `input`."""
    x = convert(input)
    return ones(shape(x, dtypes.int64), x.dtype if dtype is None else dtype, name, layout)


def _index_type(out_type: Any) -> dtypes.DType:
    return dtypes.int32 if out_type is None else dtypes.as_dtype(out_type)


@overloadable
def shape(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """Returns the sizes of the axes as a vector, of int32 by default.

    >>> tf.shape([[1, 2, 3]]).numpy()
    array([1, 3], dtype=int32)
    """
    x, dtype = convert(input), _index_type(out_type)
    if _native.is_tracing() and dtype.is_integer and x.shape.is_fully_defined():
        return convert(x.shape, dtype)  # As a constant, it keeps later shapes static.
    return apply("Shape", x, name=name, out_type=dtype._number)


@overloadable
def size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """Returns the number of elements, as an int32 by default."""
    return apply("Size", convert(input), name=name, out_type=_index_type(out_type)._number)


@overloadable
def rank(input: Any, name: str | None = None) -> Tensor:
    """Returns the number of axes."""
    return apply("Rank", convert(input), name=name)


@overload
def identity(input: Tensor, name: str | None = None) -> Tensor: ...
@overload
def identity(input: Any, name: str | None = None) -> Any: ...
@overloadable
def identity(input: Any, name: str | None = None) -> Any:
    """Returns a new tensor with the same value."""
    return indexed_slices.like(input, apply("Identity", indexed_slices.values_of(input), name=name))


@overloadable
def stop_gradient(input: Any, name: str | None = None) -> Any:
    """Returns a tensor with the same value, through which no gradient flows."""
    stopped = apply("StopGradient", indexed_slices.values_of(input), name=name)
    return indexed_slices.like(input, stopped)


def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """Gives the elements another shape, without a copy. One size may be -1, to be inferred.

    >>> tf.reshape([1, 2, 3, 4, 5, 6], [-1, 2]).shape
    TensorShape([3, 2])
    """
    sizes = as_indices(shape)
    if sizes.dtype.is_floating and isinstance(shape, (list, tuple)):
        sizes = convert(shape, dtypes.int32)  # That casts the tensors among them.
    return apply("Reshape", convert(tensor), sizes, name=name)


def gather_densely(x: Tensor, places: Tensor, axis: int, name: str | None) -> Tensor:
    """A gather whose gradient is a tensor, as it is for an axis that is counted from the end."""
    if axis == 0 and x.ndim is not None:
        axis = -x.ndim
    elif axis == 0:
        x = reshape(x, shape(x, dtypes.int64))  # Its gradient is dense too.
    return apply("GatherV2", x, places, as_indices(axis), name=name)


@overloadable
def expand_dims(input: Any, axis: Any, name: str | None = None) -> Tensor:
    """Inserts an axis of size 1.

    >>> tf.expand_dims([1, 2], -1).shape
    TensorShape([2, 1])
    """
    return apply("ExpandDims", convert(input), as_indices(axis), name=name)


def squeeze(input: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Removes the given axes of size 1, or by default all of them.

    >>> tf.squeeze([[[1], [2]]]).shape, tf.squeeze([[[1], [2]]], -1).shape
    (TensorShape([2]), TensorShape([1, 2]))
    """
    axes = [] if axis is None else np.ravel(axis).tolist()
    return apply("Squeeze", convert(input), name=name, squeeze_dims=axes)


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """Repeats `input` until it has the given shape."""
    return apply("BroadcastTo", convert(input), as_indices(shape), name=name)


def conj(x: Any, name: str | None = None) -> Tensor:
    """Negates the imaginary parts. A real number is its own conjugate."""
    value = convert(x)
    if not value.dtype.is_numeric:
        raise TypeError(f"Only numbers have a conjugate, not {value.dtype.name}.")
    return apply("Conj", value, name=name) if value.dtype.is_complex else value


def transpose(a: Any, perm: Any = None, conjugate: bool = False, name: str = "transpose") -> Tensor:
    """Reorders the axes by `perm`, or reverses them. `conjugate` negates imaginary parts too.

    >>> tf.transpose([[1, 2, 3]]).shape
    TensorShape([3, 1])
    """
    x = convert(a)
    if conjugate and x.dtype.is_complex:
        x = conj(x)
    if perm is None:
        if x.ndim is None:
            down = convert(-1)
            perm = apply("Range", rank(x) - 1, down, down)
        else:
            perm = list(reversed(range(x.ndim)))
    return apply("Transpose", x, as_indices(perm), name=name)


def _check_axis(axis: int, rank: int) -> None:
    if not -rank <= axis < rank:
        raise ValueError(f"axis {axis} is not in the range [{-rank}, {rank}).")


def stack(values: Any, axis: int = 0, name: str = "stack") -> Tensor:
    """Joins tensors of one shape along a new axis.

    >>> tf.stack([[1, 2], [3, 4]], axis=1).numpy().tolist()
    [[1, 3], [2, 4]]
    """
    if axis == 0 and not (isinstance(values, (list, tuple)) and any(map(is_tensor, values))):
        return convert(values)
    parts = convert_together(list(values))
    if parts and parts[0].ndim is not None:
        _check_axis(axis, parts[0].ndim + 1)
    return apply("Pack", *parts, name=name, axis=int(axis))


def unstack(
    value: Any, num: int | None = None, axis: int = 0, name: str = "unstack"
) -> list[Tensor]:
    """Splits a tensor into its slices along an axis, of which there must be `num`.

    >>> [int(part) for part in tf.unstack([4, 5])]
    [4, 5]
    """
    x = convert(value)
    if num is None and x.ndim is not None:
        _check_axis(axis, x.ndim)
        num = x.shape[axis]
    if num is None:
        raise ValueError(f"Cannot infer `num` from the shape {x.shape}. Pass it.")
    return apply_all("Unpack", x, name=name, num=int(num), axis=int(axis))


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Takes `x` where `condition` holds and `y` elsewhere, with broadcasting.

    Without `x` and `y` it returns the index of each element that is not zero, one a row.

    >>> tf.where([True, False], [1, 2], 0).numpy()
    array([1, 0], dtype=int32)
    """
    if x is None and y is None:
        return apply("Where", convert_to_tensor(condition, dtype_hint=dtypes.bool_), name=name)
    if x is None or y is None:
        raise ValueError("tf.where needs both `x` and `y`.")
    return apply("SelectV2", convert(condition), *convert_together((x, y)), name=name)


def static_int(value: Any, what: str) -> int:
    """Returns a number that must be known while tracing."""
    array = static_value(as_indices(value))
    if array is None:
        raise NotImplementedError(f"A symbolic tensor is not supported as {what}.")
    return int(array.item())
