"""Element specs in messages."""

from __future__ import annotations

import collections
from collections.abc import Mapping
from typing import Any

from tensorflow.core.rpc.data_journal_pb2 import Structure
from tensorflow.python.data.structure import attrs_of
from tensorflow.python.framework import dtypes, errors, nest
from tensorflow.python.framework.tensor_spec import TensorSpec


def encode(spec: Any) -> Any:
    if isinstance(spec, TensorSpec):
        return Structure(dtype=spec.dtype._number, shape=spec.shape.as_proto())
    if not nest.is_nested(spec):  # Such as the spec of a sparse tensor.
        attrs = attrs_of(spec)
        parts = map(TensorSpec, attrs["output_shapes"], map(dtypes.as_dtype, attrs["output_types"]))
        return Structure(kind=Structure.OTHER, items=map(encode, parts))
    if isinstance(spec, Mapping):
        keys = nest.sorted_keys(spec)
        items = [encode(spec[key]) for key in keys]
        if all(isinstance(key, str) for key in keys):
            return Structure(kind=Structure.DICT, items=items, keys=keys)
        return Structure(kind=Structure.OTHER, items=items)
    items = [encode(item) for item in spec]
    if hasattr(spec, "_fields"):
        name = type(spec).__name__
        return Structure(kind=Structure.NAMED_TUPLE, items=items, keys=spec._fields, name=name)
    return Structure(kind=Structure.TUPLE, items=items)


def decode(structure: Any) -> Any:
    if structure.kind == Structure.TENSOR:
        return _leaves(structure)[0]
    items = [decode(item) for item in structure.items]
    if structure.kind == Structure.TUPLE:
        return tuple(items)
    if structure.kind == Structure.DICT:
        return dict(zip(structure.keys, items, strict=True))
    if structure.kind == Structure.NAMED_TUPLE:
        return collections.namedtuple(structure.name, structure.keys, rename=True)(*items)
    raise ValueError(
        "Pass `element_spec`: the dataset has sparse tensors, or keys that are not strings."
    )


def check_fit(structure: Any, spec: Any) -> None:
    """Fails unless elements of that structure can be read as `spec`."""
    theirs, ours = _leaves(structure), _leaves(encode(spec))
    if len(theirs) != len(ours) or not all(
        a.dtype is b.dtype and a.shape.is_compatible_with(b.shape)
        for a, b in zip(theirs, ours, strict=True)
    ):
        raise errors.FailedPreconditionError(
            None,
            None,
            f"The job's elements are {theirs}, but the reader expects {ours}. Check "
            "`element_spec`, and that each `job_name` stands for one dataset.",
        )


def _leaves(structure: Any) -> list[TensorSpec]:
    if structure.kind != Structure.TENSOR:
        return [leaf for item in structure.items for leaf in _leaves(item)]
    sizes = [None if dim.size < 0 else dim.size for dim in structure.shape.dim]
    shape = None if structure.shape.unknown_rank else sizes
    return [TensorSpec(shape, dtypes.as_dtype(structure.dtype))]
