"""Turns the control flow of a function's syntax tree into calls of `statements`, named `_ag_`.

Each block becomes a function that shares the variables that it assigns with its parent, and jumps
become flags. On Python values the result does what the original does.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from typing import Any

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
RESULT, _RETURNED = "_ag_result", "_ag_returned"


def _walk(nodes: Any, opaque: Any = _SCOPES + _COMPREHENSIONS) -> Iterator[Any]:
    for node in nodes:
        yield node
        if not isinstance(node, opaque):
            yield from _walk(ast.iter_child_nodes(node), opaque)


def _assigned(nodes: Any) -> set[str]:
    names = set()
    for node in _walk(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(getattr(node, "name", None), str):
            names.add(node.name)
    return names


def _loaded(nodes: Any) -> list[Any]:
    found = [node for node in _walk(nodes, ()) if isinstance(node, (ast.Name, ast.AugAssign))]
    names = (
        x.target if isinstance(x, ast.AugAssign) else x
        for x in found
        if not isinstance(getattr(x, "ctx", None), ast.Store)
    )
    return [name for name in names if isinstance(name, ast.Name)]


def is_supported(function: Any) -> bool:
    """Whether moving its code into inner functions keeps its meaning."""
    for node in _walk(ast.iter_child_nodes(function), _SCOPES):
        if isinstance(node, (ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr)):
            return False
        name = getattr(node, "id", None) or getattr(node, "attr", "")
        is_mangled = name.startswith("__") and not name.endswith("__")
        if is_mangled or (
            isinstance(node, ast.Name) and name in ("locals", "vars", "eval", "exec")
        ):
            return False
    return True


def _code(text: str, at: Any, **parts: Any) -> list[Any]:
    """Parses statements. A name among `parts` stands for that expression or list of statements."""

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return parts.get(node.id, node)

        def visit_Expr(self, node: ast.Expr) -> Any:
            part = parts.get(getattr(node.value, "id", ""))
            return (part or [ast.Pass()]) if isinstance(part, list) else self.generic_visit(node)

    tree = ast.parse(text)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    return list(Fill().visit(tree).body)


def _expression(text: str, at: Any, **parts: Any) -> Any:
    return _code(text, at, **parts)[0].value


def _always_returns(block: list[Any]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_returns(last.body) and _always_returns(last.orelse)
    return isinstance(last, ast.Return)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: Any) -> None:
        self._serial = itertools.count()
        self._first = [argument.arg for argument in function.args.posonlyargs + function.args.args][
            :1
        ]
        body = function.body if isinstance(function.body, list) else [function.body]
        self._loads = _loaded(body)
        self._globals, self._outer = (
            {name for node in _walk(body) if isinstance(node, kind) for name in node.names}
            for kind in (ast.Global, ast.Nonlocal)
        )
        self._loop_depth = 0

    def lower_jumps(self, block: list[Any], loop: str | None) -> tuple[list[Any], set[str]]:
        """Returns the block without jumps, and the flags that it may set."""
        for i, node in enumerate(block):
            rest = block[i + 1 :]
            if isinstance(node, ast.If) and rest:
                for ends, other in (node.body, node.orelse), (node.orelse, node.body):
                    if _always_returns(ends):
                        other += rest
                        rest = []
            lowered, flags = self._lower_jump(node, loop)
            block = [*block[:i], *lowered]
            if flags and rest:
                rest, more = self.lower_jumps(rest, loop)
                return block + self._unless(flags, rest), flags | more
            if not rest:
                return block, flags
            if len(lowered) != 1:
                rest, flags = self.lower_jumps(rest, loop)
                return block + rest, flags
            block += rest
        return block, set()

    def _unless(self, flags: set[str], block: list[Any]) -> list[Any]:
        test = " or ".join(sorted(flags))
        return (
            _code(f"if {test}: pass\nelse: BLOCK", block[0], BLOCK=block)
            if flags and block
            else block
        )

    def _lower_jump(self, node: Any, loop: str | None) -> tuple[list[Any], set[str]]:
        if isinstance(node, ast.Return):
            value = node.value or ast.Constant(None)
            return _code(f"{RESULT} = VALUE; {_RETURNED} = True", node, VALUE=value), {_RETURNED}
        if isinstance(node, (ast.Break, ast.Continue)):
            flag = f"_ag_{type(node).__name__.lower()}{loop}"
            return _code(f"{flag} = True", node), {flag}
        if isinstance(node, (ast.While, ast.For)):
            own = str(next(self._serial))
            stop, skip = f"_ag_break{own}", f"_ag_continue{own}"
            node.body, inner = self.lower_jumps(node.body, own)
            node.body = _code(f"{skip} = False", node) * (skip in inner) + node.body
            stops = vars(node)["stops"] = inner - {skip}  # For the loop's test.
            after, flags = self.lower_jumps(node.orelse, loop)
            node.orelse = []
            start = _code(f"{stop} = False", node) * (stop in inner)
            return [*start, node, *self._unless(stops, after)], flags | (inner - {stop, skip})
        flags = set()
        for field in () if isinstance(node, _SCOPES) else _BLOCKS:
            if field in ("handlers", "cases"):
                flags |= {
                    f for part in getattr(node, field, ()) for f in self._lower_jump(part, loop)[1]
                }
            elif hasattr(node, field):
                block, more = self.lower_jumps(getattr(node, field), loop)
                skipped = field == "orelse" and not isinstance(node, ast.If)
                setattr(node, field, self._unless(flags, block) if skipped else block)
                flags |= more
        return [node], flags

    def block(self, nodes: list[Any]) -> list[Any]:
        return list(self.generic_visit(ast.Module(nodes, [])).body)  # type: ignore[attr-defined]

    def _function(self, name: str, parameter: str, nodes: list[Any], at: Any) -> list[Any]:
        names = _assigned(nodes) - self._globals
        lines = [f"def {name}({parameter}):"]
        lines += [
            f"  {kind} {', '.join(sorted(x))}"
            for kind, x in (("nonlocal", names), ("global", self._globals))
            if x
        ]
        return _code("\n".join([*lines, "  BLOCK"]), at, BLOCK=self.block(nodes))

    def _state(self, names: set[str]) -> str:
        """A function whose closure has the cells of those variables."""
        return f"lambda: [{', '.join(sorted(names - self._globals))}]"

    def _carried(self, loop: Any, head: list[Any], body: list[Any]) -> set[str]:
        """The variables that a round assigns, and that may be read before the next does."""
        inside = set(map(id, _loaded([loop])))
        later = {
            x.id
            for x in self._loads
            if id(x) not in inside and (self._loop_depth or x.lineno > loop.lineno)
        }
        needed = later | self._outer | {x.id for x in _loaded(head)}
        fresh: set[str] = set()
        for node in body:
            needed |= {x.id for x in _loaded([node])} - fresh
            fresh |= _assigned([node]) if isinstance(node, ast.Assign) else set()
        return {
            name
            for name in _assigned(body)
            if name in needed or name.startswith(("_ag_re", "_ag_break"))
        }

    def visit_If(self, node: ast.If) -> Any:
        state = self._state(_assigned(node.body + node.orelse))
        return [
            *self._function("_ag_then", "", node.body, node),
            *self._function("_ag_else", "", node.orelse, node),
            *_code(
                f"_ag_.if_(TEST, _ag_then, _ag_else, {state})", node, TEST=self.visit(node.test)
            ),
        ]

    def _loop(self, node: Any, head: list[Any], body: list[Any], call: str, subject: Any) -> Any:
        state = self._state(self._carried(node, head, body))
        self._loop_depth += 1
        function = self._function("_ag_round", "_ag_item=None", body, node)
        self._loop_depth -= 1
        stop = self.visit(_expression(" or ".join(sorted(node.stops)) or "False", node))
        text = f"_ag_.{call}, _ag_round, lambda: STOP, {state})"
        return function + _code(text, node, SUBJECT=self.visit(subject), STOP=stop)

    def visit_While(self, node: ast.While) -> Any:
        return self._loop(node, [node.test], node.body, "while_(lambda: SUBJECT", node.test)

    def visit_For(self, node: ast.For) -> Any:
        appends = any(getattr(x, "attr", "") == "append" for x in _walk(node.body))
        body = _code("TARGET = _ag_item", node, TARGET=node.target) + node.body
        return self._loop(node, [], body, f"for_(SUBJECT, {appends}", node.iter)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        *firsts, result = map(self.visit, node.values)
        for first in reversed(firsts):
            text = f"_ag_.{type(node.op).__name__.lower()}_(A, lambda: B)"
            result = _expression(text, node, A=first, B=result)
        return result

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        self.generic_visit(node)
        return (
            _expression("_ag_.not_(A)", node, A=node.operand)
            if isinstance(node.op, ast.Not)
            else node
        )

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        self.generic_visit(node)
        text = "_ag_.choose(TEST, lambda: A, lambda: B)"
        return _expression(text, node, TEST=node.test, A=node.body, B=node.orelse)

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        if getattr(node.func, "id", "") == "super" and not node.args and self._first:
            return _expression(f"super(__class__, {self._first[0]})", node)
        node.func = _expression("_ag_.callee(F)", node, F=node.func)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return ast.Pass()
        return _code("TARGET = VALUE", node, TARGET=node.target, VALUE=self.visit(node.value))

    def visit_Global(self, node: Any) -> Any:
        return ast.Pass()

    def visit_ClassDef(self, node: Any) -> Any:
        return node

    def visit_FunctionDef(self, node: Any) -> Any:
        return rewrite(node) if is_supported(node) else node

    visit_Nonlocal = visit_Global
    visit_AsyncFunctionDef = visit_ClassDef
    visit_Lambda = visit_FunctionDef


def rewrite(function: Any) -> Any:
    """Changes a `def` or `lambda` in place, and returns it."""
    rewriter = _Rewriter(function)
    if isinstance(function, ast.Lambda):
        function.body = rewriter.visit(function.body)
        return function
    body = rewriter.lower_jumps([*function.body, *_code("return", function)], None)[0]
    declared = (("global", rewriter._globals), ("nonlocal", rewriter._outer))
    lines = [f"{kind} {', '.join(sorted(names))}" for kind, names in declared if names]
    # This never runs, but makes the variables the function's own.
    lines += [f"if False: {' = '.join(sorted(_assigned(body)))} = None", f"{_RETURNED} = False"]
    text = "\n".join([*lines, "BLOCK", f"return {RESULT}"])
    docstring = function.body[:1] if ast.get_docstring(function) is not None else []
    function.body = docstring + _code(text, function, BLOCK=rewriter.block(body))
    return function
