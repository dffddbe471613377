"""Placeholders, collections and variables as graph-building programs use them."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

from tensorflow.python import _native
from tensorflow.python.framework import dtypes, errors, scopes
from tensorflow.python.framework.graph import Operation
from tensorflow.python.framework.scopes import GraphKeys, get_default_graph
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops import array_ops, variables

AUTO_REUSE = "auto"


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """Returns a tensor whose value each run must feed."""
    if not _native.is_tracing():
        raise RuntimeError(
            "A placeholder needs a graph. Enter tf.Graph().as_default(), or call "
            "tf.compat.v1.disable_eager_execution()."
        )
    number = dtypes.as_dtype(dtype)._number
    return apply("Placeholder", dtype=number, shape=TensorShape(shape)._dims, name=name)


def placeholder_with_default(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """Returns a tensor that is `input` unless a run feeds it."""
    return apply(
        "PlaceholderWithDefault", convert(input), shape=TensorShape(shape)._dims, name=name
    )


def add_to_collection(name: Any, value: Any) -> None:
    """Appends to a collection of the default graph."""
    get_default_graph().add_to_collection(name, value)


def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    """Returns a copy of a collection of the default graph."""
    return get_default_graph().get_collection(key, scope)


def global_variables(scope: str | None = None) -> list[Any]:
    """Returns the variables of the default graph."""
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Any]:
    """Returns the trainable variables of the default graph."""
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Any]:
    """Returns the variables in the default graph's collection of local ones."""
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def variables_initializer(var_list: Any, name: str = "init") -> Operation | None:
    """Returns an operation that gives these variables their initial values."""
    return scopes.group([v.initializer for v in var_list if v.initializer is not None], name=name)


def global_variables_initializer() -> Operation | None:
    """Returns an operation that gives the default graph's variables their initial values."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Operation | None:
    """The same for the collection of local variables."""
    return variables_initializer(local_variables())


def is_variable_initialized(variable: variables.Variable) -> Tensor:
    """Returns whether the variable has a value."""
    return variable.is_initialized()


def assign(
    ref: Any, value: Any, validate_shape: Any = None, use_locking: Any = None, name: Any = None
) -> Any:
    """The same as `ref.assign(value)`."""
    errors.reject_unsupported("assign", validate_shape=validate_shape is False)
    return ref.assign(value, name=name)


def assign_add(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    """The same as `ref.assign_add(value)`."""
    return ref.assign_add(value, name=name)


def assign_sub(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    """The same as `ref.assign_sub(value)`."""
    return ref.assign_sub(value, name=name)


@dataclasses.dataclass(eq=False)
class VariableScope:
    """The prefix, the rule on sharing, and the defaults for `get_variable`."""

    name: str = ""
    reuse: Any = False
    initializer: Any = None
    regularizer: Any = None
    dtype: Any = None
    constraint: Any = None
    # The scopes that were opened within it since it was entered.
    _opened: set[str] = dataclasses.field(default_factory=set)

    def reuse_variables(self) -> None:
        """Makes `get_variable` return existing variables from here on."""
        self.reuse = True

    def _inner(self, name: str) -> str:
        return f"{self.name}/{name}" if self.name else name

    def _unused(self, name: str) -> str:
        numbered = (f"{name}_{number}" for number in itertools.count(1))
        return next(x for x in itertools.chain([name], numbered) if x not in self._opened)


def _state(key: str, first: Any) -> list[Any]:
    """A list that the default graph keeps out of sight."""
    items = get_default_graph().get_collection_ref((key,))
    items += [first] * (not items)
    return items


def get_variable_scope() -> VariableScope:
    """Returns the innermost variable scope."""
    scope: VariableScope = _state("scopes", VariableScope())[-1]
    return scope


@contextlib.contextmanager
def variable_scope(
    name_or_scope: Any,
    default_name: str | None = None,
    values: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    caching_device: None = None,
    partitioner: None = None,
    custom_getter: None = None,
    reuse: Any = None,
    dtype: Any = None,
    use_resource: bool | None = None,
    constraint: Any = None,
    auxiliary_name_scope: bool = True,
) -> Iterator[VariableScope]:
    """Returns a context that prefixes the names of `get_variable`, and may make it reuse them.

    With None for a name, it takes `default_name`, and numbers that if it is in use.
    """
    errors.reject_unsupported(
        "variable_scope",
        caching_device=caching_device,
        partitioner=partitioner,
        custom_getter=custom_getter,
        use_resource=use_resource is False,
    )
    given = {
        "initializer": initializer,
        "regularizer": regularizer,
        "dtype": dtype,
        "constraint": constraint,
    }
    defaults = {key: value for key, value in given.items() if value is not None}
    with scopes.graph_of(values):
        outer, stack = get_variable_scope(), _state("scopes", VariableScope())
        if isinstance(name_or_scope, VariableScope):
            outer, name = name_or_scope, name_or_scope.name
            for_ops = name.rpartition("/")[2]
        else:
            for_ops = _own_name(outer, name_or_scope, default_name, reuse)
            name = outer._inner(for_ops)
        stack.append(
            dataclasses.replace(
                outer, name=name, reuse=reuse or outer.reuse, _opened=set(), **defaults
            )
        )
        try:
            names_ops = auxiliary_name_scope and for_ops
            with scopes.name_scope(for_ops) if names_ops else contextlib.nullcontext():
                yield stack[-1]
        finally:
            stack.pop()


def _own_name(outer: VariableScope, name: str | None, default_name: str | None, reuse: Any) -> str:
    if name is None:
        if default_name is None:
            raise TypeError("A variable scope needs a name, or a `default_name`.")
        if reuse:
            raise ValueError("A scope that reuses variables needs a name, not a `default_name`.")
        name = outer._unused(default_name)
    outer._opened.add(name)
    return name


class _AnyVariable(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, variables.Variable)


class Variable(metaclass=_AnyVariable):
    """Makes a `tf.Variable`. `collections` takes the place of the global variables' collection."""

    def __new__(
        cls,
        initial_value: Any = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: None = None,
        name: str | None = None,
        variable_def: None = None,
        dtype: Any = None,
        import_scope: None = None,
        constraint: Any = None,
        synchronization: Any = variables.VariableSynchronization.AUTO,
        aggregation: Any = variables.VariableAggregation.NONE,
        shape: Any = None,
        experimental_enable_variable_lifting: bool | None = None,
        expected_shape: None = None,
        collections: Any = None,
        use_resource: bool | None = None,
    ) -> Any:
        errors.reject_unsupported(
            "Variable", expected_shape=expected_shape, use_resource=use_resource is False
        )
        # TensorFlow 1 had them third. TensorFlow 2 takes them for `validate_shape`, and drops them.
        if isinstance(validate_shape, (list, tuple, set)):
            raise TypeError("Pass the collections of a variable by name, as `collections=`.")
        if not isinstance(collections, (list, tuple, set, type(None))):
            raise ValueError(f"`collections` must be a list, not {type(collections).__name__}.")
        variable = variables.Variable(
            initial_value,
            trainable,
            validate_shape,
            caching_device,
            name,
            variable_def,
            dtype,
            import_scope,
            constraint,
            synchronization,
            aggregation,
            shape,
            experimental_enable_variable_lifting,
        )
        if collections is not None:
            _move_to(collections, variable)
        return variable


