"""Replaces `return`, `break` and `continue` by flags, which a graph can carry."""

from __future__ import annotations

import ast
import itertools
from typing import Any

from tensorflow.python.autograph.analysis import SCOPES
from tensorflow.python.autograph.state import RESULT
from tensorflow.python.autograph.templates import code

RETURNED = "_ag_returned"
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def _always_jumps(block: list[Any]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_jumps(last.body) and _always_jumps(last.orelse)
    return isinstance(last, (ast.Return, ast.Break, ast.Continue))


def without_jumps(function: Any) -> list[Any]:
    """Returns the body of a `def`, with one `return` at its end.

    Each loop in it gets the attribute `stops`: the flags that end it.
    """
    body = _Lowering().lower([*function.body, *code("return", function)], None)[0]
    return code(f"{RETURNED} = False\nBLOCK\nreturn {RESULT}", function, BLOCK=body)


class _Lowering:
    def __init__(self) -> None:
        self._serial = itertools.count()

    def lower(self, block: list[Any], loop: str | None) -> tuple[list[Any], set[str]]:
        """Returns the block without jumps, and the flags that it may set."""
        for i, node in enumerate(block):
            rest = block[i + 1 :]
            if isinstance(node, ast.If) and rest:
                for ends, other in (node.body, node.orelse), (node.orelse, node.body):
                    if _always_jumps(ends):
                        other += rest
                        rest = []
            lowered, flags = self._lower_jump(node, loop)
            block = [*block[:i], *lowered]
            if flags and rest:
                rest, more = self.lower(rest, loop)
                return block + self._unless(flags, rest), flags | more
            if not rest:
                return block, flags
            if len(lowered) != 1:
                rest, flags = self.lower(rest, loop)
                return block + rest, flags
            block += rest
        return block, set()

    def _unless(self, flags: set[str], block: list[Any]) -> list[Any]:
        test = " or ".join(sorted(flags))
        return (
            code(f"if {test}: pass\nelse: BLOCK", block[0], BLOCK=block)
            if flags and block
            else block
        )

    def _lower_jump(self, node: Any, loop: str | None) -> tuple[list[Any], set[str]]:
        if isinstance(node, ast.Return):
            value = node.value or ast.Constant(None)
            return code(f"{RESULT} = VALUE; {RETURNED} = True", node, VALUE=value), {RETURNED}
        if isinstance(node, (ast.Break, ast.Continue)):
            flag = f"_ag_{type(node).__name__.lower()}{loop}"
            return code(f"{flag} = True", node), {flag}
        if isinstance(node, (ast.While, ast.For)):
            own = str(next(self._serial))
            stop, skip = f"_ag_break{own}", f"_ag_continue{own}"
            node.body, inner = self.lower(node.body, own)
            node.body = code(f"{skip} = False", node) * (skip in inner) + node.body
            stops = vars(node)["stops"] = inner - {skip}  # For the loop's test.
            after, flags = self.lower(node.orelse, loop)
            node.orelse = []
            start = code(f"{stop} = False", node) * (stop in inner)
            return [*start, node, *self._unless(stops, after)], flags | (inner - {stop, skip})
        flags = set()
        for field in () if isinstance(node, SCOPES) else _BLOCKS:
            if field in ("handlers", "cases"):
                flags |= {
                    f for part in getattr(node, field, ()) for f in self._lower_jump(part, loop)[1]
                }
            elif hasattr(node, field):
                block, more = self.lower(getattr(node, field), loop)
                skipped = field == "orelse" and not isinstance(node, ast.If)
                setattr(node, field, self._unless(flags, block) if skipped else block)
                flags |= more
        return [node], flags
