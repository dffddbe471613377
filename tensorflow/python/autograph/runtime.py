"""All that rewritten code calls. There, this module is named `_ag_`."""

from __future__ import annotations

import copy
import functools
import operator
import sys
import types
from collections.abc import Callable
from typing import Any

from tensorflow.python.autograph import builtin_twins, conversion, places, tracing
from tensorflow.python.autograph.builtin_twins import reading
from tensorflow.python.autograph.loops import Loop, Options
from tensorflow.python.autograph.places import Attribute, item
from tensorflow.python.autograph.state import Block
from tensorflow.python.autograph.statements import (
    and_,
    choose,
    compare,
    for_,
    if_,
    not_,
    or_,
    while_,
)
from tensorflow.python.autograph.stores import (
    KEY,
    Attributes,
    Items,
    assign,
    declares,
    in_place,
    read,
    resets,
    shares,
)
from tensorflow.python.autograph.tracing import made

__all__ = [
    "KEY",
    "Attribute",
    "Attributes",
    "Block",
    "Items",
    "Loop",
    "Options",
    "and_",
    "assign",
    "callee",
    "choose",
    "compare",
    "convert",
    "declares",
    "for_",
    "if_",
    "in_place",
    "item",
    "made",
    "not_",
    "or_",
    "read",
    "reading",
    "resets",
    "shares",
    "while_",
]

# These look at the frame that calls them, so no other may come between.
_NEED_THE_CALLER = (super, globals, dir, sys._getframe)
_BUILT_IN = (type, types.BuiltinFunctionType, types.MethodWrapperType, operator.attrgetter)


def convert(function: Any) -> Callable[..., Any]:
    """Returns `function` with its control flow rewritten, or as it is if that is not possible."""
    return conversion.convert(function, sys.modules[__name__])


def callee(function: Any) -> Any:
    """Returns what to call in the place of `function`."""
    if any(function is special for special in _NEED_THE_CALLER):
        return function
    if isinstance(function, _BUILT_IN) or function is copy.copy or function is copy.deepcopy:
        return functools.partial(_call_builtin, function)
    return convert(function)


def _call_builtin(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Calls what cannot be rewritten, and notes what it makes or changes, as `append` does."""
    if (twin := builtin_twins.twin_of(function, args)) is not None:
        return twin(*args, **kwargs)
    trace, subject = tracing.current(), getattr(function, "__self__", None)
    _note_reads(function, args)
    if function is next and args and _is_own_python_iterator(args[0]):
        trace.note_write(places.Position(args[0], "an iterator"), places.Position.BEFORE)
    own = [x for x in (subject, *args) if trace.made_at(x) is not None]
    name = type(own[0]).__name__ if own else ""
    result = tracing.watching(own, name, lambda: function(*args, **kwargs))
    if function is copy.deepcopy:
        tracing.made_nest(result)
    makes = isinstance(function, type) and type(result) is function
    if makes or getattr(function, "__name__", "") in ("copy", "deepcopy", "iter", "sorted"):
        tracing.made(result)
    return result


def _note_reads(function: Any, args: tuple[Any, ...]) -> None:
    if (reads := tracing.current().reads) is None:
        return
    reads.note_code(function)  # For a class, that is its constructor.
    reads_all = any(function is x for x in (vars, copy.copy, copy.deepcopy))
    if args and (reads_all or isinstance(function, operator.attrgetter)):
        reads.note(args[0], "__dict__")


def _is_own_python_iterator(value: Any) -> bool:
    """That of a dataset moves on when the graph runs, so it needs no care."""
    return tracing.current().made_at(value) is not None and not hasattr(value, "element_spec")
