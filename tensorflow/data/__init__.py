"""Input pipelines."""

from tensorflow.data import experimental
from tensorflow.python.data.dataset import (
    AUTOTUNE,
    INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY,
    Dataset,
)
from tensorflow.python.data.iterator import Iterator, NumpyIterator

__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "Dataset",
    "Iterator",
    "NumpyIterator",
    "experimental",
]
