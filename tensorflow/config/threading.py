"""The number of threads."""

from tensorflow.python.framework.config import (
    get_intra_op_parallelism_threads,
    set_intra_op_parallelism_threads,
)

__all__ = ["get_intra_op_parallelism_threads", "set_intra_op_parallelism_threads"]
