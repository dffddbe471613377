"""Variables."""

from __future__ import annotations

import threading
import weakref
from typing import Any, NoReturn

from tensorflow.python import _native
from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import (
    Tensor,
    TensorLike,
    convert,
    convert_to_tensor,
    format_array,
)
from tensorflow.python.framework.tensor_shape import TensorShape


class _Created(threading.local):
    count = 0


created = _Created()  # How many variables this thread has made; tf.function watches it.
by_handle_id: weakref.WeakValueDictionary[int, Variable] = weakref.WeakValueDictionary()


class Variable(TensorLike):
    """A tensor whose value can change. Its type and shape cannot.

    Updates are atomic, and never change a value that was read before.

    >>> v = tf.Variable([1.0, 2.0])
    >>> before = v.read_value()
    >>> v.assign_add([0.5, 0.5]).numpy(), before.numpy()
    (array([1.5, 2.5], dtype=float32), array([1., 2.], dtype=float32))
    """

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: None = None,
        name: str | None = None,
        variable_def: None = None,
        dtype: Any = None,
        import_scope: None = None,
        constraint: None = None,
        synchronization: None = None,
        aggregation: None = None,
        shape: Any = None,
        experimental_enable_variable_lifting: bool = True,
    ) -> None:
        errors.reject_unsupported(
            "tf.Variable",
            validate_shape=not validate_shape,
            caching_device=caching_device,
            variable_def=variable_def,
            import_scope=import_scope,
            constraint=constraint,
            synchronization=synchronization,
            aggregation=aggregation,
            shape=shape is not None and not TensorShape(shape).is_fully_defined(),
            experimental_enable_variable_lifting=not experimental_enable_variable_lifting,
        )
        if initial_value is None:
            raise ValueError("tf.Variable needs an `initial_value`.")
        value = convert_to_tensor(
            initial_value() if callable(initial_value) else initial_value, dtype
        )
        if not value.shape.is_compatible_with(shape):
            raise ValueError(f"`initial_value` has shape {value.shape}, but `shape` is {shape}.")
        value = Tensor(_native.invoke("evaluate", value._handle))
        if value.dtype is dtypes.resource:
            raise TypeError("A variable cannot hold the handle of another.")
        self._dtype, self._shape = value.dtype, value.shape
        self._name = name or "Variable"
        self._trainable = trainable is None or bool(trainable)
        self._attrs = {"dtype": self._dtype._number}
        self._handle = _native.invoke("variable", value._handle, self._trainable)
        by_handle_id[_native.value_id(self._handle)] = self
        created.count += 1

    @property
    def dtype(self) -> dtypes.DType:
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        return self._shape

    @property
    def name(self) -> str:
        return f"{self._name}:0"

    @property
    def device(self) -> str:
        """The full name of the device on which it lives."""
        return str(_native.invoke("device_of", self._handle))

    @property
    def trainable(self) -> bool:
        """Whether gradient tapes watch it without being asked."""
        return self._trainable

    def read_value(self) -> Tensor:
        """Returns the current value."""
        return Tensor(_native.apply("ReadVariableOp", (self._handle,), self._attrs, None)[0])

    value = _as_tensor = read_value

    def _update(self, op: str, value: Tensor, name: str | None, read_value: bool) -> Any:
        _native.apply(op, (self._handle, value._handle), None, name)
        return self if read_value else None

    def assign(
        self,
        value: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        """Replaces the value. Returns the variable, or None if `read_value` is false."""
        new = convert(value, self._dtype)
        if not new.shape.is_compatible_with(self._shape):
            raise ValueError(
                f"Cannot assign a value of shape {new.shape} to the variable '{self.name}', "
                f"which has shape {self._shape}."
            )
        return self._update("AssignVariableOp", new, name, read_value)

    def assign_add(
        self,
        delta: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        """Adds `delta`, which must have the variable's shape. Returns as `assign` does."""
        return self._update("AssignAddVariableOp", convert(delta, self._dtype), name, read_value)

    def assign_sub(
        self,
        delta: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        """Subtracts `delta`, which must have the variable's shape. Returns as `assign` does."""
        return self._update("AssignSubVariableOp", convert(delta, self._dtype), name, read_value)

    def _refuse_in_place(self, other: object) -> NoReturn:
        raise RuntimeError(
            "An operator such as += would replace the variable with a tensor. "
            "Use assign, assign_add or assign_sub."
        )

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _refuse_in_place

    def __reduce__(self) -> tuple[Any, ...]:
        return Variable, (self.numpy(), self._trainable, True, None, self._name)

    def __repr__(self) -> str:
        value = "" if _native.is_tracing() else f", numpy={format_array(self.__array__())}"
        return f"<tf.Variable '{self.name}' shape={self._shape} dtype={self._dtype.name}{value}>"
