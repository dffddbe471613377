"""Automatic differentiation."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator
from typing import Any

from tensorflow.python import _native
from tensorflow.python.framework import nest
from tensorflow.python.framework.tensor import Tensor, convert, convert_to_tensor
from tensorflow.python.ops import array_ops, variables
from tensorflow.python.ops.variables import Variable


class UnconnectedGradients(enum.Enum):
    """What `GradientTape.gradient` returns for a source that the target does not depend on."""

    NONE = "none"
    ZERO = "zero"


def _tensors(values: Any, what: str, error: type[Exception]) -> list[Tensor | Variable]:
    leaves = nest.flatten(values)
    for leaf in leaves:
        if not isinstance(leaf, (Tensor, Variable)):
            raise error(f"`{what}` must hold tensors or variables, not {type(leaf).__name__}.")
    return leaves


class GradientTape:
    """Records the ops on watched tensors and trainable variables, to differentiate them.

    A tape gives one gradient, unless it is `persistent`. Nested tapes give higher derivatives.

    >>> x = tf.Variable(3.0)
    >>> with tf.GradientTape() as outer:
    ...     with tf.GradientTape() as inner:
    ...         y = x**3
    ...     slope = inner.gradient(y, x)
    >>> float(slope), float(outer.gradient(slope, x))
    (27.0, 18.0)
    """

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent = persistent
        self._watch_accessed_variables = watch_accessed_variables
        self._tape = _native.invoke("tape", persistent, watch_accessed_variables)
        self._recording = False
        self._spent = False

    def _set_recording(self, recording: bool) -> None:
        if recording != self._recording:
            _native.invoke("set_recording", self._tape, recording)
            self._recording = recording

    @contextlib.contextmanager
    def _temporarily(self, *, recording: bool) -> Iterator[None]:
        before = self._recording
        self._set_recording(recording)
        try:
            yield
        finally:
            self._set_recording(before)

    def __enter__(self) -> GradientTape:
        if self._recording:
            raise ValueError("The tape is already recording.")
        if self._spent:
            self.reset()
        self._set_recording(True)
        return self

    def __exit__(self, *exception: object) -> None:
        self._set_recording(False)

    def watch(self, tensor: Any) -> None:
        """Records the ops on `tensor`, which may also be a variable or a nest of either."""
        for leaf in _tensors(tensor, "tensor", ValueError):
            _native.invoke("watch", self._tape, leaf._handle)

    def watched_variables(self) -> tuple[Variable, ...]:
        """Returns the variables that the tape has watched, in the order of their creation."""
        found = map(
            variables.by_handle_id.get, sorted(_native.invoke("watched_variables", self._tape))
        )
        return tuple(variable for variable in found if variable is not None)

    def stop_recording(self) -> contextlib.AbstractContextManager[None]:
        """Returns a context in which ops are not recorded."""
        if not self._recording:
            raise RuntimeError("The tape is not recording.")
        return self._temporarily(recording=False)

    def reset(self) -> None:
        """Forgets everything that was recorded and watched."""
        with self._temporarily(recording=False):
            self._tape = _native.invoke("tape", self._persistent, self._watch_accessed_variables)
            self._spent = False

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
    ) -> Any:
        """Returns the gradient of the sum of `target` for each of `sources`, nested as they are.

        `output_gradients` weight the elements of `target`.
        """
        if self._spent:
            raise RuntimeError(
                "This tape has given its gradient already. Create it with persistent=True."
            )
        fill = UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO
        targets = [self._recorded(leaf) for leaf in _tensors(target, "target", TypeError)]
        leaves = _tensors(sources, "sources", TypeError)
        seeds = _seeds(targets, output_gradients)
        if not self._persistent:
            self._set_recording(False)
            self._spent = True
        handles = _native.invoke(
            "gradient", self._tape, [x._handle for x in targets], [x._handle for x in leaves], seeds
        )
        gradients = [
            Tensor(handle) if handle is not None else array_ops.zeros_like(leaf) if fill else None
            for handle, leaf in zip(handles, leaves, strict=True)
        ]
        return nest.pack(sources, gradients)

    def _recorded(self, target: Tensor | Variable) -> Tensor:
        if isinstance(target, Tensor):
            return target
        with self._temporarily(recording=True):
            return convert(target)


def _seeds(targets: list[Tensor], given: Any) -> list[_native.Value | None]:
    if given is None:
        return [None] * len(targets)
    seeds = nest.flatten(given)
    if len(seeds) != len(targets):
        raise ValueError(f"There are {len(targets)} targets, but {len(seeds)} output gradients.")
    return [
        None if seed is None else convert_to_tensor(seed, dtype_hint=target.dtype)._handle
        for seed, target in zip(seeds, targets, strict=True)
    ]
