"""Ops of TensorFlow 1 that the runtime lacks, in terms of those that it has."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, op_defs, scopes
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.ops import array_ops
from tensorflow.python.saved_model.library import type_attr
from tensorflow.python.saved_model.structures import shape_from


@dataclasses.dataclass(frozen=True)
class Reference:
    """The output of a reference variable. Most ops take it for the variable's value."""

    handle: Tensor
    dtype: dtypes.DType

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return apply("ReadVariableOp", self.handle, dtype=self.dtype._number)


def _update(op: str) -> Callable[..., list[Any]]:
    def update(node: Any, variable: Any, value: Any) -> list[Any]:
        if not isinstance(variable, Reference):
            raise ValueError(f"the node '{node.name}' assigns to something that is no variable")
        scopes.run_op(op, (variable.handle, convert(value)))
        return [variable]

    return update


def _is_initialized(node: Any, variable: Any) -> list[Any]:
    return [apply("VarIsInitializedOp", _expect(Reference, variable, node).handle)]


@dataclasses.dataclass(frozen=True)
class _Array:
    """The handle of a TensorArray. Its elements are a list, which takes the place of its `flow`.

    Each op passes the flow on to the next, which keeps them in order there and is enough here.
    """

    element_shape: Any
    grows: bool


def _expect(kind: type, value: Any, node: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"the first input of the node '{node.name}' is of the wrong kind")
    return value


def _shape_attr(node: Any, name: str) -> Any:
    return shape_from(node.attr[name].shape) if name in node.attr else None


def _element_shape(node: Any, array: Any) -> Tensor:
    shape = _expect(_Array, array, node).element_shape
    own = _shape_attr(node, "element_shape")
    if own is not None and own.rank is not None:
        shape = own
    if shape is None or shape.rank is None:
        return convert(-1)
    return convert([-1 if size is None else size for size in shape.as_list()], dtypes.int32)


def _new_array(node: Any, size: Any) -> list[Any]:
    array = _Array(_shape_attr(node, "element_shape"), node.attr["dynamic_size"].b)
    inputs = _element_shape(node, array), convert(size)
    dtype = type_attr(node, "dtype")._number
    return [array, apply("TensorListReserve", *inputs, element_dtype=dtype)]


def _write(node: Any, array: Any, index: Any, value: Any, items: Any) -> list[Any]:
    inputs = map(convert, (items, index, value))
    grows = _expect(_Array, array, node).grows
    return [apply("TensorListSetItem", *inputs, resize_if_index_out_of_bounds=grows)]


def _scatter(node: Any, array: Any, indices: Any, value: Any, items: Any) -> list[Any]:
    return [apply("TensorListScatterIntoExistingList", *map(convert, (items, value, indices)))]


def _reader(op: str) -> Callable[..., list[Any]]:
    def read(node: Any, array: Any, index: Any, items: Any) -> list[Any]:
        inputs = convert(items), convert(index), _element_shape(node, array)
        return [apply(op, *inputs, element_dtype=type_attr(node, "dtype")._number)]

    return read


def _concat(node: Any, array: Any, items: Any) -> list[Any]:
    inputs = convert(items), convert(-1), array_ops.zeros([0], dtypes.int64)
    dtype = type_attr(node, "dtype")._number
    return array_ops.apply_all("TensorListConcatV2", *inputs, element_dtype=dtype)


def _parse_example(node: Any, serialized: Any, names: Any, *rest: Any) -> list[Any]:
    sparse, dense = node.attr["Nsparse"].i, node.attr["Ndense"].i
    parsed = op_defs.raw("ParseExampleV2")(
        serialized=serialized,
        names=names,
        sparse_keys=convert(list(rest[:sparse]), dtypes.string),
        dense_keys=convert(list(rest[sparse : sparse + dense]), dtypes.string),
        ragged_keys=convert([], dtypes.string),
        dense_defaults=rest[sparse + dense :],
        num_sparse=sparse,
        sparse_types=node.attr["sparse_types"].list.type,
        ragged_value_types=[],
        ragged_split_types=[],
        dense_shapes=map(shape_from, node.attr["dense_shapes"].list.shape),
    )
    return [tensor for group in parsed for tensor in group]


# Each takes the node and the values of its inputs, and returns those of its outputs.
REPLACEMENTS: dict[str, Callable[..., list[Any]]] = {
    "Assign": _update("AssignVariableOp"),
    "AssignAdd": _update("AssignAddVariableOp"),
    "AssignSub": _update("AssignSubVariableOp"),
    "Gather": lambda node, x, indices: [apply("GatherV2", *map(convert, (x, indices, 0)))],
    "IsVariableInitialized": _is_initialized,
    "ParseExample": _parse_example,
    "TensorArrayCloseV3": lambda node, array: [],
    "TensorArrayConcatV3": _concat,
    "TensorArrayGatherV3": _reader("TensorListGather"),
    "TensorArrayReadV3": _reader("TensorListGetItem"),
    "TensorArrayScatterV3": _scatter,
    "TensorArraySizeV3": lambda node, array, items: [apply("TensorListLength", convert(items))],
    "TensorArrayV3": _new_array,
    "TensorArrayWriteV3": _write,
}
