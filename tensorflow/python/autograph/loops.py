"""Traces a loop whose rounds a tensor or a dataset decides."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python.autograph import branches, tracing, values
from tensorflow.python.autograph.loop_state import LoopState, Retrace
from tensorflow.python.autograph.state import Block, is_symbolic
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops import control_flow_ops, debug_ops, math_ops
from tensorflow.python.ops.tensor_array_ops import Rows

Thunk = Callable[..., Any]


@dataclasses.dataclass(frozen=True)
class Options:
    shape_invariants: Any = ()
    maximum_iterations: Any = None


def set_loop_options(
    parallel_iterations: int | None = None,
    swap_memory: bool | None = None,
    maximum_iterations: Any = None,
    shape_invariants: Any = None,
) -> Options:
    """As the first statement of a loop on a tensor, gives it the options of `tf.while_loop`.

    `shape_invariants` is a list of pairs: a value from before the loop, and its partial shape.
    In a loop that Python runs, it does nothing.

    >>> @tf.function
    ... def count(n):
    ...     seen = tf.zeros([0], tf.int32)
    ...     for i in tf.range(n):
    ...         tf.autograph.experimental.set_loop_options(shape_invariants=[(seen, [None])])
    ...         seen = tf.concat([seen, [i]], 0)
    ...     return seen
    >>> count(tf.constant(3)).numpy().tolist()
    [0, 1, 2]
    """
    return Options(shape_invariants or (), maximum_iterations)


@dataclasses.dataclass(frozen=True)
class Loop:
    """A loop of a rewritten function. `stop` tells whether a round has run into a `break`."""

    body: Thunk
    stop: Thunk
    block: Block
    options: Callable[[], Options] = Options


def _until_complete(state: LoopState, trace: Callable[..., list[Tensor]]) -> None:
    with state.undone_on_error():
        while True:
            try:
                return state.finish(trace(*state.start()))
            except Retrace:
                continue


def trace_while(
    loop: Loop, first: Any, body: Thunk, test: Thunk, relaxes_shapes: bool = False
) -> None:
    """Round `i` is `body(i)`, and then `test(i + 1)`. `first` is the outcome of the test before."""
    options = loop.options()
    state = LoopState(loop.block, options.shape_invariants, relaxes_shapes)

    def within_limit(goes_on: Any, i: Any) -> Tensor:
        holds = values.condition(math_ops.cast(goes_on, dtypes.bool_), loop.block.line)
        if options.maximum_iterations is not None:
            holds &= i < math_ops.cast(options.maximum_iterations, dtypes.int32)
        return holds

    def step(_: Any, i: Tensor, tensors: list[Tensor]) -> Any:
        outcome = []

        def code() -> None:
            _run_round(state, i, functools.partial(body, i))
            outcome.append(within_limit(test(i + 1), i + 1))

        tensors = state.trace_round(tensors, code)
        return outcome[0], i + 1, tensors

    def trace(tensors: list[Tensor], shapes: list[TensorShape]) -> list[Tensor]:
        start = within_limit(first, 0), 0, tensors
        invariants = TensorShape(None), TensorShape([]), shapes
        results = control_flow_ops.while_loop(lambda goes_on, *_: goes_on, step, start, invariants)
        if names := [f"`{place.name}`" for place in state.blanks()]:
            message = f"{loop.block.line}: the loop ran no round, so {names[0]} has no value."
            debug_ops.Assert(start[0], [message])
        return list(results[2])

    _until_complete(state, trace)


def _run_round(state: LoopState, i: Tensor, body: Thunk) -> None:
    """A place that starts as None is None in the first round, which may ask for that."""
    nones = {place: value for place, value in state.blanks().items() if value is None}

    def first_round() -> None:
        state.put(nones)
        body()

    if nones:
        branches.trace_branch(i == 0, first_round, body, state.block)
    else:
        body()


def trace_for(loop: Loop, items: Any) -> None:
    """Loops over the first axis of a tensor."""
    if is_symbolic(items) and items.op.type == "Range" and items.dtype.is_integer:
        # Counting needs no memory, and bounds in the wrong order give no round, as in Python.
        start, limit, delta = items.op.inputs
        count = math_ops.cast(-((start - limit) // delta), dtypes.int64)

        def item(i: Tensor) -> Any:
            return start + math_ops.cast(i, start.dtype) * delta
    else:
        rows = Rows(items)
        count, item = math_ops.cast(rows.count, dtypes.int64), rows.__getitem__  # type: ignore[assignment]

    def goes_on(i: Any) -> Any:
        return ~convert(loop.stop()) & (math_ops.cast(i, dtypes.int64) < count)

    trace_while(loop, goes_on(0), lambda i: loop.body(item(i)), goes_on)


def trace_dataset(loop: Loop, dataset: Any, may_stop: bool) -> None:
    """Loops over a dataset. Shapes may change from round to round."""
    options = loop.options()
    if options.maximum_iterations is not None:
        dataset = dataset.take(math_ops.cast(options.maximum_iterations, dtypes.int64))
        loop = dataclasses.replace(loop, options=lambda: Options(options.shape_invariants))
    if may_stop:  # `reduce` cannot stop early.
        trace_iterator(loop, iter(dataset))
        return
    state = LoopState(loop.block, options.shape_invariants, relaxes_shapes=True)

    def step(carried: Any, element: Any) -> Any:
        code = functools.partial(loop.body, tracing.made_nest(element))
        with tracing.entered(state.trace):  # `reduce` has started a trace of its own.
            return carried[0], tuple(state.trace_round(list(carried[1]), code))

    def trace(tensors: list[Tensor], _: object) -> list[Tensor]:
        for place in state.blanks():
            raise state.explain(place, ValueError("it needs a value before a loop over a dataset"))
        # The 0 is there because `reduce` needs some state.
        return list(dataset.reduce((0, tuple(tensors)), step)[1])

    _until_complete(state, trace)


def trace_iterator(loop: Loop, iterator: Any) -> None:
    """Loops over what is left of a dataset's iterator. After a `break` it can go on."""
    has_value = None

    def body(_: object) -> None:
        nonlocal has_value
        optional = iterator.get_next_as_optional()
        has_value = optional.has_value()

        def code() -> None:
            loop.body(tracing.made_nest(optional.get_value()))

        branches.trace_branch(has_value, code, lambda: None, loop.block)

    def goes_on(_: object) -> Any:
        return ~convert(loop.stop()) & has_value

    trace_while(loop, True, body, goes_on, relaxes_shapes=True)
