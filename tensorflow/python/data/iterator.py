"""Passes over datasets."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.data import structure
from tensorflow.python.data.optional import Optional
from tensorflow.python.framework import errors, nest
from tensorflow.python.framework.tensor import Tensor, apply
from tensorflow.python.framework.trackable import Saveable
from tensorflow.python.ragged.ragged_tensor import RaggedTensor

# A trace cannot see the end, so this many calls of next() are taken for a `for` loop.
_MOST_TRACED_CALLS = 200


class Iterator(nest.Composite, Saveable):
    """One pass over a dataset, from `iter(dataset)`. It can be used in, or given to, a tf.function."""

    _state_name = "ITERATOR_STATE"

    def __init__(self, variant: Tensor, element_spec: Any) -> None:
        self._spec, self._pack = element_spec, structure.packer(element_spec)
        self._attrs = structure.attrs_of(element_spec)
        self._traced_calls = 0
        self._resource = apply("AnonymousIteratorV3", **self._attrs)
        _native.apply("MakeIterator", (variant._handle, self._resource._handle), None, None)

    def _components(self) -> list[Any]:
        return [self._resource]

    def _form(self) -> Any:
        return self._spec

    def _with_components(self, components: list[Any]) -> Iterator:
        other = copy.copy(self)
        (other._resource,) = components
        return other

    def _save_parts(self) -> dict[str, Tensor]:
        return {"": Tensor(commands.save_iterator(self._resource._handle))}

    def _prepare_restore(self, *saved: Tensor) -> Callable[[], object]:
        prepared = commands.prepare_iterator(self._resource._handle, saved[0]._handle)
        return functools.partial(commands.restore_iterator, self._resource._handle, prepared)

    @property
    def element_spec(self) -> Any:
        """The structure, types and shapes of the elements."""
        return self._spec

    def get_next(self) -> Any:
        """Returns the next element. At the end it raises `tf.errors.OutOfRangeError`."""
        return self._pack(
            _native.apply("IteratorGetNext", (self._resource._handle,), self._attrs, None)
        )

    def get_next_as_optional(self) -> Optional:
        """Returns a `tf.experimental.Optional` with the next element, which is empty at the end."""
        variant = apply("IteratorGetNextAsOptional", self._resource, **self._attrs)
        return Optional._of(variant, self._spec)

    def __iter__(self) -> Iterator:
        return self

    def __next__(self) -> Any:
        if _native.is_tracing():
            return self._traced_next()
        handles = commands.iterator_next(self._resource._handle)
        if handles is None:
            raise StopIteration
        return self._pack(handles)

    def _traced_next(self) -> Any:
        self._traced_calls += 1
        if self._traced_calls > _MOST_TRACED_CALLS:
            self._traced_calls = 0
            raise errors.OperatorNotAllowedInGraphError(
                "A Python loop over a dataset never ends while a function is traced. Loop outside "
                "tf.function, or use Dataset.reduce, or call next(iterator) in a tf.while_loop."
            )
        return self.get_next()


class NumpyIterator(Saveable):
    """One pass over a dataset, with arrays for tensors. See `Dataset.as_numpy_iterator`."""

    _state_name = Iterator._state_name

    def __init__(self, iterator: Iterator) -> None:
        self._iterator = iterator

    def _save_parts(self) -> dict[str, Tensor]:
        return self._iterator._save_parts()

    def _prepare_restore(self, *saved: Tensor) -> Callable[[], object]:
        return self._iterator._prepare_restore(*saved)

    def __iter__(self) -> NumpyIterator:
        return self

    def __next__(self) -> Any:
        return nest.map_leaves(
            lambda x: x.numpy() if isinstance(x, (Tensor, RaggedTensor)) else x,
            next(self._iterator),
        )

    def next(self) -> Any:
        """Returns the next element."""
        return self.__next__()
