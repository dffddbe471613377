"""Automatic differentiation."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorflow.python import _native, commands
from tensorflow.python.framework import nest
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.overloads import Ragged
from tensorflow.python.framework.tensor import Tensor, convert, convert_to_tensor
from tensorflow.python.ops import array_ops, joining, variables
from tensorflow.python.ops.variables import Variable


class UnconnectedGradients(enum.Enum):
    """What `GradientTape.gradient` returns for a source that the target does not depend on."""

    NONE = "none"
    ZERO = "zero"


def _tensors(values: Any, what: str, error: type[Exception]) -> list[Tensor | Variable]:
    leaves = []
    for leaf in map(variables.unwrapped, nest.flatten(values)):
        if isinstance(leaf, (Tensor, Variable)):
            leaves.append(leaf)
        elif isinstance(leaf, Ragged):
            leaves.append(leaf.flat_values)
        else:
            raise error(f"`{what}` must hold tensors or variables, not {type(leaf).__name__}.")
    return leaves


def from_parts(parts: list[_native.Value | None], sources: list[Any], fill: bool) -> list[Any]:
    """The gradients that the runtime gave, each as its values, indices and dense shape."""
    tensors = [None if part is None else Tensor(part) for part in parts]
    found: list[Any] = []
    for i, source in enumerate(sources):
        values, indices, dense_shape = tensors[3 * i : 3 * i + 3]
        if indices is not None:
            found.append(IndexedSlices(values, indices, dense_shape))
        elif values is None and fill:
            found.append(array_ops.zeros_like(source))
        else:
            found.append(values)
    return found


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
        self._tape = commands.tape(persistent, watch_accessed_variables)
        self._recording = False
        self._spent = False

    def _set_recording(self, recording: bool) -> None:
        if recording != self._recording:
            commands.set_recording(self._tape, recording)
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
            commands.watch(self._tape, leaf._handle)

    def watched_variables(self) -> tuple[Variable, ...]:
        """Returns the variables that the tape has watched, in the order of their creation."""
        found = map(variables.by_handle_id.get, sorted(commands.watched_variables(self._tape)))
        return tuple(variable for variable in found if variable is not None)

    def stop_recording(self) -> contextlib.AbstractContextManager[None]:
        """Returns a context in which ops are not recorded."""
        if not self._recording:
            raise RuntimeError("The tape is not recording.")
        return self._temporarily(recording=False)

    def reset(self) -> None:
        """Forgets everything that was recorded and watched."""
        with self._temporarily(recording=False):
            self._tape = commands.tape(self._persistent, self._watch_accessed_variables)
            self._spent = False

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
    ) -> Any:
        """Returns the gradient of the sum of `target` for each of `sources`, nested as they are.

        `output_gradients` weight the elements of `target`. A source that was only gathered from
        gets an `IndexedSlices`.
        """
        unconnected = UnconnectedGradients(unconnected_gradients)
        # A gradient of rows may be a target in turn.
        target = nest.map_leaves(lambda x: x.values if isinstance(x, IndexedSlices) else x, target)
        targets = [self._recorded(leaf) for leaf in _tensors(target, "target", TypeError)]
        leaves = _tensors(sources, "sources", TypeError)
        seeds = _seeds(targets, output_gradients)
        self._spend()
        found = self._gradients(targets, leaves, seeds, unconnected, keep=False)
        return nest.pack(sources, map(_like_source, nest.flatten(sources), found))

    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """Returns for each source the derivative of each element of `target`, whose axes go first.

        It takes one gradient for each element, so in a graph their number must be known.
        """
        target, leaves = self._recorded(target), _tensors(sources, "sources", TypeError)
        if any(isinstance(source, Ragged) for source in nest.flatten(sources)):
            raise NotImplementedError(
                "A RaggedTensor is not supported as the source of a Jacobian."
            )
        rows = self._rows(target, leaves, False, unconnected_gradients)
        return nest.pack(sources, rows)

    def batch_jacobian(
        self,
        target: Any,
        source: Any,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """Stacks the Jacobians of `target[i]` by `source[i]`, on which alone it must depend."""
        target = self._recorded(target)
        if not all((x.shape.rank or 0) >= 2 for x in (target, source)) or not (
            target.shape[:1].is_compatible_with(source.shape[:1])
        ):
            raise ValueError(
                "batch_jacobian needs two axes or more and the same batch size, but got shapes "
                f"{target.shape} and {source.shape}."
            )
        return self._rows(target, [source], True, UnconnectedGradients.ZERO)[0]

    def _rows(self, target: Tensor, sources: list[Any], batched: bool, unconnected: Any) -> Any:
        axis = int(batched)
        shape = target.shape[axis:]
        count = shape.num_elements()
        if count is None:
            raise ValueError(f"A Jacobian needs the sizes of its target, not {target.shape}.")
        self._spend()
        rows = []
        for i in range(max(count, 1)):
            seed = convert(
                (np.arange(count) == i).reshape(shape.as_list()).astype(float), target.dtype
            )
            seed = array_ops.broadcast_to(seed, array_ops.shape(target))
            rows.append(
                self._gradients([target], sources, [seed._handle], unconnected, i + 1 < count)
            )

        def assemble(parts: Any) -> Tensor | None:
            if parts[0] is None:
                return None
            parts = list(map(convert, parts))
            sizes = array_ops.shape(parts[0])
            stacked = array_ops.stack(parts, axis)[(slice(None),) * axis + (slice(count),)]
            return array_ops.reshape(
                stacked, joining.concat([array_ops.shape(target), sizes[axis:]], 0)
            )

        return list(map(assemble, zip(*rows, strict=True)))

    def _spend(self) -> None:
        if self._spent:
            raise RuntimeError(
                "This tape has given its gradient already. Create it with persistent=True."
            )
        if not self._persistent:
            self._set_recording(False)
            self._spent = True

    def _gradients(
        self, targets: list[Tensor], sources: list[Any], seeds: Any, unconnected: Any, keep: bool
    ) -> list[Any]:
        fill = UnconnectedGradients(unconnected) is UnconnectedGradients.ZERO
        ys, xs = ([x._handle for x in side] for side in (targets, sources))
        handles = commands.gradient(self._tape, ys, xs, seeds, keep)
        return from_parts(handles, sources, fill)

    def _recorded(self, target: Tensor | Variable) -> Tensor:
        if isinstance(target, Tensor):
            return target
        with self._temporarily(recording=True):
            return convert(target)


def _like_source(source: Any, gradient: Any) -> Any:
    if gradient is None or not isinstance(source, Ragged):
        return gradient
    return source.with_flat_values(convert(gradient))


def _seeds(targets: list[Tensor], given: Any) -> list[_native.Value | None]:
    if given is None:
        return [None] * len(targets)
    seeds = [x.flat_values if isinstance(x, Ragged) else x for x in nest.flatten(given)]
    if len(seeds) != len(targets):
        raise ValueError(f"There are {len(targets)} targets, but {len(seeds)} output gradients.")
    return [
        None if seed is None else convert_to_tensor(seed, dtype_hint=target.dtype)._handle
        for seed, target in zip(seeds, targets, strict=True)
    ]
