"""Tensors whose rows differ in length."""

from tensorflow.python.ragged.functions import (
    boolean_mask,
    constant,
    map_flat_values,
    row_splits_to_segment_ids,
    segment_ids_to_row_splits,
    stack,
)
from tensorflow.python.ragged.functions import range_ as range

__all__ = [
    "boolean_mask",
    "constant",
    "map_flat_values",
    "range",
    "row_splits_to_segment_ids",
    "segment_ids_to_row_splits",
    "stack",
]
