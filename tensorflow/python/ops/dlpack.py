"""DLPack capsules, which NumPy writes and reads.

A tensor never changes, so its memory is shared only with a consumer that can be told not to write.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import values
from tensorflow.python.framework.tensor import Tensor, convert


def to_dlpack(tf_tensor: Any) -> Any:
    """Returns a capsule with a copy of the tensor, to which the consumer may write.

    `np.from_dlpack(tensor)` and its kin need no copy.
    """
    return convert(tf_tensor).__dlpack__()


class _Producer:
    def __init__(self, capsule: Any) -> None:
        self._capsule = capsule

    def __dlpack__(self, **_: Any) -> Any:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return values.DLPACK_CPU


def from_dlpack(dlcapsule: Any) -> Tensor:
    """Uses up a capsule of data on the CPU. It copies them, since their producer may still write.

    >>> capsule = tf.experimental.dlpack.to_dlpack(tf.constant([1, 2]))
    >>> tf.experimental.dlpack.from_dlpack(capsule).numpy().tolist()
    [1, 2]
    """
    producer: Any = _Producer(dlcapsule)
    return convert(np.from_dlpack(producer))
