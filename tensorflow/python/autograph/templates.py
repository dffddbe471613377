"""Builds syntax trees from text."""

from __future__ import annotations

import ast
from typing import Any


def code(text: str, at: Any, **parts: Any) -> list[Any]:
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
        # Python reports a call that spans lines at the last of them, and a block can be long.
        vars(node).update(end_lineno=at.lineno, end_col_offset=at.col_offset)
    return list(Fill().visit(tree).body)


def expression(text: str, at: Any, **parts: Any) -> Any:
    return code(text, at, **parts)[0].value


def holder(names: Any, at: Any) -> Any:
    """A function that is never called: its closure has the cells of those variables."""
    node = expression(f"lambda: [{', '.join(sorted(names))}]", at)
    vars(node)["is_holder"] = True
    return node
