"""A value that may be missing, such as the next element of an iterator."""

from __future__ import annotations

from typing import Any

from tensorflow.python import _native
from tensorflow.python.data import structure
from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.tensor import Tensor, apply
from tensorflow.python.framework.tensor_spec import TensorSpec, TypeSpec


class Optional(nest.Composite):
    """Holds an element, or nothing. Inside a `tf.function`, a tensor tells which.

    >>> numbers = iter(tf.data.Dataset.range(1))
    >>> int(numbers.get_next_as_optional().get_value())
    0
    >>> bool(numbers.get_next_as_optional().has_value())
    False
    """

    _variant_tensor: Any
    _element_spec: Any  # Keras sets it, by this name, once it has traced a step.

    @staticmethod
    def _of(variant: Any, spec: Any) -> Optional:
        optional = Optional()
        optional._variant_tensor, optional._element_spec = variant, spec
        return optional

    @staticmethod
    def from_value(value: Any) -> Optional:
        """Returns one that holds `value`, which is whatever can be an element of a dataset."""
        element = structure.to_tensors(value)
        variant = apply("OptionalFromValue", *structure.components(element))
        return Optional._of(variant, structure.spec_of(element))

    @staticmethod
    def empty(element_spec: Any) -> Optional:
        """Returns one that holds nothing."""
        return Optional._of(apply("OptionalNone"), element_spec)

    @property
    def element_spec(self) -> Any:
        """The structure, types and shapes of what it may hold."""
        return self._element_spec

    def has_value(self, name: str | None = None) -> Tensor:
        return apply("OptionalHasValue", self._variant_tensor, name=name)

    def get_value(self, name: str | None = None) -> Any:
        """Returns what it holds, or raises `InvalidArgumentError` if it is empty."""
        attrs = structure.attrs_of(self._element_spec)
        parts = _native.apply("OptionalGetValue", [self._variant_tensor._handle], attrs, name)
        return structure.packer(self._element_spec)(parts)

    def _components(self) -> list[Any]:
        return [self._variant_tensor]

    def _form(self) -> Any:
        return self._element_spec

    def _with_components(self, components: list[Any]) -> Optional:
        return Optional._of(components[0], self._element_spec)

    def _type_spec(self) -> OptionalSpec:
        return OptionalSpec(self._element_spec)


class OptionalSpec(TypeSpec):
    """Describes an optional that is an argument of a function."""

    __slots__ = ("_element_spec",)

    def __init__(self, element_spec: Any) -> None:
        self._element_spec = element_spec

    def _template(self) -> Optional:
        return Optional._of(TensorSpec([], dtypes.variant), self._element_spec)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OptionalSpec) and self._element_spec == other._element_spec

    def __hash__(self) -> int:
        return hash(tuple(nest.flatten(self._element_spec)))

    def __repr__(self) -> str:
        return f"OptionalSpec({self._element_spec!r})"
