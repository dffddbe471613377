"""Settings of the runtime."""

from __future__ import annotations

import operator

from tensorflow.python import commands
from tensorflow.python.framework import errors


def get_intra_op_parallelism_threads() -> int:
    """Returns the number of threads that was set, or 0 if the default applies."""
    return commands.requested_thread_budget()


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """Sets how many threads the executor, the kernels and BLAS share; 0 is all usable CPUs.

    Call it before running any op: once an op has been large enough for threads, it is too late.
    """
    try:
        commands.set_thread_budget(operator.index(num_threads))
    except errors.FailedPreconditionError as error:
        raise RuntimeError(error.message) from None
    except errors.InvalidArgumentError as error:
        raise ValueError(error.message) from None


def is_op_determinism_enabled() -> bool:
    """Returns False, as there is no `enable_op_determinism`. Keras asks."""
    return False
