"""Variables."""

from __future__ import annotations

import enum
import threading
import weakref
from typing import Any, NoReturn

from tensorflow.python import _native, commands
from tensorflow.python.framework import devices, dtypes, errors, graph, scopes
from tensorflow.python.framework.graph import Graph, Operation
from tensorflow.python.framework.scopes import GraphKeys
from tensorflow.python.framework.tensor import (
    Tensor,
    apply,
    convert,
    convert_to_tensor,
    format_array,
)
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops.variable_updates import PartialUpdates


class VariableSynchronization(enum.Enum):
    """When the copies of a distributed variable are combined. A local one only records it."""

    AUTO = 0
    NONE = 1
    ON_WRITE = 2
    ON_READ = 3


class VariableAggregation(enum.Enum):
    """How the copies of a distributed variable are combined. A local one only records it."""

    NONE = 0
    SUM = 1
    MEAN = 2
    ONLY_FIRST_REPLICA = 3


class _Created(threading.local):
    count = 0


created = _Created()  # How many variables this thread has made; tf.function watches it.
by_handle_id: weakref.WeakValueDictionary[int, Variable] = weakref.WeakValueDictionary()


class Variable(PartialUpdates):
    """A tensor whose value can change. Its type cannot, nor the sizes that `shape` states.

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
        constraint: Any = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
        shape: Any = None,
        experimental_enable_variable_lifting: bool | None = None,
    ) -> None:
        errors.reject_unsupported(
            "tf.Variable",
            caching_device=caching_device,
            variable_def=variable_def,
            import_scope=import_scope,
            experimental_enable_variable_lifting=experimental_enable_variable_lifting is False,
        )
        if initial_value is None:
            raise ValueError("tf.Variable needs an `initial_value`.")
        if constraint is not None and not callable(constraint):
            raise ValueError("`constraint` must be callable.")
        self.constraint = constraint
        self.synchronization = VariableSynchronization(synchronization or 0)
        self.aggregation = VariableAggregation(aggregation or 0)
        on_read = self.synchronization is VariableSynchronization.ON_READ
        self._trainable = not on_read if trainable is None else bool(trainable)
        self._graph = scopes.outer_graph()
        self.initializer: Operation | None = None
        if callable(initial_value):
            with scopes.init_scope():
                initial_value = convert_to_tensor(initial_value(), dtype)
        value = convert_to_tensor(initial_value, dtype)
        if value.dtype in (dtypes.resource, dtypes.variant):
            raise TypeError(f"A variable cannot hold a {value.dtype.name}.")
        if self._graph is None or getattr(value, "graph", None) is not self._graph:
            value = Tensor(commands.evaluate(value._handle))
        if not value.shape.is_compatible_with(shape):
            raise ValueError(f"`initial_value` has shape {value.shape}, but `shape` is {shape}.")
        self._dtype = value.dtype
        self._shape = value.shape if shape is None and validate_shape else TensorShape(shape)
        self._attrs = {"dtype": self._dtype._number}
        with devices.for_new_variable():
            if self._graph is None:
                self._name = f"{scopes.get_current_name_scope()}/{name or 'Variable'}".lstrip("/")
                self._handle = commands.variable(value._handle, self._trainable, self._shape._dims)
            else:
                self._add_to_graph(value, name or "Variable")
        owner = self._graph or graph.current_graph()
        if owner is not None and owner._kind != graph.FUNCTION:
            owner.add_to_collection(GraphKeys.GLOBAL_VARIABLES, self)
            if self._trainable:
                owner.add_to_collection(GraphKeys.TRAINABLE_VARIABLES, self)
        by_handle_id[_native.value_id(self._handle)] = self
        created.count += 1

    def _add_to_graph(self, value: Tensor, name: str) -> None:
        """Each session holds a value of its own for it, once the initializer has run there."""
        with scopes.init_scope(), scopes.name_scope(name) as scope:
            self._name, self.initial_value = scope[:-1], value
            attrs = {"shape": self._shape._dims, "shared_name": self._name, **self._attrs}
            self._handle = commands.mark_trainable(
                _native.apply("VarHandleOp", (), attrs, scope)[0], self._trainable
            )
            self.initializer = scopes.run_op("AssignVariableOp", (self, value), "Assign")
            with scopes.name_scope("Read"):
                self._snapshot = self.read_value()

    def _as_graph_element(self) -> Tensor:
        return self.read_value() if self._graph is None else self._snapshot

    @property
    def graph(self) -> Graph:
        if self._graph is None:
            raise AttributeError("Variable.graph is undefined when eager execution is enabled.")
        return self._graph

    @property
    def handle(self) -> Tensor:
        return Tensor(self._handle)

    @property
    def _unique_id(self) -> int:
        """The key by which Keras's optimizers know it."""
        return self._id()

    @property
    def op(self) -> Operation:
        operation: Operation = self.handle.op
        return operation

    def eval(self, session: Any = None) -> Any:
        """Returns its value in `session`, or in the default one."""
        return self._as_graph_element().eval(session=session)

    def is_initialized(self, name: str | None = None) -> Tensor:
        """Returns whether it has a value. Only a variable of a `tf.Graph` can have none."""
        return apply("VarIsInitializedOp", self.handle, name=name)

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        """Returns some rows."""
        inputs = self._handle, convert(indices)._handle
        return Tensor(_native.apply("ResourceGather", inputs, self._attrs, name)[0])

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
        if self._graph is not None:
            return self.op.device
        return commands.device_of(self._handle)

    @property
    def trainable(self) -> bool:
        """Whether gradient tapes watch it without being asked."""
        return self._trainable

    def read_value(self) -> Tensor:
        """Returns the current value."""
        return Tensor(_native.apply("ReadVariableOp", (self._handle,), self._attrs, None)[0])

    value = _as_tensor = read_value

    def _update(
        self, op: str, inputs: Any, name: str | None, read_value: bool = True, attrs: Any = None
    ) -> Any:
        _native.apply(op, [self._handle, *(x._handle for x in inputs)], attrs, name)
        update = graph.last_operation()
        if update is None or update.graph._kind == graph.FUNCTION:
            return self if read_value else None
        with scopes.control_dependencies([update]):
            return self.read_value() if read_value else update

    def assign(
        self,
        value: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        """Replaces the value. Returns the variable, or None if `read_value` is false.

        In a `tf.Graph` it returns the new value or the operation, which a session must run.
        """
        new = convert(value, self._dtype)
        if not new.shape.is_compatible_with(self._shape):
            raise ValueError(
                f"Cannot assign a value of shape {new.shape} to the variable '{self.name}', "
                f"which has shape {self._shape}."
            )
        return self._update("AssignVariableOp", [new], name, read_value)

    def assign_add(
        self,
        delta: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        """Adds `delta`, which must have the variable's shape. Returns as `assign` does."""
        return self._update("AssignAddVariableOp", [convert(delta, self._dtype)], name, read_value)

    def assign_sub(
        self,
        delta: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        """Subtracts `delta`, which must have the variable's shape. Returns as `assign` does."""
        return self._update("AssignSubVariableOp", [convert(delta, self._dtype)], name, read_value)

    def _refuse_in_place(self, other: object) -> NoReturn:
        raise RuntimeError(
            "An operator such as += would replace the variable with a tensor. "
            "Use assign, assign_add or assign_sub."
        )

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _refuse_in_place

    def __reduce__(self) -> tuple[Any, ...]:
        options = self._dtype, None, self.constraint, self.synchronization, self.aggregation
        return Variable, (
            self.numpy(),
            self._trainable,
            True,
            None,
            self._name,
            None,
            *options,
            self._shape,
        )

    def __repr__(self) -> str:
        value = (
            ""
            if _native.is_tracing() or self._graph
            else f", numpy={format_array(self.__array__())}"
        )
        return f"<tf.Variable '{self.name}' shape={self._shape} dtype={self._dtype.name}{value}>"


def unwrapped(value: Any) -> Any:
    """The variable within an object that wraps one, as Keras's variables do; or else `value`."""
    if not hasattr(value, "_should_act_as_resource_variable"):
        return value
    return by_handle_id[_native.value_id(value.handle._handle)]
