"""Parts of tf.data that TensorFlow keeps under this name."""

from tensorflow.data.experimental import service
from tensorflow.python.data.dataset import (
    AUTOTUNE,
    INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY,
    Counter,
    from_list,
)
from tensorflow.python.data.options import AutoShardPolicy, ExternalStatePolicy

__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "AutoShardPolicy",
    "Counter",
    "ExternalStatePolicy",
    "from_list",
    "service",
]