def _move_to(collections: Any, variable: variables.Variable) -> None:
    """Takes a new variable from the global variables to other collections."""
    graph = variable._graph or get_default_graph()
    known = graph.get_collection_ref(GraphKeys.GLOBAL_VARIABLES)
    if not known or known[-1] is not variable:
        return  # An eager variable is in no collection.
    known.pop()
    wanted = set(collections)
    if variable.trainable:
        wanted.discard(GraphKeys.TRAINABLE_VARIABLES)  # It is there already.
    graph.add_to_collections(wanted, variable)


def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool | None = None,
    collections: Any = None,
    caching_device: None = None,
    partitioner: None = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: None = None,
    constraint: Any = None,
    synchronization: Any = variables.VariableSynchronization.AUTO,
    aggregation: Any = variables.VariableAggregation.NONE,
) -> variables.Variable:
    """Creates the variable of that name in the scope, or returns it if the scope reuses.

    `initializer` is a value, or takes a shape and a type. It defaults to Glorot's uniform one.
    """
    errors.reject_unsupported("get_variable", partitioner=partitioner, custom_getter=custom_getter)
    scope = get_variable_scope()
    dtype = scope.dtype if dtype is None else dtype
    full, known = scope._inner(name), _state("variables", {})[0] if _native.is_tracing() else {}
    if full in known:
        found: variables.Variable = known[full]
        if not scope.reuse:
            raise ValueError(f"Variable {full} already exists. Set `reuse` in the variable scope.")
        if not found.shape.is_compatible_with(shape) or found.dtype != (dtype or found.dtype):
            raise ValueError(f"Variable {full} is {found.dtype.name} of shape {found.shape}.")
        return found
    if scope.reuse is True:
        raise ValueError(f"Variable {full} does not exist, so it cannot be reused.")
    initializer = scope.initializer if initializer is None else initializer
    with scopes.name_scope(""):
        initial = _initial_value(full, TensorShape(shape), dtype, initializer)
        variable: Any = Variable(
            initial,
            trainable,
            validate_shape,
            caching_device,
            full,
            dtype=dtype,
            collections=collections,
            constraint=constraint or scope.constraint,
            use_resource=use_resource,
            synchronization=synchronization,
            aggregation=aggregation,
        )
    known[full] = variable
    regularizer = regularizer or scope.regularizer
    if regularizer is not None and (loss := regularizer(variable)) is not None:
        add_to_collection(GraphKeys.REGULARIZATION_LOSSES, loss)
    return variable  # type: ignore[no-any-return]


def _initial_value(name: str, shape: TensorShape, dtype: Any, initializer: Any) -> Any:
    if initializer is not None and not callable(initializer):
        if shape.rank is not None:
            raise ValueError("If `initializer` is a value, leave out `shape`.")
        return initializer
    if not shape.is_fully_defined():
        raise ValueError(f"The shape of the new variable {name} must be known, not {shape}.")
    dtype, sizes = dtypes.as_dtype(dtype or dtypes.float32), [size or 0 for size in shape]
    if initializer is not None:
        make = initializer() if isinstance(initializer, type) else initializer
        return lambda: make(sizes, dtype=dtype)
    if not dtype.is_floating:
        return lambda: array_ops.zeros(sizes, dtype)
    from tensorflow.python.ops import random_ops

    fans = sum(([1, 1], sizes * 2, sizes[-2:])[min(len(sizes), 2)]) * shape[:-2].num_elements()
    limit = (6 / max(2, fans)) ** 0.5
    return lambda: random_ops.uniform(sizes, -limit, limit, dtype)
