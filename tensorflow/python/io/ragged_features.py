"""Features of Example messages that are parsed into ragged tensors."""

from __future__ import annotations

from typing import Any, NamedTuple

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import array_ops, functional_ops, math_ops
from tensorflow.python.ops.sparse_ops import SparseTensor
from tensorflow.python.ragged import partition
from tensorflow.python.ragged.ragged_tensor import RaggedTensor, RaggedTensorSpec


class RowSplits(NamedTuple):
    key: str


class RowLengths(NamedTuple):
    key: str


class RowStarts(NamedTuple):
    key: str


class RowLimits(NamedTuple):
    key: str


class ValueRowIds(NamedTuple):
    key: str


class UniformRowLength(NamedTuple):
    length: int


_FACTORIES: dict[type, Any] = {
    RowSplits: RaggedTensor.from_row_splits,
    RowLengths: RaggedTensor.from_row_lengths,
    RowStarts: RaggedTensor.from_row_starts,
    RowLimits: RaggedTensor.from_row_limits,
    ValueRowIds: RaggedTensor.from_value_rowids,
}


class RaggedFeature:
    """Any number of values, which other features may cut into rows. The outermost cut comes first.

    The cuts are always checked, whatever `validate` says.
    """

    RowSplits, RowLengths, RowStarts, RowLimits = RowSplits, RowLengths, RowStarts, RowLimits
    ValueRowIds, UniformRowLength = ValueRowIds, UniformRowLength

    def __init__(
        self,
        dtype: Any,
        value_key: str | None = None,
        partitions: Any = (),
        row_splits_dtype: Any = dtypes.int32,
        validate: bool = False,
    ) -> None:
        self.dtype, self.value_key, self.validate = dtypes.as_dtype(dtype), value_key, validate
        self.partitions = tuple(partitions)
        self.row_splits_dtype = partition.index_type(row_splits_dtype)
        if self.dtype not in (dtypes.int64, dtypes.float32, dtypes.string):
            raise ValueError(f"A feature is int64, float32 or string, not {self.dtype.name}.")
        if not all(isinstance(cut, (*_FACTORIES, UniformRowLength)) for cut in self.partitions):
            raise TypeError("`partitions` must hold such objects as RaggedFeature.RowSplits(key).")


def needed_lists(key: str, feature: RaggedFeature) -> list[tuple[str, dtypes.DType]]:
    """The key and the type of the values, and then of each cut that is stored."""
    cuts = [(cut.key, dtypes.int64) for cut in feature.partitions if hasattr(cut, "key")]
    return [(feature.value_key or key, feature.dtype), *cuts]


def assemble(feature: RaggedFeature, lists: list[SparseTensor], is_batch: bool) -> Any:
    """`lists` are those of `needed_lists`, parsed."""
    if not is_batch:
        return _of_one_example(feature, [x.values for x in lists])
    rows = [RaggedTensor.from_sparse(x, row_splits_dtype=feature.row_splits_dtype) for x in lists]
    if not feature.partitions:
        return rows[0]
    shape = [None, *(getattr(cut, "length", None) for cut in feature.partitions)]
    ragged_rank = len(feature.partitions) - len(_dense_sizes(feature))
    spec = RaggedTensorSpec(shape, feature.dtype, ragged_rank, feature.row_splits_dtype)
    return functional_ops.map_fn(
        lambda own: _of_one_example(feature, own), rows, fn_output_signature=spec
    )


def _dense_sizes(feature: RaggedFeature) -> list[int]:
    """Uniform cuts after the last ragged one give axes of the flat values."""
    sizes: list[int] = []
    for cut in feature.partitions:
        sizes = [*sizes, cut.length] if isinstance(cut, UniformRowLength) else []
    return sizes


def _of_one_example(feature: RaggedFeature, lists: list[Tensor]) -> Any:
    dense = _dense_sizes(feature)
    value: Any = array_ops.reshape(lists[0], [-1, *dense])
    stored = [math_ops.cast(x, feature.row_splits_dtype) for x in lists[1:]]
    for cut in reversed(feature.partitions[: len(feature.partitions) - len(dense)]):
        if isinstance(cut, UniformRowLength):
            value = RaggedTensor.from_uniform_row_length(value, cut.length)
        else:
            value = _FACTORIES[type(cut)](value, stored.pop())
    return value
