"""Objects that make a variable's first value when they are called with a shape and a type."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import array_ops, random_ops
from tensorflow.python.ops.stateless_random_ops import stateless_normal, stateless_uniform


class Initializer:
    def get_config(self) -> dict[str, Any]:
        """Returns the arguments that it was made with."""
        return dict(vars(self))

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        """Makes one from what `get_config` returned."""
        return cls(**config)


class zeros_initializer(Initializer):
    """Makes zeros."""

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
        return array_ops.zeros(shape, dtype)


class ones_initializer(Initializer):
    """Makes ones."""

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
        return array_ops.ones(shape, dtype)


class constant_initializer(Initializer):
    """Repeats a number, or reshapes an array.

    >>> tf.constant_initializer(2.0)([2]).numpy()
    array([2., 2.], dtype=float32)
    """

    def __init__(self, value: Any = 0, support_partition: bool = False) -> None:
        errors.reject_unsupported("tf.constant_initializer", support_partition=support_partition)
        if not (np.isscalar(value) or isinstance(value, (list, tuple, np.ndarray))):
            raise TypeError(f"`value` must be a number, list or array, not {type(value).__name__}.")
        self.value = value

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        return array_ops.constant(self.value, dtype, shape)


class random_uniform_initializer(Initializer):
    """Draws as `tf.random.uniform` does. With a seed, every call gives the same."""

    def __init__(self, minval: Any = -0.05, maxval: Any = 0.05, seed: int | None = None) -> None:
        self.minval, self.maxval, self.seed = minval, maxval, seed

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
        if self.seed is None:
            return random_ops.uniform(shape, self.minval, self.maxval, dtype)
        return stateless_uniform(shape, [self.seed, 0], self.minval, self.maxval, dtype)


class random_normal_initializer(Initializer):
    """Draws as `tf.random.normal` does. With a seed, every call gives the same."""

    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None) -> None:
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
        if self.seed is None:
            return random_ops.normal(shape, self.mean, self.stddev, dtype)
        return stateless_normal(shape, [self.seed, 0], self.mean, self.stddev, dtype)
