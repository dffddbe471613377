"""Control flow, gradients and scopes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tensorflow.python import _native
from tensorflow.python.eager.backprop import UnconnectedGradients
from tensorflow.python.framework import devices, errors, nest, scopes
from tensorflow.python.ops import control_flow_ops, custom_gradient, script_ops
from tensorflow.python.v1.arguments import either


class _Behavior:
    is_v2 = True


def disable_v2_behavior() -> None:
    """Disables eager execution, and makes `cond` in a graph follow its argument `strict`."""
    _Behavior.is_v2 = False
    scopes.disable_eager_execution()


def enable_v2_behavior() -> None:
    """Undoes `disable_v2_behavior`."""
    _Behavior.is_v2 = True
    scopes.enable_eager_execution()


def enable_eager_execution(
    config: None = None, device_policy: None = None, execution_mode: None = None
) -> None:
    """Makes ops run at once again."""
    errors.reject_unsupported(
        "enable_eager_execution",
        config=config,
        device_policy=device_policy,
        execution_mode=execution_mode,
    )
    scopes.enable_eager_execution()


def cond(
    pred: Any,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    """Like `tf.cond`. Unless it is `strict`, a list of one result becomes that result.

    As in TensorFlow, a traced `cond` is always strict, but in a graph after `disable_v2_behavior`.
    """
    branches = either(true_fn=true_fn, fn1=fn1), either(false_fn=false_fn, fn2=fn2)
    result = control_flow_ops.cond(pred, *branches, name)
    if strict or scopes.inside_function() or (_native.is_tracing() and _Behavior.is_v2):
        return result
    return control_flow_ops.unwrap_single(result)


def while_loop(
    cond: Any,
    body: Any,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Any = None,
    return_same_structure: bool = False,
) -> Any:
    """Like `tf.while_loop`, but without `return_same_structure` a lone variable is in no list.

    >>> int(tf.compat.v1.while_loop(lambda i: i < 3, lambda i: i + 1, [0]))
    3
    """
    body_gave_no_list = False

    def watched(*state: Any) -> Any:
        nonlocal body_gave_no_list
        result = body(*state)
        body_gave_no_list = not isinstance(result, (list, tuple))
        return result

    is_eager = not _native.is_tracing()
    state = control_flow_ops.while_loop(
        cond,
        watched if is_eager and callable(body) else body,
        loop_vars,
        shape_invariants,
        parallel_iterations,
        back_prop,
        swap_memory,
        maximum_iterations,
        name,
    )
    if return_same_structure or len(state) != 1:
        return state
    if is_eager:  # There TensorFlow follows the form that the body returned.
        return state[0] if body_gave_no_list or maximum_iterations is not None else state
    leaves = nest.flatten(state)
    return leaves[0] if len(leaves) == 1 else state


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: None = None,
    stop_gradients: Any = None,
    unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
) -> list[Any]:
    """Like `tf.gradients`, with `colocate_gradients_with_ops` fifth, which must be false."""
    errors.reject_unsupported("gradients", colocate_gradients_with_ops=colocate_gradients_with_ops)
    options = gate_gradients, aggregation_method, stop_gradients, unconnected_gradients
    return custom_gradient.gradients(ys, xs, grad_ys, name, *options)


def group(*inputs: Any, **kwargs: Any) -> Any:
    """The same as `tf.group`."""
    return scopes.group(*inputs, **kwargs)


def py_func(func: Any, inp: Any, Tout: Any, stateful: bool = True, name: str | None = None) -> Any:
    """The same as `tf.numpy_function`, but never a decorator."""
    return script_ops.numpy_function(func, inp, Tout, stateful, name)


@contextlib.contextmanager
def name_scope(
    name: str | None, default_name: str | None = None, values: Any = None
) -> Iterator[str]:
    """Like `tf.name_scope`, in the graph of `values`. Without either name, it leaves all scopes."""
    chosen = default_name if name is None else name
    if chosen is None and values is not None and _native.is_tracing():
        raise ValueError("With `values`, name_scope needs a `name` or a `default_name`.")
    with scopes.graph_of(values), scopes.name_scope(chosen or "") as scope:
        yield scope


def device(device_name_or_function: Any) -> contextlib.AbstractContextManager[None]:
    """Like `tf.device`. It takes what `replica_device_setter` returns, but no other function."""
    if callable(device_name_or_function):
        raise NotImplementedError(
            "A function as a device is not supported. Pass a name, or a replica_device_setter."
        )
    return devices.device(device_name_or_function)
