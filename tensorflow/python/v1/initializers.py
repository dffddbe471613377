"""Initializers that have a type of their own. A seed is that of a stateful random op."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import array_ops, initializers, random_ops
from tensorflow.python.v1 import arrays


class _Initializer(initializers.Initializer):
    def __init__(self, dtype: Any = dtypes.float32) -> None:
        self.dtype = dtypes.as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: None = None) -> Tensor:
        errors.reject_unsupported(type(self).__name__, partition_info=partition_info)
        return self._make(shape, self.dtype if dtype is None else dtype)

    def _make(self, shape: Any, dtype: Any) -> Tensor:
        raise NotImplementedError

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments that it was made with."""
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return public | {"dtype": self.dtype.name}


class zeros_initializer(_Initializer):
    """Makes zeros."""

    def _make(self, shape: Any, dtype: Any) -> Tensor:
        return array_ops.zeros(shape, dtype)


class ones_initializer(_Initializer):
    """Makes ones."""

    def _make(self, shape: Any, dtype: Any) -> Tensor:
        return array_ops.ones(shape, dtype)


class constant_initializer(_Initializer):
    """Makes what `tf.compat.v1.constant` does, by default as `float32`."""

    def __init__(
        self, value: Any = 0, dtype: Any = dtypes.float32, verify_shape: bool = False
    ) -> None:
        super().__init__(dtype)
        self.value = initializers.constant_initializer(value).value  # That checks its type.
        self._verify_shape = verify_shape

    def __call__(
        self,
        shape: Any,
        dtype: Any = None,
        partition_info: None = None,
        verify_shape: bool | None = None,
    ) -> Tensor:
        errors.reject_unsupported("constant_initializer", partition_info=partition_info)
        verify = self._verify_shape if verify_shape is None else verify_shape
        wanted = self.dtype if dtype is None else dtype
        return arrays.constant(self.value, wanted, shape, verify_shape=verify)


class random_uniform_initializer(_Initializer):
    """Draws as `tf.random.uniform` does, by default from [0, 1)."""

    def __init__(
        self,
        minval: Any = 0.0,
        maxval: Any = None,
        seed: int | None = None,
        dtype: Any = dtypes.float32,
    ) -> None:
        super().__init__(dtype)
        self.minval, self.maxval, self.seed = minval, maxval, seed

    def _make(self, shape: Any, dtype: Any) -> Tensor:
        return random_ops.uniform(shape, self.minval, self.maxval, dtype, self.seed)


class random_normal_initializer(_Initializer):
    """Draws as `tf.random.normal` does, by default with a deviation of 1."""

    def __init__(
        self,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        seed: int | None = None,
        dtype: Any = dtypes.float32,
    ) -> None:
        super().__init__(dtype)
        if not self.dtype.is_floating:
            raise ValueError(f"`dtype` must be floating, not {self.dtype.name}.")
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def _make(self, shape: Any, dtype: Any) -> Tensor:
        return random_ops.normal(shape, self.mean, self.stddev, dtype, self.seed)


class truncated_normal_initializer(random_normal_initializer):
    """Draws as `tf.random.truncated_normal` does."""

    def _make(self, shape: Any, dtype: Any) -> Tensor:
        return random_ops.truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)
