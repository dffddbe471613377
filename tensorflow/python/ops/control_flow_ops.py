"""Branches and loops. Eagerly they are Python's own; in a graph their functions are traced."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.eager import func_graph
from tensorflow.python.eager.func_graph import FuncGraph, handles
from tensorflow.python.framework import dtypes, nest, scopes
from tensorflow.python.framework.graph import Operation, building
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor, apply, convert, static_value
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec, component_specs
from tensorflow.python.ops import array_ops, debug_ops

Branch = Callable[[], Any]


def _require_callable(**functions: Any) -> None:
    for name, function in functions.items():
        if not callable(function):
            raise TypeError(f"`{name}` must be callable, not {type(function).__name__}.")


def _all_captures(graphs: Sequence[FuncGraph]) -> list[Tensor]:
    return list({x._id(): x for graph in graphs for x in graph.external_captures}.values())


def _choose_op(op: str, bodies: Sequence[commands.FunctionBody]) -> str:
    return op if any(commands.is_stateful(body) for body in bodies) else f"Stateless{op}"


def _with_tensors_for_operations(branch: Branch) -> Any:
    def convert_operation(leaf: Any) -> Any:
        if not isinstance(leaf, Operation):
            return leaf
        with scopes.control_dependencies([leaf]):
            return apply("Identity", convert(True))

    return nest.map_leaves(convert_operation, branch())


def _select(op: str, selector: Tensor, branches: Sequence[Branch], name: str) -> Any:
    graphs = [
        func_graph.trace(f"{name}_{i}", functools.partial(_with_tensors_for_operations, branch))
        for i, branch in enumerate(branches)
    ]
    return select(op, selector, graphs, name)


def _match_index_types(graphs: Sequence[FuncGraph]) -> None:
    """Where the branches give an `IndexedSlices` with indices of different types, all get int64."""
    results = [nest.flatten(traced.structured_outputs) for traced in graphs]
    mixed = [
        i
        for i, values in enumerate(zip(*results, strict=False))
        if len({x.indices.dtype for x in values if isinstance(x, IndexedSlices)}) > 1
    ]
    if not mixed:
        return
    for traced, leaves in zip(graphs, results, strict=True):
        with building(traced):
            for i in mixed:
                if isinstance(rows := leaves[i], IndexedSlices):
                    indices = array_ops.cast_indices(rows.indices, dtypes.int64)
                    leaves[i] = IndexedSlices(rows.values, indices, rows.dense_shape)
            traced.outputs = []
            traced.set_outputs(nest.pack(traced.structured_outputs, leaves))


def select(op: str, selector: Tensor, graphs: Sequence[FuncGraph], name: str) -> Any:
    """Adds an If or a Case with these branches."""
    _match_index_types(graphs)
    first = graphs[0].structured_outputs
    for other in graphs[1:]:
        nest.assert_same_structure(first, other.structured_outputs, expand_composites=True)
        leaves = (nest.flatten(form, True) for form in (first, other.structured_outputs))
        for i, (a, b) in enumerate(zip(*leaves, strict=True)):
            if getattr(a, "dtype", None) is not getattr(b, "dtype", None):
                raise TypeError(f"The branches of {name} differ in result {i}: {a!r} and {b!r}.")
    captures = _all_captures(graphs)
    bodies = [graph.body(captures) for graph in graphs]
    attrs: dict[str, Any] = {"Tout": [x.dtype._number for x in graphs[0].outputs]}
    attrs |= (
        {"branches": bodies}
        if op == "Case"
        else {"then_branch": bodies[0], "else_branch": bodies[1]}
    )
    return graphs[0].pack(
        _native.apply(_choose_op(op, bodies), handles([selector, *captures]), attrs, name)
    )


def scalar(pred: Any) -> Tensor:
    pred = convert(pred)
    return pred if pred.ndim == 0 else apply("Squeeze", pred)


def cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    """Returns `true_fn()` if `pred` holds, and otherwise `false_fn()`.

    In a graph both are traced and must return the same types, but only one runs.

    >>> magnitude = tf.function(lambda x: tf.cond(x < 0, lambda: -x, lambda: x))
    >>> int(magnitude(tf.constant(-3)))
    3
    """
    _require_callable(true_fn=true_fn, false_fn=false_fn)
    if not _native.is_tracing():
        return true_fn() if pred else false_fn()
    return _select("If", scalar(pred), (true_fn, false_fn), name or "cond")


def smart_cond(
    pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None
) -> Any:
    """Like `cond`, but if `pred` is known while tracing, only its own branch is traced."""
    _require_callable(true_fn=true_fn, false_fn=false_fn)
    known = static_value(convert(pred))
    if known is None:
        return cond(pred, true_fn, false_fn, name)
    return true_fn() if known else false_fn()


def switch_case(
    branch_index: Any, branch_fns: Any, default: Any = None, name: str = "switch_case"
) -> Any:
    """Calls the function at `branch_index`. Out of range, it calls `default` or the last one.

    `branch_fns` is a list of functions, or a dictionary or pairs that number them from 0.
    """
    items: list[Any] = list(branch_fns.items() if isinstance(branch_fns, dict) else branch_fns)
    numbered: dict[int, Any] = dict(enumerate(items) if all(map(callable, items)) else items)
    if not items or sorted(numbered) != list(range(len(items))):
        raise ValueError(f"The branches must be numbered 0, 1 and so on, not {sorted(numbered)}.")
    branches = [numbered[i] for i in range(len(items))] + [default] * (default is not None)
    _require_callable(**{f"branch_fns[{i}]": branch for i, branch in enumerate(branches)})
    index = convert(branch_index)
    if not index.dtype.is_integer:
        raise TypeError(f"`branch_index` must be an integer, not {index.dtype.name}.")
    if not _native.is_tracing():
        return branches[int(index) if 0 <= int(index) < len(branches) else -1]()
    return _select("Case", index, branches, name)


def unwrap_single(result: Any) -> Any:
    return result[0] if type(result) in (list, tuple) and len(result) == 1 else result


def case(
    pred_fn_pairs: Any,
    default: Any = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str = "case",
) -> Any:
    """Calls the function of the first predicate that holds, or else `default`.

    With `exclusive`, two that hold are an error; without a default, none that holds is.
    """
    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, dict) else pred_fn_pairs)
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
        raise TypeError("`pred_fn_pairs` must hold pairs of a predicate and a function.")
    predicates = [convert(pred) for pred, _ in pairs]
    branches = [branch for _, branch in pairs] + [default] * (default is not None)
    if any(pred.dtype is not dtypes.bool_ for pred in predicates):
        raise TypeError("The predicates of tf.case must be of type bool.")
    with scopes.name_scope(name):
        index, count = convert(len(pairs)), convert(0)
        for i, pred in reversed(list(enumerate(predicates))):
            index = array_ops.where(pred, i, index)
            count += array_ops.where(pred, 1, 0)
        fits = (count >= int(default is None)) & (count <= (1 if exclusive else len(pairs)))
        check = debug_ops.Assert(fits, ["tf.case got this many predicates that hold:", count])
        with scopes.control_dependencies([check]):
            result = switch_case(index, branches)
    return result if strict else unwrap_single(result)


def _next_state(state: Any, result: Any) -> Any:
    """What the body returned, as a sequence of the loop's variables."""
    if not isinstance(result, (list, tuple)) or (len(state) == 1 and len(result) != 1):
        result = [result]
    nest.assert_same_structure(list(state), list(result), check_types=False)
    return result


