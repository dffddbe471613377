"""Loops that apply a function to each slice along a first axis."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.autograph import entry
from tensorflow.python.framework import nest
from tensorflow.python.framework.tensor_spec import StackableSpec
from tensorflow.python.ops.control_flow_ops import to_tensors, while_loop
from tensorflow.python.ops.tensor_array_ops import Rows, TensorArray


def _rows(elems: Any, function: Any) -> Rows:
    if not callable(function):
        raise TypeError(f"`fn` must be callable, not {type(function).__name__}.")
    return Rows(elems)


def _write(arrays: list[TensorArray], index: Any, form: Any, values: Any) -> list[TensorArray]:
    pairs = zip(arrays, nest.flatten_up_to(form, values), strict=True)
    return [array.write(index, value) for array, value in pairs]


def _row_spec(x: Any) -> Any:
    return x._type_spec()._unbatch() if isinstance(x, nest.Composite) else x.dtype


# A dense result is gathered in one array, and a ragged or sparse one in an array for each part.
def _arrays_for(spec: Any, rows: Rows, infer_shape: bool) -> list[TensorArray]:
    if not isinstance(spec, StackableSpec):
        return rows.new_arrays(spec, infer_shape)
    return [
        TensorArray(part.dtype, rows.count, infer_shape=False, element_shape=part.shape)
        for part in spec._part_specs()
    ]


def _parts(spec: Any, value: Any) -> list[Any]:
    return spec._to_parts(value) if isinstance(spec, StackableSpec) else [value]


def _stacked(spec: Any, arrays: list[TensorArray]) -> Any:
    if isinstance(spec, StackableSpec):
        return spec._from_joined_parts([array.concat() for array in arrays])
    return arrays[0].stack()


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    """Applies `fn` to each slice along the first axis, and stacks the results.

    `fn_output_signature` is a nest of types or specs. It is needed if they differ from the input's.
    With a `RaggedTensorSpec` or a `SparseTensorSpec`, the results may differ in size.

    >>> tf.map_fn(lambda row: tf.reduce_sum(row), tf.constant([[1, 2], [3, 4]])).numpy().tolist()
    [3, 7]
    """
    rows = _rows(elems, fn)
    fn = entry.as_callback(fn)
    form = dtype if fn_output_signature is None else fn_output_signature
    if form is None:
        form = nest.map_leaves(_row_spec, rows.form)
    specs = nest.flatten(form)

    def step(i: Any, groups: list[list[TensorArray]]) -> Any:
        results = nest.flatten_up_to(form, fn(rows[i]))
        pairs = zip(groups, map(_parts, specs, results), strict=True)
        return i + 1, [_write(arrays, i, arrays, parts) for arrays, parts in pairs]

    _, groups = while_loop(
        lambda i, _: i < rows.count,
        step,
        (0, [_arrays_for(spec, rows, infer_shape) for spec in specs]),
        back_prop=back_prop,
        name=name or "map",
    )
    return nest.pack(form, map(_stacked, specs, groups))


def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Stacks the successive values of `state = fn(state, slice)`.

    Without an `initializer`, the first slice is the first state.

    >>> tf.scan(lambda total, x: total + x, tf.constant([1, 2, 3])).numpy().tolist()
    [1, 3, 6]
    """
    rows = _rows(elems, fn)

    def place(i: Any) -> Any:
        return rows.count - 1 - i if reverse else i

    first = rows[place(0)] if initializer is None else to_tensors(initializer)
    arrays = rows.new_arrays(first, infer_shape)
    if initializer is None:
        arrays = _write(arrays, place(0), first, first)

    def step(i: Any, state: Any, arrays: list[TensorArray]) -> Any:
        state = fn(state, rows[place(i)])
        return i + 1, state, _write(arrays, place(i), first, state)

    arrays = while_loop(
        lambda i, *_: i < rows.count,
        step,
        (int(initializer is None), first, arrays),
        back_prop=back_prop,
        name=name or "scan",
    )[2]
    return nest.pack(first, [array.stack() for array in arrays])


def _fold(reverse: bool, public_name: str) -> Callable[..., Any]:
    def fold(
        fn: Callable[[Any, Any], Any],
        elems: Any,
        initializer: Any = None,
        parallel_iterations: int = 10,
        back_prop: bool = True,
        swap_memory: bool = False,
        name: str | None = None,
    ) -> Any:
        rows = _rows(elems, fn)

        def row(i: Any) -> Any:
            return rows[rows.count - 1 - i if reverse else i]

        return while_loop(
            lambda i, _: i < rows.count,
            lambda i, state: (i + 1, fn(state, row(i))),
            (1, row(0)) if initializer is None else (0, initializer),
            back_prop=back_prop,
            name=name or public_name,
        )[1]

    fold.__name__ = fold.__qualname__ = public_name
    fold.__doc__ = f"Returns the last state of `tf.scan` with reverse={reverse}."
    return fold


foldl = _fold(False, "foldl")
foldr = _fold(True, "foldr")
