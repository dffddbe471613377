"""Optimizers that add a training step to a graph."""

from __future__ import annotations

from typing import Any

from tensorflow.python import _native
from tensorflow.python.eager.backprop import GradientTape
from tensorflow.python.framework import dtypes, errors, nest, scopes
from tensorflow.python.framework.graph import Operation
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.scopes import GraphKeys
from tensorflow.python.framework.tensor import Tensor, convert_to_tensor
from tensorflow.python.ops import custom_gradient, math_ops, v1_variables
from tensorflow.python.ops.variables import Variable


def get_or_create_global_step(graph: Any = None) -> Variable:
    """Returns the counter of training steps of `graph`, or of the default graph."""
    if graph is not None:
        with graph.as_default():
            return get_or_create_global_step()
    found = scopes.get_default_graph().get_collection_ref(GraphKeys.GLOBAL_STEP)
    if not found:
        with scopes.name_scope(""):
            found.append(Variable(0, trainable=False, name="global_step", dtype=dtypes.int64))
    step: Variable = found[0]
    return step


def _as_gradient(gradient: Any, variable: Variable) -> Tensor | IndexedSlices:
    if not isinstance(gradient, IndexedSlices):
        return convert_to_tensor(gradient, variable.dtype)
    if variable.constraint is not None:
        raise RuntimeError(f"'{variable.name}' has a constraint, so its gradient must be dense.")
    values = convert_to_tensor(gradient.values, variable.dtype)
    return IndexedSlices(values, convert_to_tensor(gradient.indices))


def _descend(variable: Variable, rate: Any, delta: Tensor | IndexedSlices) -> Any:
    alpha = math_ops.cast(convert_to_tensor(rate, dtype_hint=variable.dtype), variable.dtype)
    if isinstance(delta, IndexedSlices):
        return scopes.run_op("ResourceScatterSub", [variable, delta.indices, delta.values * alpha])
    step = scopes.run_op("ResourceApplyGradientDescent", [variable, alpha, delta])
    if variable.constraint is None:
        return step
    with scopes.control_dependencies([step]):
        return variable.assign(variable.constraint(variable), read_value=False)


class GradientDescentOptimizer:
    """Subtracts `learning_rate` times its gradient from each variable."""

    # The values of `gate_gradients`. Here all gradients are always ready before any is applied.
    GATE_NONE, GATE_OP, GATE_GRAPH = range(3)

    def __init__(
        self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent"
    ) -> None:
        self._learning_rate, self._name = learning_rate, name

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: None = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: Any = None,
    ) -> list[tuple[Any, Variable]]:
        """Returns pairs of a gradient or None and a variable. `loss` may be a function."""
        errors.reject_unsupported(
            "compute_gradients",
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
        )
        if callable(loss):
            with GradientTape() as tape:
                tape.watch(var_list or [])
                value = loss()
            sources = list(tape.watched_variables() if var_list is None else var_list)
            return list(zip(tape.gradient(value, sources, grad_loss), sources, strict=True))
        with scopes.graph_of(loss):
            if not _native.is_tracing():
                raise RuntimeError("With eager execution, `loss` must be a function.")
            sources = v1_variables.trainable_variables() if var_list is None else list(var_list)
            if not sources:
                raise ValueError("No variables to optimize.")
            # So a loss that is fetched with the step is always the one before it.
            with scopes.control_dependencies([loss]):
                found = custom_gradient.gradients(loss, sources, grad_loss)
            return list(zip(found, sources, strict=True))

    def apply_gradients(
        self,
        grads_and_vars: Any,
        global_step: Any = None,
        name: str | None = None,
        skip_gradients_aggregation: bool = False,
    ) -> Operation | None:
        """Returns the step, which also adds one to `global_step`."""
        errors.reject_unsupported(
            "apply_gradients", skip_gradients_aggregation=skip_gradients_aggregation
        )
        pairs = [(gradient, v) for gradient, v in grads_and_vars if gradient is not None]
        if not pairs:
            raise ValueError("No gradients provided for any variable.")
        with scopes.graph_of(pairs), scopes.name_scope(name or self._name) as scope:
            rate = self._learning_rate() if callable(self._learning_rate) else self._learning_rate
            pairs = [(_as_gradient(gradient, v), v) for gradient, v in pairs]
            deltas = nest.flatten([delta for delta, _ in pairs], expand_composites=True)
            with scopes.control_dependencies(deltas):  # No gradient may see an updated variable.
                steps = [_descend(v, rate, delta) for delta, v in pairs]
            if global_step is not None:
                with scopes.control_dependencies(steps):
                    steps = [global_step.assign_add(1, read_value=False)]
            return scopes.group(steps, name=scope)

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: None = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
    ) -> Operation | None:
        """Calls `compute_gradients` and then `apply_gradients`."""
        options = gate_gradients, aggregation_method, colocate_gradients_with_ops
        pairs = self.compute_gradients(loss, var_list, *options, grad_loss)
        return self.apply_gradients(pairs, global_step, name)
