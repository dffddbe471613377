"""What rewritten code calls. Each is Python's own statement unless a symbolic tensor decides."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python import _native
from tensorflow.python.autograph import conversion
from tensorflow.python.autograph.rewrite import RESULT
from tensorflow.python.eager.func_graph import FuncGraph
from tensorflow.python.framework import dtypes, errors, nest
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.tensor import TensorLike, apply, convert, convert_to_tensor
from tensorflow.python.ops import array_ops, control_flow_ops, math_ops, sequences, tensor_array_ops

Thunk = Callable[..., Any]


class _State:
    """The variables that a block assigns. Those without a value are left out."""

    def __init__(self, holder: Any) -> None:
        self._cells = dict(zip(holder.__code__.co_freevars, holder.__closure__ or (), strict=True))

    def get(self) -> dict[str, Any]:
        values = {}
        for name, cell in self._cells.items():
            with contextlib.suppress(ValueError):
                values[name] = cell.cell_contents
        return values

    def set(self, values: dict[str, Any]) -> None:
        for name, cell in self._cells.items():
            cell.cell_contents = values.get(name)
            if name not in values:
                del cell.cell_contents


def _is_traced(value: Any) -> bool:
    return isinstance(value, TensorLike) and _native.is_tracing()


def _tensor_like(value: Any, other: Any) -> Any:
    if value is None or isinstance(value, nest.Composite):
        return value
    return convert_to_tensor(
        value, dtype_hint=other.dtype if isinstance(other, TensorLike) else None
    )


def _blank(leaf: Any) -> Any:
    """Stands for a result on a path that does not return it."""
    if not isinstance(leaf, TensorLike):
        return leaf
    return array_ops.zeros([size or 0 for size in leaf.shape._dims or ()], leaf.dtype)


def _merge(name: str, graphs: list[FuncGraph], states: list[dict[str, Any]]) -> list[Any]:
    """The variable as each branch returns it. Raises an error if they cannot agree."""
    merged = []
    for graph, mine, other in zip(graphs, states, states[::-1], strict=True):
        with building(graph):
            if name == RESULT and name not in mine:
                mine[name] = nest.map_leaves(_blank, other[name], expand=True)
            merged.append(nest.map_structure(_tensor_like, mine[name], other.get(name, mine[name])))
    types = ([getattr(x, "dtype", None) for x in nest.flatten(value)] for value in merged)
    if next(types) != next(types):
        raise TypeError(f"One branch gives {merged[0]!r}, and the other {merged[1]!r}.")
    return merged


def if_(test: Any, then: Thunk, otherwise: Thunk, holder: Thunk) -> None:
    if not _is_traced(test):
        (then if test else otherwise)()
        return
    state = _State(holder)
    before, graphs, states = state.get(), [FuncGraph("if_true"), FuncGraph("if_false")], []
    for graph, branch in zip(graphs, (then, otherwise), strict=True):
        with building(graph):
            state.set(before)
            branch()
            states.append(state.get())
    same = {k: v for k, v in states[0].items() if k in states[1] and states[1][k] is v}
    outputs = {}
    for name in sorted({*states[0], *states[1]} - {*same}):
        try:
            outputs[name] = _merge(name, graphs, states)
        except (KeyError, TypeError, ValueError) as error:  # The variable has no value afterwards.
            if name == RESULT:
                raise ValueError(
                    f"Both branches of an `if` on a tensor must return alike. {error}"
                ) from None
    for i, graph in enumerate(graphs):
        with building(graph):
            graph.set_outputs({name: pair[i] for name, pair in outputs.items()})
    state.set(same | control_flow_ops.select("If", control_flow_ops.scalar(test), graphs, "cond"))


def _carried(state: _State) -> dict[str, Any]:
    """The variables that can be tensors. In a traced loop the others start without a value."""
    values = {}
    for name, value in state.get().items():
        with contextlib.suppress(TypeError, ValueError):
            values[name] = control_flow_ops.to_tensors(value)
    return values


def _round(state: _State, values: dict[str, Any], body: Thunk, item: Any) -> dict[str, Any]:
    state.set(values)
    body(item)
    after = state.get()
    if RESULT in after and RESULT not in values:
        raise errors.OperatorNotAllowedInGraphError(
            "A loop on a tensor cannot `return`. Assign the result, and use `break`."
        )
    if lost := values.keys() - after.keys():
        raise ValueError(f"`{min(lost)}` must keep its type and structure in a loop on a tensor.")
    return {name: nest.map_structure(_tensor_like, after[name], values[name]) for name in values}


def _traced_loop(state: _State, first: Any, test: Thunk, item: Thunk, body: Thunk) -> None:
    """Each round ends with the test for the next. `first` is the outcome of the one before all."""

    def step(_: Any, i: Any, values: dict[str, Any]) -> Any:
        after = _round(state, values, body, item(i))
        state.set(after)
        return math_ops.cast(test(i + 1), dtypes.bool_), i + 1, after

    start = math_ops.cast(first, dtypes.bool_), 0, _carried(state)
    state.set(control_flow_ops.while_loop(lambda goes_on, *_: goes_on, step, start)[2])


def while_(test: Thunk, body: Thunk, stop: Thunk, holder: Thunk) -> None:
    def goes_on(_: object = None) -> Any:
        return and_(not_(stop()), test)

    while not _is_traced(outcome := goes_on()):
        if not outcome:
            return
        body()
    _traced_loop(_State(holder), outcome, goes_on, lambda _: None, body)


def for_(items: Any, appends: bool, body: Thunk, stop: Thunk, holder: Thunk) -> None:
    state = _State(holder)
    # A loop that fills a Python list can only be unrolled.
    if _is_traced(items) and not (appends and items.shape[0] is not None):
        rows = tensor_array_ops.Rows(items, body)

        def goes_on(i: Any) -> Any:
            return convert(not_(stop())) & (i < rows.count)

        return _traced_loop(state, goes_on(0), goes_on, rows.__getitem__, body)
    if _is_dataset(items):

        def guarded(item: Any) -> None:
            if_(stop(), lambda: None, lambda: body(item), holder)

        def step(values: Any, item: Any) -> Any:
            return values[0], _round(state, values[1], guarded, item)

        return state.set(items.reduce((0, _carried(state)), step)[1])
    if _native.is_tracing() and hasattr(items, "element_spec"):
        raise errors.OperatorNotAllowedInGraphError(
            "A traced function cannot loop over an iterator. Loop over its dataset, or call next()."
        )
    for item in items:
        if_(stop(), lambda: None, lambda item=item: body(item), holder)
        if stop() is True:
            break
    return None


def choose(test: Any, then: Thunk, otherwise: Thunk) -> Any:
    if _is_traced(test):
        return control_flow_ops.cond(test, then, otherwise)
    return then() if test else otherwise()


def and_(first: Any, second: Thunk) -> Any:
    return choose(first, second, lambda: first)


def or_(first: Any, second: Thunk) -> Any:
    return choose(first, lambda: first, second)


def not_(value: Any) -> Any:
    return apply("LogicalNot", convert(value)) if _is_traced(value) else not value


def _length(x: Any) -> Any:
    return array_ops.shape(x)[0] if x.shape[0] is None else x.shape[0]


_BUILTINS: dict[int, Thunk] = {
    id(range): sequences.range,
    id(len): _length,
    id(int): lambda x: math_ops.cast(x, dtypes.int32),
    id(float): lambda x: math_ops.cast(x, dtypes.float32),
}


def _is_dataset(value: Any) -> bool:
    return hasattr(value, "element_spec") and hasattr(value, "reduce") and _native.is_tracing()


_ON_DATASETS: dict[int, Thunk] = {
    id(enumerate): lambda dataset, start=0: dataset.enumerate(start),
    id(zip): lambda *datasets, strict=False: datasets[0].zip(datasets),
}


def callee(function: Any) -> Any:
    for table, applies in (_BUILTINS, _is_traced), (_ON_DATASETS, _is_dataset):
        if (twin := table.get(id(function))) is not None:
            return functools.partial(_either, function, twin, applies)
    return conversion.convert(function)


def _either(builtin: Thunk, twin: Thunk, applies: Thunk, /, *args: Any, **kwargs: Any) -> Any:
    return (twin if any(map(applies, args)) else builtin)(*args, **kwargs)
