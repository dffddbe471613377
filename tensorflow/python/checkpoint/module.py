"""tf.Module."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tensorflow.python.checkpoint import containers, tracking
from tensorflow.python.framework import scopes
from tensorflow.python.framework.trackable import Trackable
from tensorflow.python.ops.variables import Variable


def _leaves(value: Any, seen: set[int]) -> Iterator[Any]:
    """The variables and modules in nested containers that have not been seen yet."""
    value = containers.original(value)
    if not tracking.is_trackable(value) or id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, Trackable):  # Even if it is also a list or a mapping.
        yield value
    elif isinstance(value, Mapping):
        for key in sorted(value):
            yield from _leaves(value[key], seen)
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _leaves(item, seen)
    else:
        yield value


class Module(Trackable):
    """A named holder of variables and other modules, in attributes or in lists and dicts there.

    >>> layer = tf.Module(name="layer")
    >>> layer.weights = [tf.Variable(1.0), tf.Variable(2.0, trainable=False)]
    >>> len(layer.variables), len(layer.trainable_variables)
    (2, 1)
    """

    def __init__(self, name: str | None = None) -> None:
        if name is None:
            name = re.sub(
                r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", type(self).__name__
            ).lower()
        elif not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise ValueError(f"{name!r} is not a valid module name. Use a Python identifier.")
        self._name = name
        with scopes.name_scope(name) as self._scope_name:
            pass

    @property
    def name(self) -> str:
        """The name as it was given, without those of enclosing scopes."""
        return self._name

    @property
    def name_scope(self) -> Any:
        """The scope that the module was made in, with its name added."""
        return scopes.name_scope(self._scope_name)

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        """Decorates a method, so that it runs in the module's name scope."""

        @functools.wraps(method)
        def scoped(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return scoped

    def _members(self, seen: set[int]) -> Iterator[Any]:
        """Its own members by their attributes' names, and then those of each submodule."""
        seen.add(id(self))
        attributes = tracking.attributes(self)
        own = [leaf for name in sorted(attributes) for leaf in _leaves(attributes[name], seen)]
        yield from own
        for member in own:
            if isinstance(member, Module):
                yield from member._members(seen)

    @property
    def submodules(self) -> tuple[Module, ...]:
        """The modules in it, at any depth."""
        return tuple(member for member in self._members(set()) if isinstance(member, Module))

    @property
    def variables(self) -> tuple[Variable, ...]:
        """Its variables, and then those of its submodules."""
        return tuple(member for member in self._members(set()) if isinstance(member, Variable))

    @property
    def trainable_variables(self) -> tuple[Variable, ...]:
        """Those of `variables` that are trainable."""
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def non_trainable_variables(self) -> tuple[Variable, ...]:
        """The others."""
        return tuple(variable for variable in self.variables if not variable.trainable)
