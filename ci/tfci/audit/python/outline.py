"""What a module imports and defines, and under which conditions."""

from __future__ import annotations

import ast
import bisect
import enum
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from tfci.audit.python.conditions import holds
from tfci.audit.python.statements import Statement, split
from tfci.audit.python.targets import Target

_CATCHES_IMPORTS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
# With these, code probes for another Python before it imports.
_CATCHES_IMPORTS |= {"NameError", "AttributeError"}
_OTHER_ERROR = re.compile(r"[A-Z]\w*(Error|Warning|Interrupt|Exit)")


class When(enum.IntEnum):
    """When an import runs, and what its failure does. A later member is the weaker promise."""

    ALWAYS = enum.auto()
    EXPLAINED = enum.auto()
    """It runs with the module, which stops with a message of its own if the import fails."""
    LATER = enum.auto()
    """It is in a function."""
    PERHAPS = enum.auto()
    """It is under a condition that only a run could settle, or its failure is caught."""


@dataclass(frozen=True, kw_only=True)
class Import:
    line: int
    module: str
    """As it is written, with the dots of a relative import."""
    names: tuple[str, ...]
    when: When
    targets: frozenset[Target]
    """Those on which it runs, which is none under TYPE_CHECKING."""


@dataclass(frozen=True)
class _Place:
    """What is known at a point of the code."""

    first_line: int
    targets: frozenset[Target]
    when: When = When.ALWAYS

    def weakened(self, when: When) -> _Place:
        return replace(self, when=max(self.when, when))


class Outline:
    def __init__(self, source: str, targets: frozenset[Target]) -> None:
        self.imports: list[Import] = []
        """Those outside of functions and classes."""
        self.gate_line: int | None = None
        """Where it may first stop on a condition of its own, such as that an extra is missing."""
        self._statements = list(split(source))
        self._targets = targets
        self._inner: dict[int, list[Import]] = {}
        for statement in self._statements:
            may_matter = "import" in statement.text or statement.text.startswith("if")
            if may_matter and not statement.defines:
                self._read(statement)

    @functools.cached_property
    def names(self) -> dict[str, int] | None:
        """The line that first binds each name, or None if a statement cannot be read.

        `from . import name` does not count, since it fails unless the name is there already.
        """
        lines: dict[str, int] = {}
        for statement in self._statements:
            if statement.defines:
                bound = [statement.defines]
            elif (body := statement.parse()) is not None:
                bound = [name for node in body for name in _bound_by(node)]
            else:
                return None
            for name in bound:
                lines.setdefault(name, statement.line)
        return lines

    def imports_at(self, line: int) -> list[Import]:
        """Return the imports that start on a line. The line may lie in a function."""
        statement = self._statement_at(line)
        if not statement:
            return []
        found = self.imports
        if statement.defines:
            if statement.line not in self._inner:
                place = _Place(statement.line, self._targets)
                self._inner[statement.line] = _imports_of(statement.parse() or [], place)
            found = self._inner[statement.line]
        return [item for item in found if item.line == line]

    def is_unconditional(self, line: int) -> bool:
        statement = self._statement_at(line)
        return bool(statement and not re.match(r"(if|try|with)\b", statement.text))

    def _statement_at(self, line: int) -> Statement | None:
        index = bisect.bisect(self._statements, line, key=lambda statement: statement.line)
        return self._statements[index - 1] if index else None

    def _read(self, statement: Statement) -> None:
        body = statement.parse() or []
        self.imports += _imports_of(body, _Place(statement.line, self._targets))
        for node in body:
            if isinstance(node, ast.If) and _stops(node.body):
                self._stop_if(node.test, statement.line)

    def _stop_if(self, test: ast.expr, line: int) -> None:
        results = {target: holds(test, target) for target in self._targets}
        self._targets = frozenset(target for target, result in results.items() if not result)
        if None in results.values():
            self.gate_line = self.gate_line or line


def _imports_of(body: list[ast.stmt], place: _Place) -> list[Import]:
    try:
        return list(_walk(body, place))
    except RecursionError:  # A chain of hundreds of `elif`.
        return []


def _walk(body: Iterable[ast.AST], place: _Place) -> Iterator[Import]:
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from _as_imports(node, place)
        elif isinstance(node, ast.If):
            yield from _walk_if(node, place)
        elif isinstance(node, ast.Try):
            yield from _walk(node.body, place.weakened(_protection(node.handlers)))
            yield from _walk([*node.handlers, *node.orelse], place.weakened(When.PERHAPS))
            yield from _walk(node.finalbody, place)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from _walk(node.body, place.weakened(When.LATER))
        elif not isinstance(node, ast.expr):  # A loop, or `with`, which may suppress the error.
            yield from _walk(ast.iter_child_nodes(node), place.weakened(When.PERHAPS))


def _as_imports(node: ast.Import | ast.ImportFrom, place: _Place) -> Iterator[Import]:
    names = tuple(alias.name for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        imported = [("." * node.level + (node.module or ""), names)]
    else:
        imported = [(name, ()) for name in names]
    line = place.first_line + node.lineno - 1
    for module, taken in imported:
        yield Import(line=line, module=module, names=taken, when=place.when, targets=place.targets)


def _walk_if(node: ast.If, place: _Place) -> Iterator[Import]:
    results = {target: holds(node.test, target) for target in place.targets}
    if None in results.values():
        place = place.weakened(When.PERHAPS)
    for branch, excluded in ((node.body, False), (node.orelse, True)):
        targets = frozenset(target for target, result in results.items() if result is not excluded)
        yield from _walk(branch, replace(place, targets=targets))


def _protection(handlers: list[ast.ExceptHandler]) -> When:
    for handler in handlers:
        if _catches_imports(handler.type):
            # A handler that imports tries something else first.
            tries_more = any(isinstance(n, ast.Import | ast.ImportFrom) for n in ast.walk(handler))
            return When.EXPLAINED if _stops(handler.body) and not tries_more else When.PERHAPS
    return When.ALWAYS


def _catches_imports(kind: ast.expr | None) -> bool:
    if isinstance(kind, ast.Tuple):
        return any(map(_catches_imports, kind.elts))
    if isinstance(kind, ast.Name):
        return kind.id in _CATCHES_IMPORTS or not _OTHER_ERROR.fullmatch(kind.id)
    return True


def _stops(body: list[ast.stmt]) -> bool:
    match body[-1]:
        case ast.Raise() | ast.Expr(ast.Call(ast.Attribute(attr="exit") | ast.Name("exit"))):
            return True
    return False


def _bound_by(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Name(id=name, ctx=ast.Store()):
                yield name
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Import(names=aliases):
                yield from (alias.asname or alias.name.partition(".")[0] for alias in aliases)
            case ast.ImportFrom(module=None, level=1, names=aliases):
                yield from (a.asname for a in aliases if a.asname and a.asname != a.name)
            case ast.ImportFrom(names=aliases):
                yield from (alias.asname or alias.name for alias in aliases)
