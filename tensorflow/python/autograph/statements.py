"""Control flow for rewritten code. Each is Python's own statement unless a tensor decides."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sized
from typing import Any

from tensorflow.python import _native
from tensorflow.python.autograph import branches, loops, places
from tensorflow.python.autograph.loops import Loop
from tensorflow.python.autograph.state import RESULT, Block
from tensorflow.python.framework import errors
from tensorflow.python.framework.overloads import Ragged
from tensorflow.python.framework.tensor import TensorLike, apply, convert
from tensorflow.python.ops import array_ops

Thunk = Callable[..., Any]

# An endless Python iterator would be unrolled for ever if only a tensor can stop the loop.
_MOST_GUARDED_ROUNDS = 1000


def is_traced(value: Any) -> bool:
    return isinstance(value, TensorLike) and _native.is_tracing()


def _has_traced_rows(value: Any) -> bool:
    return isinstance(value, (TensorLike, Ragged)) and _native.is_tracing()


def is_dataset(value: Any) -> bool:
    return _native.is_tracing() and hasattr(value, "element_spec") and hasattr(value, "reduce")


def if_(test: Any, then: Thunk, otherwise: Thunk, block: Block) -> None:
    if is_traced(test):
        branches.trace_branch(test, then, otherwise, block)
    elif test:
        then()
    else:
        otherwise()


def while_(test: Thunk, loop: Loop) -> None:
    def goes_on(_: object = None) -> Any:
        return and_(not_(loop.stop()), test, loop.block)

    has_started = False
    while not is_traced(outcome := goes_on()):
        if not outcome:
            return
        loop.body()
        has_started = True
    if has_started and loop.options().maximum_iterations is not None:
        raise errors.OperatorNotAllowedInGraphError(
            f"{loop.block.line}: `maximum_iterations` needs a condition that is a tensor from the "
            "first round on."
        )
    loops.trace_while(loop, outcome, lambda _: loop.body(), goes_on)


def for_(items: Any, loop: Loop, appends: bool, may_stop: bool) -> None:
    if is_dataset(items):
        loops.trace_dataset(loop, items, may_stop)
    elif _native.is_tracing() and hasattr(items, "get_next_as_optional"):
        loops.trace_iterator(loop, items)
    # A loop that fills a Python list can only be unrolled.
    elif _has_traced_rows(items) and not (appends and items.shape[0] is not None):
        loops.trace_for(loop, items)
    else:
        _unroll(array_ops.unstack(items) if is_traced(items) else items, loop)


def _unroll(items: Any, loop: Loop) -> None:
    guarded_rounds = 0
    # These three are made for one loop, as a rule, so nothing shows how far they have come.
    is_used_up = isinstance(items, Iterator) and not isinstance(items, (enumerate, zip, reversed))
    for item in items:
        if is_traced(loop.stop()) and is_used_up:
            raise errors.OperatorNotAllowedInGraphError(
                f"{loop.block.line}: a tensor cannot end a loop over a Python iterator, since "
                "tracing takes all its items. Loop over a list or a tensor, or use `while`."
            )
        if_(loop.stop(), lambda: None, functools.partial(loop.body, item), loop.block)
        if loop.stop() is True:
            return
        guarded_rounds += is_traced(loop.stop()) and not isinstance(items, Sized)
        if guarded_rounds > _MOST_GUARDED_ROUNDS:
            raise errors.OperatorNotAllowedInGraphError(
                f"{loop.block.line}: a tensor cannot end a loop over a Python iterator that has "
                f"more than {_MOST_GUARDED_ROUNDS} items. Use `while`, or loop over a tensor."
            )


def choose(test: Any, then: Thunk, otherwise: Thunk, block: Block) -> Any:
    """`then() if test else otherwise()`."""
    if not is_traced(test):
        return then() if test else otherwise()
    result = places.Item({}, "result", RESULT)
    branches.trace_branch(
        test,
        lambda: result.set(then()),
        lambda: result.set(otherwise()),
        Block(block.holder, block.outer, [lambda: result]),
    )
    return result.get()


def and_(first: Any, second: Thunk, block: Block) -> Any:
    return choose(first, second, lambda: first, block)


def or_(first: Any, second: Thunk, block: Block) -> Any:
    return choose(first, lambda: first, second, block)


def not_(value: Any) -> Any:
    return apply("LogicalNot", convert(value)) if is_traced(value) else not value


def compare(left: Any, links: list[tuple[Thunk, Thunk]], block: Block) -> Any:
    """`a < b < c`. Each link has a comparison, and a function for the operand on its right."""
    (relation, operand), *rest = links
    right = operand()
    outcome = relation(left, right)
    return and_(outcome, lambda: compare(right, rest, block), block) if rest else outcome
