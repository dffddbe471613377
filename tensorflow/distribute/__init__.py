"""Servers of a cluster, and the default strategy."""

from tensorflow.python.distribute.server import Server
from tensorflow.python.distribute.strategy import (
    ReduceOp,
    get_replica_context,
    get_strategy,
    has_strategy,
    in_cross_replica_context,
)
from tensorflow.python.framework import absent as _absent
from tensorflow.python.rpc.tls import TLS

__all__ = [
    "TLS",
    "ReduceOp",
    "Server",
    "get_replica_context",
    "get_strategy",
    "has_strategy",
    "in_cross_replica_context",
]

# Keras tests its values against these.
_ADVICE = "There is only the default strategy, which runs on one device."
DistributedDataset = _absent.kind("tf.distribute.DistributedDataset", _ADVICE)
DistributedIterator = _absent.kind("tf.distribute.DistributedIterator", _ADVICE)
DistributedValues = _absent.kind("tf.distribute.DistributedValues", _ADVICE)
MultiWorkerMirroredStrategy = _absent.kind("tf.distribute.MultiWorkerMirroredStrategy", _ADVICE)
TPUStrategy = _absent.kind("tf.distribute.TPUStrategy", _ADVICE)
