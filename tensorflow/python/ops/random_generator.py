"""A generator of random numbers whose state is a variable."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.tensor import Tensor, TensorLike, apply, convert
from tensorflow.python.framework.trackable import Trackable
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.random_ops import rescale
from tensorflow.python.ops.stateless_random_ops import (
    Algorithm,
    algorithm_number,
    algorithm_of,
    draw,
    draw_uniform,
)
from tensorflow.python.ops.variables import Variable

_WORD = 2**64


def _words(numbers: Any) -> Any:
    """Integers of either sign as int64, with the same lowest 64 bits."""
    if isinstance(numbers, TensorLike):
        return array_ops.cast_indices(convert(numbers), dtypes.int64)
    if any(isinstance(number, TensorLike) for number in numbers):
        return array_ops.stack(
            [_words(x) if isinstance(x, TensorLike) else _words([x])[0] for x in numbers]
        )
    return np.array([int(number) % _WORD for number in numbers], np.uint64).view(np.int64)


def _joined(counter: Any, key: Any) -> list[Any]:
    return [*(array_ops.unstack(counter) if isinstance(counter, TensorLike) else counter), key]


def create_rng_state(seed: Any, alg: Any) -> Tensor:
    """Returns the state for a seed, which is an integer of any size or a vector of integers."""
    return convert(_state_of(seed, alg))


def _state_of(seed: Any, alg: Any) -> Any:
    size = 2 if algorithm_of(alg) is Algorithm.THREEFRY else 3
    if np.ndim(seed) == 0:
        return _words([int(seed) >> 64 * i for i in range(size)])
    return _words([0, 0, 0, *map(int, seed[:size])][-size:])


class Generator(Trackable):
    """A stream of random numbers. Make one with `from_seed` or another `from_` method.

    Its state is a variable: two halves of a counter, and a key.

    >>> generator = tf.random.Generator.from_seed(7)
    >>> generator.normal([2, 3]).shape, generator.state.numpy().tolist()
    (TensorShape([2, 3]), [1543, 0, 0])
    """

    def __init__(
        self, copy_from: Generator | None = None, state: Any = None, alg: Any = None
    ) -> None:
        if copy_from is not None:
            if state is not None or alg is not None:
                raise ValueError("With `copy_from`, give neither `state` nor `alg`.")
            state, alg = convert(copy_from.state), copy_from.algorithm
        if state is None or alg is None:
            raise ValueError("A Generator needs `state` and `alg`. Use Generator.from_seed.")
        self._alg = algorithm_number(alg)
        if not isinstance(state, Variable):
            state = Variable(_words(state), trainable=False, name="StateVar")
        state.shape.assert_is_compatible_with([3])
        self._state_var: Variable = state

    @classmethod
    def from_state(cls, state: Any, alg: Any) -> Generator:
        """Starts from a state. If that is a variable, the generator uses it."""
        return cls(state=state, alg=alg)

    @classmethod
    def from_seed(cls, seed: Any, alg: Any = None) -> Generator:
        """Starts from a seed, as `create_rng_state` takes it."""
        return cls(state=_state_of(seed, alg), alg=alg or Algorithm.PHILOX)

    @classmethod
    def from_non_deterministic_state(cls, alg: Any = None) -> Generator:
        """Starts from a state that the operating system picks."""
        return cls.from_seed(int.from_bytes(os.urandom(24), "little"), alg)

    @classmethod
    def from_key_counter(cls, key: Any, counter: Any, alg: Any) -> Generator:
        """Starts from a key and a counter of two numbers."""
        return cls(state=_joined(counter, key), alg=alg)

    def reset(self, state: Any) -> None:
        """Goes on from another state."""
        self._state_var.assign(_words(state))

    def reset_from_seed(self, seed: Any) -> None:
        """Goes on as `from_seed` would start."""
        self.reset(_state_of(seed, self._alg))

    def reset_from_key_counter(self, key: Any, counter: Any) -> None:
        """Goes on as `from_key_counter` would start."""
        self.reset(_joined(counter, key))

    @property
    def state(self) -> Variable:
        return self._state_var

    @property
    def algorithm(self) -> int:
        return self._alg

    @property
    def key(self) -> Tensor:
        return self._state_var[2]

    def skip(self, delta: Any) -> Tensor:
        """Moves on as drawing `delta` numbers would, and returns the state before."""
        count = array_ops.cast_indices(convert(delta), dtypes.uint64)
        return apply("RngReadAndSkip", Tensor(self._state_var._handle), convert(self._alg), count)

    def _stream(self, shape: Any) -> list[Tensor]:
        count = apply("Prod", array_ops.as_indices(shape), array_ops.as_indices(0))
        state = apply("Bitcast", self.skip(count), type=dtypes.uint64._number)
        return [state[2:], state[:2], convert(self._alg)]

    def normal(
        self,
        shape: Any,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        """As `tf.random.normal`."""
        x = draw("StatelessRandomNormalV2", shape, self._stream(shape), dtype, name)
        return rescale(x, mean, stddev)

    def truncated_normal(
        self,
        shape: Any,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        """As `tf.random.truncated_normal`."""
        x = draw("StatelessTruncatedNormalV2", shape, self._stream(shape), dtype, name)
        return rescale(x, mean, stddev)

    def uniform(
        self,
        shape: Any,
        minval: Any = 0,
        maxval: Any = None,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        """As `tf.random.stateless_uniform`, without its seed."""
        return draw_uniform(shape, self._stream(shape), minval, maxval, dtype, name)

    def uniform_full_int(
        self, shape: Any, dtype: Any = dtypes.uint64, name: str | None = None
    ) -> Tensor:
        """Draws from all integers of a type."""
        return draw("StatelessRandomUniformFullIntV2", shape, self._stream(shape), dtype, name)

    def make_seeds(self, count: int = 1) -> Tensor:
        """Returns seeds for the stateless ops, as the columns of a matrix."""
        keys = self.uniform_full_int([count], dtypes.int64)
        return array_ops.stack([keys, array_ops.zeros_like(keys)])

    def split(self, count: int = 1) -> list[Generator]:
        """Returns new generators that are independent of this one and of each other."""
        keys = self.uniform_full_int([count], dtypes.int64)
        return [Generator(state=[0, 0, key], alg=self._alg) for key in keys]


class _Global:
    generator: Generator | None = None


def get_global_generator() -> Generator:
    """Returns the process's generator, which starts from a state that the system picks."""
    if _Global.generator is None:
        with building(None):
            _Global.generator = Generator.from_non_deterministic_state()
    return _Global.generator


def set_global_generator(generator: Generator) -> None:
    """Replaces the process's generator. Functions that were traced keep the old one."""
    _Global.generator = generator
