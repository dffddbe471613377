"""Rewrites calls, assignments and reads, so that a trace sees what state they touch."""

from __future__ import annotations

import ast
from typing import Any

from tensorflow.python.autograph.analysis import assigned, loaded
from tensorflow.python.autograph.templates import code, expression, holder

# The functions in `operator`.
_IN_PLACE = {
    ast.Add: "iadd",
    ast.Sub: "isub",
    ast.Mult: "imul",
    ast.MatMult: "imatmul",
    ast.Div: "itruediv",
    ast.FloorDiv: "ifloordiv",
    ast.Mod: "imod",
    ast.Pow: "ipow",
    ast.LShift: "ilshift",
    ast.RShift: "irshift",
    ast.BitAnd: "iand",
    ast.BitOr: "ior",
    ast.BitXor: "ixor",
}


class AccessRewriter(ast.NodeTransformer):
    """`outer` has the function's `global` and `nonlocal` variables."""

    def __init__(self, function: Any, outer: set[str]) -> None:
        self.outer = outer
        self._positional = [x.arg for x in function.args.posonlyargs + function.args.args]
        self._reset: set[str] = set()  # The targets of this `=` that its value does not mention.

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        if getattr(node.func, "id", "") == "super" and not node.args and self._positional:
            return expression(f"super(__class__, {self._positional[0]})", node)
        node.func = expression("_ag_.callee(F)", node, F=node.func)
        return node

    def visit_Assign(self, node: ast.Assign) -> Any:
        def parts(*roots: Any) -> set[str]:
            kinds = ast.Attribute, ast.Subscript
            return {ast.unparse(x) for r in roots for x in ast.walk(r) if isinstance(x, kinds)}

        variables = assigned(node.targets) & self.outer - loaded([node.value])
        targets = parts(*node.targets)
        self._reset = targets and targets - parts(node.value)
        self.generic_visit(node)
        self._reset = set()
        if not variables:
            return node
        return [node, *code("_ag_.resets(NAMES)", node, NAMES=holder(variables, node))]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return ast.Pass()
        return self.visit(code("TARGET = VALUE", node, TARGET=node.target, VALUE=node.value)[0])

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        name = ast.unparse(node.target)
        update = f"_ag_.in_place({_IN_PLACE[type(node.op)]!r}, {name!r}"
        target, value = self.visit(node.target), self.visit(node.value)
        if isinstance(target, ast.Name):
            return code(f"{name} = {update}, {name}, _ag_value)", node, _ag_value=value)
        # The owner and the key are evaluated once, as in Python.
        text = (
            "_ag_owner, _ag_key = OWNER, _ag_.KEY[KEY]\n"
            f"_ag_owner[_ag_key] = {update}, _ag_owner[_ag_key], VALUE)"
        )
        return code(text, node, OWNER=target.value, KEY=target.slice, VALUE=value)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        name, value = holder([node.target.id], node), self.visit(node.value)
        return expression("_ag_.assign(NAME, VALUE)", node, NAME=name, VALUE=value)

    def _target(self, node: Any, kind: str, key: Any) -> Any:
        name = ast.unparse(node)
        text = f"_ag_.{kind}(OWNER, {name!r}, {name in self._reset})"
        owner = expression(text, node, OWNER=self.visit(node.value))
        return ast.copy_location(ast.Subscript(owner, self.visit(key), node.ctx), node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if not isinstance(node.ctx, ast.Load):
            return self._target(node, "Attributes", ast.Constant(node.attr))
        text = f"_ag_.reading(OWNER, {node.attr!r})"
        node.value = expression(text, node, OWNER=self.visit(node.value))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if isinstance(node.ctx, ast.Load):
            return (
                self._made(node) if isinstance(node.slice, ast.Slice) else self.generic_visit(node)
            )
        return self._target(node, "Items", node.slice)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        kinds = ast.List, ast.ListComp, ast.Dict
        makes_container = isinstance(node.left, kinds) or isinstance(node.right, kinds)
        return self._made(node) if makes_container else self.generic_visit(node)

    def _made(self, node: Any) -> Any:
        self.generic_visit(node)
        if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):  # As in `[a, b] = pair`.
            return node
        return expression("_ag_.made(VALUE)", node, VALUE=node)

    visit_List = visit_Dict = visit_Set = _made
    visit_ListComp = visit_DictComp = visit_SetComp = visit_GeneratorExp = _made


def check_reads(function: Any, names: set[str]) -> Any:
    """Makes each read of those variables fail if a branch or loop could not carry the variable."""

    class Check(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            if node.id in names and isinstance(node.ctx, ast.Load):
                return expression("_ag_.read(NAME)", node, NAME=node)
            return node

        def visit_Lambda(self, node: ast.Lambda) -> Any:
            return node if hasattr(node, "is_holder") else self.generic_visit(node)

        def visit_MatchValue(self, node: Any) -> Any:
            return node  # A pattern cannot hold a call.

        visit_MatchClass = visit_MatchMapping = visit_MatchValue

    return Check().visit(function)
