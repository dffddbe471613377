"""Classes by which other libraries tell tensors apart, or declare their own."""

from __future__ import annotations

from tensorflow.python import _native
from tensorflow.python.framework.tensor import Tensor


class ActsAsTensor:
    """`tf.is_tensor` holds for a subclass, which says with `__tf_tensor__` what it stands for."""

    is_tensor_like = True


class _HasValue(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor) and not _native.is_symbolic(instance._handle)


class EagerTensor(metaclass=_HasValue):
    """For `isinstance` only: its instances are the tensors that are not symbolic."""
