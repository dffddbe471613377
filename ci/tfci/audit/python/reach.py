"""Which modules run whenever a user imports the wheel's package or starts one of its scripts."""

from __future__ import annotations

import functools
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping

from packaging.utils import canonicalize_name

from tfci.audit.python import names
from tfci.audit.python.outline import When
from tfci.audit.python.tree import Tree


def main_packages(tree: Tree, project: str) -> list[str]:
    """Return the top-level package that is named like the project, or else all public ones."""
    tops = [
        name for name in names.outermost(tree.modules) if "." not in name or tree.is_package(name)
    ]
    named = [name for name in tops if _is_named(name, project) and "._" not in name]
    return named or [name for name in tops if names.is_public(name)]


def _is_named(module: str, project: str) -> bool:
    name = canonicalize_name(module)
    return project in (name, f"py{name}", f"python-{name}", f"{name}-python", f"{name}-py")


class Reach:
    def __init__(self, tree: Tree, starts: Mapping[str, str]) -> None:
        """`starts` has, for a module that users start from, a phrase such as "`import demo`"."""
        self._tree = tree
        self._starts = starts
        self._known: dict[str, str] = {}
        self._strongest: dict[str, When | None] = {}
        self._packages_of: dict[str, list[str]] = {}

    def nearest_first(self) -> list[str]:
        """Return the modules that may run."""
        return list(self._edges)

    def may_run(self, module: str) -> bool:
        """A quick guess, which is true wherever `start_of` finds a start."""
        return module in self._edges

    def start_of(self, module: str) -> str:
        """Return the phrase of a start that always runs this module, or "" if there is none.

        The search goes backwards, and nearest to a start first, so that it parses few files.
        """
        if module not in self._known:
            self._known[module] = self._search(module)
        return self._known[module]

    def _search(self, module: str) -> str:
        pending, seen = [(module, module)], set()
        while pending:
            importer, imported = pending.pop()
            if importer in seen or importer not in self._distances:
                continue
            if self._known.get(importer) == "":
                continue
            if importer != imported and not self._always_imports(importer, imported):
                continue
            if found := self._starts.get(importer) or self._known.get(importer):
                return found
            seen.add(importer)
            nearest_last = sorted(
                self._importers[importer], key=lambda name: (-self._distances.get(name, 0), name)
            )
            pending += [(name, importer) for name in nearest_last]
        self._known |= dict.fromkeys(seen, "")
        return ""

    def strongest_import(self, module: str) -> When | None:
        """Return when the rest of the wheel most surely imports it, or None if it never does."""
        if module not in self._strongest:
            self._strongest[module] = None
            for when in self._imports_of(module):
                self._strongest[module] = min(when, self._strongest[module] or when)
                if when is When.ALWAYS:
                    break
        return self._strongest[module]

    def _imports_of(self, module: str) -> Iterator[When]:
        for importer, line in self._mentioned_at[module]:
            if module not in (importer, *names.parents(importer)) and not names.is_sample(importer):
                for item in self._tree.outline(importer).imports_at(line):
                    yield item.when if item.targets == self._tree.targets.every else When.PERHAPS

    def _always_imports(self, importer: str, module: str) -> bool:
        tree = self._tree
        return module in names.parents(importer) or any(
            item.when <= When.EXPLAINED
            and item.targets
            and item.targets >= tree.targets.promised
            and module in self._run_by(tree.absolute(importer, item.module), item.names)
            for item in tree.outline(importer).imports
        )

    def _run_by(self, module: str, taken: Iterable[str]) -> list[str]:
        """Return the wheel's modules that `from module import taken` runs."""
        modules = self._tree.modules
        if module not in self._packages_of:
            around = (module, *names.parents(module))
            self._packages_of[module] = [name for name in around if name in modules]
        if module not in self._tree.folders:
            return self._packages_of[module]
        inner = [f"{module}.{name}" for name in taken]
        return self._packages_of[module] + [name for name in inner if name in modules]

    @functools.cached_property
    def _edges(self) -> dict[str, set[str]]:
        """For each module that a start may lead to, those that it seems to import."""
        edges: dict[str, set[str]] = {}
        pending = deque(self._starts)
        while pending:
            module = pending.popleft()
            if module not in edges:
                edges[module] = set(self._run_by(module, ())) - {module}
                for mention in self._tree.mentions.get(module, ()):
                    if mention.may_run:
                        edges[module].update(self._run_by(mention.module, mention.names))
                pending += sorted(name for name in edges[module] if name not in edges)
        return edges

    @functools.cached_property
    def _distances(self) -> dict[str, int]:
        """The edges were found breadth first, so their order is that of the distances."""
        return {module: index for index, module in enumerate(self._edges)}

    @functools.cached_property
    def _importers(self) -> dict[str, set[str]]:
        importers = defaultdict(set)
        for importer, imported in self._edges.items():
            for module in imported - {importer}:
                importers[module].add(importer)
        return importers

    @functools.cached_property
    def _mentioned_at(self) -> dict[str, list[tuple[str, int]]]:
        places = defaultdict(list)
        for importer, mentioned in self._tree.mentions.items():
            for mention in mentioned:
                for module in self._run_by(mention.module, mention.names):
                    places[module].append((importer, mention.line))
        return places
