"""`tf.TensorArray`, and the rows of tensors, which loops read through it."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python import _native
from tensorflow.python.framework import dtypes, errors, nest
from tensorflow.python.framework.tensor import Tensor, apply, convert, static_value
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.control_flow_ops import to_tensors


def _describe(shape: TensorShape) -> Tensor:
    sizes = -1 if shape.rank is None else [-1 if size is None else size for size in shape]
    return convert(np.array(sizes, np.int32))


def _int32(value: Any) -> Tensor:
    return array_ops.cast_indices(array_ops.as_indices(value), dtypes.int32)


class TensorArray(nest.Composite):
    """A list of tensors that loops in a graph can fill. Use the array that each update returns.

    An element that was never written is zeros. Reading never clears one.

    >>> squares = tf.TensorArray(tf.int32, size=0, dynamic_size=True)
    >>> for i in range(3):
    ...     squares = squares.write(i, i * i)
    >>> squares.stack().numpy().tolist()
    [0, 1, 4]
    """

    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: None = None,
        flow: None = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        errors.reject_unsupported("tf.TensorArray", handle=handle, flow=flow)
        if size is None:
            raise ValueError("A TensorArray needs a `size`.")
        self._dtype, self._shape = dtypes.as_dtype(dtype), TensorShape(element_shape)
        self._dynamic_size, self._infer_shape = bool(dynamic_size), infer_shape
        size = _int32(size)
        known = None if dynamic_size else static_value(size)
        self._size = -1 if known is None else int(known)
        self._flow = self._apply("TensorListReserve", _describe(self._shape), size, name=name)

    def _components(self) -> list[Any]:
        return [self._flow]

    def _form(self) -> Any:
        return self._dtype, self._shape, self._size, self._dynamic_size

    def _with_components(self, components: list[Any]) -> TensorArray:
        other = copy.copy(self)
        (other._flow,) = components
        return other

    def _apply(self, op: str, *inputs: Tensor, **attrs: Any) -> Tensor:
        return apply(op, *inputs, element_dtype=self._dtype._number, **attrs)

    def _updated(self, flow: Tensor, written: TensorShape) -> TensorArray:
        if not self._shape.is_compatible_with(written):
            raise ValueError(f"The elements have shape {self._shape}, but this has {written}.")
        if self._infer_shape:
            self._shape = self._shape.merge_with(written)
        if not _native.is_tracing():  # An eager array changes in place too.
            self._flow = flow
        return self._with_components([flow])

    @property
    def dtype(self) -> dtypes.DType:
        return self._dtype

    @property
    def element_shape(self) -> TensorShape:
        return self._shape

    @property
    def dynamic_size(self) -> bool:
        return self._dynamic_size

    @property
    def flow(self) -> Tensor:
        return self._flow

    def size(self, name: str | None = None) -> Tensor:
        """Returns the number of elements."""
        return apply("TensorListLength", self._flow, name=name)

    def identity(self) -> TensorArray:
        """Returns a copy."""
        return self._with_components([apply("Identity", self._flow)])

    def read(self, index: Any, name: str | None = None) -> Tensor:
        """Returns one element."""
        inputs = self._flow, _int32(index), _describe(self._shape)
        return self._apply("TensorListGetItem", *inputs, name=name)

    def write(self, index: Any, value: Any, name: str | None = None) -> TensorArray:
        """Returns the array with one element replaced."""
        value = convert(value, self._dtype)
        inputs = self._flow, _int32(index), value
        grow = {"resize_if_index_out_of_bounds": self._dynamic_size}
        return self._updated(
            self._apply("TensorListSetItem", *inputs, name=name, **grow), value.shape
        )

    def stack(self, name: str | None = None) -> Tensor:
        """Stacks all elements."""
        shape = self._shape
        if shape.rank is None and not _native.is_tracing() and int(self.size()) == 0:
            shape = TensorShape([])
        inputs = self._flow, _describe(shape)
        return self._apply("TensorListStack", *inputs, num_elements=self._size, name=name)

    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        """Stacks some elements."""
        inputs = self._flow, _int32(indices), _describe(self._shape)
        return self._apply("TensorListGather", *inputs, name=name)

    def concat(self, name: str | None = None) -> Tensor:
        """Joins all elements along their first axis."""
        inputs = self._flow, _describe(self._shape), convert([], dtypes.int64)
        return self._apply("TensorListConcatV2", *inputs, name=name)

    def unstack(self, value: Any, name: str | None = None) -> TensorArray:
        """Returns the array of the rows of `value`."""
        value = convert(value, self._dtype)
        flow = self._apply("TensorListFromTensor", value, _describe(self._shape), name=name)
        self._size = -1
        return self._updated(flow, value.shape[1:])

    def scatter(self, indices: Any, value: Any, name: str | None = None) -> TensorArray:
        """Returns the array with the rows of `value` at `indices`."""
        value = convert(value, self._dtype)
        inputs = self._flow, value, _int32(indices)
        flow = self._apply("TensorListScatterIntoExistingList", *inputs, name=name)
        return self._updated(flow, value.shape[1:])

    def split(self, value: Any, lengths: Any, name: str | None = None) -> TensorArray:
        """Returns the array of runs of the rows of `value`, of the given lengths."""
        value = convert(value, self._dtype)
        sizes = array_ops.cast_indices(array_ops.as_indices(lengths), dtypes.int64)
        flow = self._apply("TensorListSplit", value, _describe(self._shape), sizes, name=name)
        return self._updated(flow, [None] + value.shape[1:])  # noqa: RUF005


def _row_count(x: Any) -> Tensor:
    return _int32(x._row_count()) if hasattr(x, "_row_count") else array_ops.shape(x)[0]


def _row_reader(x: Any) -> Callable[[Any], Any]:
    read: Callable[[Any], Any] | None = getattr(x, "_row", None)
    return read or TensorArray(x.dtype, 0).unstack(x).read


class Rows:
    """The slices along the first axis of a nest of tensors, which may be ragged or sparse."""

    def __init__(self, elems: Any) -> None:
        self.form = to_tensors(elems)
        tensors = nest.flatten(self.form)
        if not tensors or any(x.shape.rank == 0 for x in tensors):
            raise ValueError("`elems` must hold tensors with at least one axis.")
        known = {x.shape[0] for x in tensors} - {None}
        if len(known) > 1:
            raise ValueError(f"The first axes of `elems` differ in size: {sorted(known)}.")
        self.count: Any = known.pop() if known else _row_count(tensors[0])
        self._readers = list(map(_row_reader, tensors))

    def __getitem__(self, index: Any) -> Any:
        return nest.pack(self.form, [read(index) for read in self._readers])

    def new_arrays(self, like: Any, infer_shape: bool) -> list[TensorArray]:
        return [
            TensorArray(
                x if isinstance(x, dtypes.DType) else x.dtype, self.count, infer_shape=infer_shape
            )
            for x in nest.flatten(like)
        ]
