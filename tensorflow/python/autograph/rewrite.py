"""Turns the control flow of a function's syntax tree into calls of `runtime`, named `_ag_`.

Each block becomes a function that shares the variables that it assigns with its parent. On Python
values the result does what the original does.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable
from typing import Any

from tensorflow.python.autograph import analysis, jumps
from tensorflow.python.autograph.analysis import assigned, declared, loaded, walk
from tensorflow.python.autograph.rewrite_access import AccessRewriter, check_reads
from tensorflow.python.autograph.templates import code, expression, holder


def _is_loop_options(node: Any) -> bool:
    if not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Call):
        return False
    return ast.unparse(node.value.func).rpartition(".")[2] == "set_loop_options"


def _named_targets(nodes: list[Any], variables: set[str]) -> list[Any]:
    """For each assigned item or attribute that is known before the block, code for its place."""
    found = {}
    for node in walk(nodes):
        if not isinstance(node, (ast.Attribute, ast.Subscript)) or isinstance(node.ctx, ast.Load):
            continue
        has_effects = any(isinstance(x, (ast.Call, ast.NamedExpr)) for x in ast.walk(node))
        if has_effects or loaded([node]) & variables:
            continue
        text, target = ast.unparse(node), copy.deepcopy(node)
        if isinstance(target, ast.Attribute):
            template = f"lambda: _ag_.Attribute(OWNER, {target.attr!r}, {text!r})"
            found[text] = expression(template, node, OWNER=target.value)
        else:
            template = f"lambda: _ag_.item(OWNER, _ag_.KEY[KEY], {text!r})"
            found[text] = expression(template, node, OWNER=target.value, KEY=target.slice)
    return list(found.values())


class _Rewriter(AccessRewriter):
    """Rewrites one function. Those within it get rewriters of their own."""

    def __init__(self, function: Any, checked: set[str]) -> None:
        body = analysis.body_of(function)
        self._globals, self._nonlocals = declared(body, ast.Global), declared(body, ast.Nonlocal)
        super().__init__(function, self._globals | self._nonlocals)
        self._function, self._checked = function, checked

    def run(self) -> Any:
        function = self._function
        if isinstance(function, ast.Lambda):
            function.body = self.visit(function.body)
            return function
        docstring = function.body[:1] if ast.get_docstring(function) is not None else []
        body = jumps.without_jumps(function)
        self._liveness = analysis.Liveness(body)
        # A function that is stored somewhere may read its free variables at any time.
        self._closures = [(x, loaded([x])) for x in walk(body) if isinstance(x, analysis.SCOPES)]
        own = (assigned(body) | analysis.parameters(function)) - self.outer
        shared = own & declared(body, ast.Nonlocal, opaque=())
        self._checked |= shared
        start = self._declarations(self._nonlocals, function)
        # This never runs, but makes the variables the function's own.
        start += code(f"if False: {' = '.join(sorted(own))} = None", function)
        for call, names in ("shares", shared), ("declares", self.outer):
            if names:
                start += code(f"_ag_.{call}(NAMES)", function, NAMES=holder(names, function))
        function.body = docstring + start + self.block(body)
        return function

    def _declarations(self, nonlocals: set[str], at: Any) -> list[Any]:
        kinds = ("nonlocal", nonlocals), ("global", self._globals)
        return code("\n".join(f"{k} {', '.join(sorted(names))}" for k, names in kinds if names), at)

    def block(self, nodes: list[Any]) -> list[Any]:
        return list(self.generic_visit(ast.Module(nodes, [])).body)  # type: ignore[attr-defined]

    def _as_function(self, signature: str, nodes: list[Any], at: Any) -> list[Any]:
        start = self._declarations(assigned(nodes) - self._globals, at)
        return code(f"def {signature}: BLOCK", at, BLOCK=start + self.block(nodes))

    def _describe(self, nodes: list[Any], at: Any, loop: Any = None) -> Any:
        """Code for the `Block` of these nodes, which must not have been rewritten yet."""
        names = assigned(nodes)
        self._checked |= names
        lists: dict[str, Iterable[str]] = {"outer": names & self.outer}
        if loop is not None:
            inside = set(map(id, walk([loop])))
            stored = [reads for node, reads in self._closures if id(node) not in inside]
            lists["kept"] = names & self._liveness.between[id(loop)].union(self.outer, *stored)
            lists["needed"] = names & (self._liveness.after[id(loop)] | self.outer)
        keywords = "".join(f", {key}={tuple(sorted(x))!r}" for key, x in lists.items() if x)
        targets = ast.List(_named_targets(nodes, names), ast.Load())
        text = f"_ag_.Block(NAMES, targets=TARGETS{keywords})"
        return expression(text, at, NAMES=holder(names, at), TARGETS=targets)

    def visit_If(self, node: ast.If) -> Any:
        block = self._describe(node.body + node.orelse, node)
        call = "_ag_.if_(TEST, _ag_then, _ag_else, BLOCK)"
        return [
            *self._as_function("_ag_then()", node.body, node),
            *self._as_function("_ag_else()", node.orelse, node),
            *code(call, node, TEST=self.visit(node.test), BLOCK=block),
        ]

    def _loop(self, node: Any, head: list[Any], body: list[Any]) -> tuple[list[Any], Any]:
        """Returns the function for a round, and code for the `Loop`."""
        block = self._describe(head + body, node, loop=node)
        options = expression("_ag_.Options()", node)
        for statement in filter(_is_loop_options, list(body)):
            options = statement.value  # It is evaluated before the loop, and only on tensors.
            body.remove(statement)
        stop = self.visit(expression(" or ".join(sorted(node.stops)) or "False", node))
        text = "_ag_.Loop(_ag_round, lambda: STOP, BLOCK, lambda: OPTIONS)"
        loop = expression(text, node, STOP=stop, BLOCK=block, OPTIONS=options)
        return self._as_function("_ag_round(_ag_item=None)", body, node), loop

    def visit_While(self, node: ast.While) -> Any:
        function, loop = self._loop(node, [node.test], node.body)
        call = "_ag_.while_(lambda: TEST, LOOP)"
        return function + code(call, node, TEST=self.visit(node.test), LOOP=loop)

    def visit_For(self, node: Any) -> Any:
        appends = any(getattr(x, "attr", "") == "append" for x in walk(node.body))
        body = code("TARGET = _ag_item", node, TARGET=node.target) + node.body
        function, loop = self._loop(node, [], body)
        call = f"_ag_.for_(ITEMS, LOOP, {appends}, {bool(node.stops)})"
        return function + code(call, node, ITEMS=self.visit(node.iter), LOOP=loop)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        first, second, *others = node.values
        if others:
            second = ast.copy_location(ast.BoolOp(node.op, [second, *others]), node)
        block = self._describe([second], node)
        text = f"_ag_.{type(node.op).__name__.lower()}_(A, lambda: B, BLOCK)"
        return expression(text, node, A=self.visit(first), B=self.visit(second), BLOCK=block)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            return expression("_ag_.not_(A)", node, A=node.operand)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        block = self._describe([node.body, node.orelse], node)
        self.generic_visit(node)
        text = "_ag_.choose(TEST, lambda: A, lambda: B, BLOCK)"
        return expression(text, node, TEST=node.test, A=node.body, B=node.orelse, BLOCK=block)

    def visit_Compare(self, node: ast.Compare) -> Any:
        if len(node.ops) == 1:
            return self.generic_visit(node)
        block = self._describe(node.comparators[1:], node)
        self.generic_visit(node)
        links = []
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            link = expression("(lambda a, b: a < b, lambda: OPERAND)", node, OPERAND=operand)
            link.elts[0].body.ops = [operator]
            links.append(link)
        text = "_ag_.compare(LEFT, LINKS, BLOCK)"
        return expression(
            text, node, LEFT=node.left, LINKS=ast.List(links, ast.Load()), BLOCK=block
        )

    def visit_Global(self, node: Any) -> Any:
        return ast.Pass()  # Each function that needs the declaration starts with it.

    def visit_ClassDef(self, node: Any) -> Any:
        return node

    def visit_FunctionDef(self, node: Any) -> Any:
        return _Rewriter(node, self._checked).run() if analysis.is_supported(node) else node

    def visit_match_case(self, node: ast.match_case) -> Any:
        node.body = self.block(node.body)  # A pattern is no expression, though it looks like one.
        return node

    visit_Nonlocal = visit_Global
    visit_AsyncFunctionDef = visit_ClassDef
    visit_Lambda = visit_FunctionDef


def rewrite(function: Any, free_variables: Iterable[str]) -> Any:
    """Changes a `def` or `lambda` in place, and returns it."""
    checked = set(free_variables) - {"__class__"}  # The variables that may hold a `Lost`.
    return check_reads(_Rewriter(function, checked).run(), checked)
