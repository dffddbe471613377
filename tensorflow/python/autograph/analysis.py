"""Answers questions about a function's syntax tree: what it assigns, and what it may read later."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
SCOPES = (*FUNCTIONS, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def walk(nodes: Any, opaque: Any = SCOPES) -> Iterator[Any]:
    """Yields the nodes and all below them, but nothing below those of the `opaque` types."""
    for node in nodes:
        yield node
        if not isinstance(node, opaque):
            yield from walk(ast.iter_child_nodes(node), opaque)


def body_of(function: Any) -> list[Any]:
    return function.body if isinstance(function.body, list) else [function.body]


def declared(nodes: Any, kind: Any, opaque: Any = SCOPES) -> set[str]:
    """The names in `global` or `nonlocal` statements."""
    return {name for node in walk(nodes, opaque) if isinstance(node, kind) for name in node.names}


def assigned(nodes: Any) -> set[str]:
    names = {x.target.id for x in walk(nodes) if isinstance(x, ast.NamedExpr)}
    for node in walk(nodes, SCOPES + COMPREHENSIONS):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(getattr(node, "name", None), str):
            names.add(node.name)
        elif isinstance(node, ast.MatchMapping) and node.rest:
            names.add(node.rest)
    return names


def parameters(function: Any) -> set[str]:
    return {x.arg for x in walk([function.args]) if isinstance(x, ast.arg)}


def loaded(nodes: Any) -> set[str]:
    """The variables that the nodes read, also through the functions that they define."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, FUNCTIONS):
            body = body_of(node)
            own = (assigned(body) | parameters(node)) - declared(body, ast.Nonlocal)
            names |= loaded(body) - own | loaded([node.args, *getattr(node, "decorator_list", ())])
        elif isinstance(node, COMPREHENSIONS):
            own = assigned([part.target for part in node.generators])
            names |= loaded(ast.iter_child_nodes(node)) - own | loaded([node.generators[0].iter])
        else:
            names |= loaded(ast.iter_child_nodes(node))
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                names.add(node.target.id)
    return names


def is_supported(function: Any) -> bool:
    """Whether moving its code into inner functions keeps its meaning."""
    own = parameters(function) | assigned(body_of(function))
    for node in walk(ast.iter_child_nodes(function)):
        if isinstance(node, (ast.Yield, ast.YieldFrom, ast.Await)):
            return False
        if isinstance(node, ast.NamedExpr) and isinstance(function, ast.Lambda):
            return False
        called = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
        sees_variables = called in ("locals", "eval", "exec") or (
            called == "vars" and not node.args
        )
        if sees_variables and called not in own:
            return False
    # Outside its class, a `__private` name would mean something else.
    for node in walk([function], ast.ClassDef):
        name = getattr(node, "id", None) or getattr(node, "attr", "")
        if name.startswith("__") and not name.endswith("__"):
            return False
    return True


class Liveness:
    """For each loop of a function that has no jumps, the variables that may be read later.

    A mistake here cannot give a wrong value: what a loop does not carry is an error to read.

    Attributes:
        after: by the id of a loop, what may be read after it before it is assigned again.
        between: the same between its rounds.
    """

    def __init__(self, body: list[Any]) -> None:
        self.after: dict[int, set[str]] = {}
        self.between: dict[int, set[str]] = {}
        # To use the name of an inner function is to read its free variables.
        self._closures: dict[str, set[str]] = {}
        for node in walk(body):
            if not isinstance(node, (ast.FunctionDef, ast.Assign)):
                continue
            if functions := [part for part in walk([node]) if isinstance(part, FUNCTIONS)]:
                for name in assigned([node]):
                    self._closures.setdefault(name, set()).update(loaded(functions))
        self._before(body, set(), set())

    def _reads(self, *nodes: Any) -> set[str]:
        names = loaded(nodes)
        while more := {x for name in names for x in self._closures.get(name, ())} - names:
            names |= more
        return names

    def _before(self, block: list[Any], live: set[str], always: set[str]) -> set[str]:
        """What is live before a block. `always` is what the handlers around it may read."""
        for node in reversed(block):
            live = self._before_statement(node, live | always, always)
        return live | always

    def _before_statement(self, node: Any, live: set[str], always: set[str]) -> set[str]:
        if isinstance(node, ast.If):
            sides = self._before(node.body, live, always) | self._before(node.orelse, live, always)
            return sides | self._reads(node.test)
        if isinstance(node, (ast.While, ast.For)):
            return self._before_loop(node, live, always)
        if isinstance(node, ast.With):
            inside = self._before(node.body, live, always)
            return inside - assigned(node.items) | self._reads(*node.items)
        if isinstance(node, ast.Match):
            cases = [self._before(case.body, live, always) for case in node.cases]
            return live.union(*cases) | self._reads(node)
        if hasattr(node, "handlers"):
            live = self._before(node.finalbody, live, always)
            caught = [self._before(handler.body, live, always) for handler in node.handlers]
            always = always.union(*caught) | self._reads(*node.finalbody)
            return self._before(node.body + node.orelse, live, always)
        if isinstance(node, ast.FunctionDef):  # Its body is read where its name is used.
            return live - {node.name} | self._reads(node.args, *node.decorator_list)
        is_certain = isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value is not None
        return live - (assigned([node]) if is_certain else set()) | self._reads(node)

    def _before_loop(self, node: Any, live: set[str], always: set[str]) -> set[str]:
        is_for = isinstance(node, ast.For)
        targets = assigned([node.target]) if is_for else set()
        between: set[str] = live | node.stops | self._reads(node.target if is_for else node.test)
        between |= self._before(node.body, set(), always) - targets
        self._before(node.body, between, always)  # For the loops within.
        self.after[id(node)], self.between[id(node)] = live, between
        return between | (self._reads(node.iter) if is_for else set())