def _loop_specs(state: Any, invariants: Any) -> list[TensorSpec]:
    leaves = nest.flatten(state)
    shapes = leaves if invariants is None else nest.flatten_up_to(state, invariants)
    specs: list[TensorSpec] = []
    for leaf, shape in zip(leaves, shapes, strict=True):
        if isinstance(leaf, nest.Composite):
            specs += component_specs(leaf)
            continue
        specs.append(TensorSpec(TensorShape(getattr(shape, "shape", shape)), leaf.dtype))
        if not TensorSpec.from_tensor(leaf).is_subtype_of(specs[-1]):
            raise ValueError(f"The shape invariant {specs[-1].shape} does not cover {leaf.shape}.")
    return specs


def _traced_loop(cond: Any, body: Any, state: Any, invariants: Any, name: str) -> Any:
    initial = nest.flatten(state, True)
    # A handle passes on what it holds, which a spec cannot.
    specs = [
        x if x.dtype is dtypes.resource else spec
        for x, spec in zip(initial, _loop_specs(state, invariants), strict=True)
    ]

    def step(*flat: Tensor) -> Any:
        result = _next_state(state, body(*nest.pack(state, flat, expand=True)))
        for old, new in zip(nest.flatten(state), nest.flatten(result), strict=True):
            if isinstance(old, nest.Composite) and not old._can_stand_for(new):
                raise ValueError(f"A loop variable enters as {old!r}, but leaves as {new!r}.")
        return nest.pack(state, nest.flatten(result))

    test = func_graph.trace(
        f"{name}_cond", lambda *flat: scalar(cond(*nest.pack(state, flat, expand=True))), *specs
    )
    steps = func_graph.trace(f"{name}_body", step, *specs)
    if len(steps.outputs) != len(specs):
        raise ValueError("The body of a loop must return a tensor for each of its variables.")
    for i, (spec, result) in enumerate(zip(specs, steps.outputs, strict=True)):
        if spec.dtype is not result.dtype:
            raise TypeError(
                f"Loop variable {i} enters as {spec.dtype.name}, but leaves as {result.dtype.name}."
            )
        if not spec.shape.is_compatible_with(result.shape):
            raise ValueError(
                f"Loop variable {i} enters with shape {spec.shape}, but has shape {result.shape} "
                "after one round. Allow that with `shape_invariants`."
            )
    captures = _all_captures([test, steps])
    bodies = test.body(captures), steps.body(captures, steps.outputs + captures)
    attrs = {"cond": bodies[0], "body": bodies[1]}
    return steps.pack(
        _native.apply(_choose_op("While", bodies), handles(initial + captures), attrs, name)
    )


def to_tensors(state: Any) -> Any:
    return nest.map_leaves(lambda x: x if isinstance(x, nest.Composite) else convert(x), state)


def while_loop(
    cond: Any,
    body: Any,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: Any = None,
    name: str | None = None,
) -> Any:
    """Replaces `loop_vars` with `body(*loop_vars)` for as long as `cond(*loop_vars)` holds.

    In a graph a variable keeps its shape, or the partial one in `shape_invariants`. Rounds run one
    after another, which is within any `parallel_iterations`, and `swap_memory` is only a permission.

    >>> _, total = tf.while_loop(lambda i, s: i < 5, lambda i, s: (i + 1, s + i), [0, 0])
    >>> int(total)
    10
    """
    _require_callable(cond=cond, body=body)
    if parallel_iterations < 1:
        raise TypeError("`parallel_iterations` must be positive.")
    if not isinstance(loop_vars, (list, tuple)) or not loop_vars:
        raise ValueError("`loop_vars` must be a list or tuple that is not empty.")
    if maximum_iterations is not None:
        limit = convert(maximum_iterations)
        if limit.ndim not in (0, None):
            raise ValueError(f"`maximum_iterations` must be a scalar, not of shape {limit.shape}.")
        return while_loop(
            lambda i, state: (i < limit) & cond(*state),
            lambda i, state: (i + 1, _next_state(state, body(*state))),
            (convert(0, limit.dtype), loop_vars),
            None if shape_invariants is None else ([], shape_invariants),
            back_prop=back_prop,
            name=name,
        )[1]
    if _native.is_tracing():
        state = _traced_loop(cond, body, to_tensors(loop_vars), shape_invariants, name or "while")
    else:
        state = loop_vars
        while cond(*state):
            state = _next_state(state, body(*state))
        state = to_tensors(state)
    if back_prop:
        return state
    return nest.map_leaves(lambda x: apply("StopGradient", x), state, expand=True)
