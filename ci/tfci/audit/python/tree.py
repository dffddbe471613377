"""A wheel's modules as the import system would see them."""

from __future__ import annotations

import fnmatch
import functools
import re
from collections.abc import Collection, Iterable

from tfci.audit.python import names
from tfci.audit.python.outline import Outline
from tfci.audit.python.sources import Mention, Sources, mentions
from tfci.audit.python.targets import Targets

_END = 2**63
"""A line after every line of a module."""

# Ways in which code makes a module importable that has no file of its own.
_MAKES_MODULES = re.compile(
    r"modules\[(?!__name__\])[^\n]{1,200}?\]\s*=[^=]|modules\.(?:update|setdefault)\(|meta_path"
)
# Those of them that do not spell out the module's name, as `sys.modules["demo.old"] = new` does.
_MAKES_ANY_MODULE = re.compile(
    r"""modules\[(?!__name__\])[^\n]{1,200}?(?<!\w["'])\]\s*=[^=]|modules\.(?:update|setdefault)\("""
    r"|meta_path"
)
_EXTENDS_PACKAGE = re.compile(
    r"__path__(?:\[[^\n\]]{0,9}\]|: [^\n=]{1,40})?\s*\+?=[^=]|__path__\.(?:append|extend|insert)"
    r"|declare_namespace|apipkg"
)
_EXTENDS_PATH = re.compile(r"sys\.path(?:\.(?:append|extend|insert)|(?:\[[^\n]{0,9}\])?\s*\+?=)")
# Ways in which a module gets names that no statement binds.
_MAKES_NAMES = re.compile(
    r"\b(?:globals|locals|vars)\(\)|\bexec\(|\bsetattr\(|modules\[|__dict__|\b_?apipkg\b"
)


def _shadowing_extensions(members: Collection[str]) -> dict[str, str]:
    """An extension wins over a .py file of its name, which may be a fallback with other imports.

    In a wheel that mypyc compiled, that file is the extension's source, and so is worth reading.
    """
    extensions = [member for member in members if member.endswith((".so", ".pyd"))]
    if any("__mypyc" in member for member in extensions):
        return {}
    return names.modules_in(extensions)


class Tree:
    def __init__(
        self,
        members: Collection[str],
        sources: Sources,
        targets: Targets,
        not_modules: Iterable[str],
    ) -> None:
        self.targets = targets
        self.modules = names.modules_in(members)
        for name, extension in _shadowing_extensions(members).items():
            if names.is_package_file(extension) or not self.is_package(name):
                self.modules[name] = extension
        self.sources = {
            name: sources.of_member[member]
            for name, member in self.modules.items()
            if member in sources.of_member
            and not any(fnmatch.fnmatchcase(member, pattern) for pattern in not_modules)
        }
        paths = [names.import_path(member) for member in members]
        folders = {path.rpartition("/")[0].replace("/", ".") for path in paths}
        self.folders = folders.union(*map(names.parents, folders)) - {""}
        """Any folder can be imported, if only as a namespace package."""
        self._stubs = {names.module_of(path[:-1]) for path in paths if path.endswith(".pyi")}
        self._extends_path = any(path.endswith(".pth") and "/" not in path for path in paths)
        self._module_makers: set[str] = set()
        self._name_makers: dict[str, int | None] = {}
        self.mentions: dict[str, list[Mention]] = {}
        """For each module, with relative names made absolute."""
        for name in self.sources:
            self._skim(name)
        self.text = functools.lru_cache(64)(self._text)
        self.outline = functools.lru_cache(256)(self._outline)

    def _skim(self, module: str) -> None:
        text = self._text(module)
        self.mentions[module] = list(mentions(text, functools.partial(self.absolute, module)))
        if "sys." in text:
            if ("sys.modules" in text or "meta_path" in text) and _MAKES_MODULES.search(text):
                self._module_makers.add(module)
            if not self._extends_path and "sys.path" in text and not names.is_sample(module):
                self._extends_path = bool(_EXTENDS_PATH.search(text))

    def _text(self, module: str) -> str:
        return self.sources[module].text() if module in self.sources else ""

    def _outline(self, module: str) -> Outline:
        return Outline(self.text(module), self.targets.every)

    def absolute(self, importer: str, written: str) -> str:
        """A relative import that leaves its top-level package keeps its dots."""
        if not written.startswith("."):
            return written
        rest = written.lstrip(".")
        level = len(written) - len(rest)
        parts = importer.split(".")
        kept = len(parts) - level + self.is_package(importer)
        return ".".join(filter(None, [*parts[:kept], rest])) if kept > 0 else written

    def has(self, module: str) -> bool:
        return module in self.modules or module in self.folders

    def is_package(self, module: str) -> bool:
        return names.is_package_file(self.modules.get(module, ""))

    def is_compiled(self, module: str) -> bool:
        return self.modules.get(module, "").endswith((".so", ".pyd"))

    def is_in_package(self, module: str) -> bool:
        """Whether a module of this name could come only from this wheel.

        Other distributions may add to a namespace package, which is a folder with no `__init__`.
        """
        return any(parent in self.modules for parent in names.parents(module))

    def may_be_made(self, module: str, importer: str) -> bool:
        """Whether code could supply this module, which has no file, at run time."""
        around = list(names.parents(module))
        for parent in around:
            if self.is_compiled(parent) or _EXTENDS_PACKAGE.search(self.text(parent)):
                return True
        for maker in self._module_makers.intersection([importer, *around]):
            if _MAKES_ANY_MODULE.search(self.text(maker)):
                return True
        absent = [name for name in (module, *around) if not self.has(name)][-1]
        package, _, last = absent.rpartition(".")
        if absent in self._stubs and package in self._packages_with_extensions:
            return True  # PyO3 and pybind11 register submodules, which their stubs describe.
        return last in self._quoted_by_makers

    def may_be_on_path(self, top: str) -> bool:
        """Whether code or a .pth file could put a nested module of this name on `sys.path`."""
        return self._extends_path and top in self._last_names

    def defines(self, module: str, name: str, *, before: int | None = None) -> bool:
        """Whether the module may have this attribute, once it has run up to the line `before`."""
        pending, seen = [module], {module}
        while pending:
            current = pending.pop()
            if current not in self.sources or self.sources[current].fault:
                return True
            limit = before if before and current == module else _END
            if self._binds(current, name, limit):
                return True
            for item in self.outline(current).imports:
                starred = self.absolute(current, item.module)
                if "*" in item.names and starred not in seen and item.line < limit:
                    seen.add(starred)
                    pending.append(starred)
        return False

    def _binds(self, module: str, name: str, before: int) -> bool:
        if (line := self._line_that_makes_names(module)) and line < before:
            return True
        bound = self.outline(module).names
        if bound is None or min(bound.get(name, _END), bound.get("__getattr__", _END)) < before:
            return True
        text = self.text(module)
        return name in text and bool(
            re.search(rf"global [^\n]{{0,200}}\b{re.escape(name)}\b", text)
        )

    def _line_that_makes_names(self, module: str) -> int | None:
        if module not in self._name_makers:
            text = self.text(module)
            match = _MAKES_NAMES.search(text)
            self._name_makers[module] = text.count("\n", 0, match.start()) + 1 if match else None
        return self._name_makers[module]

    @functools.cached_property
    def _last_names(self) -> set[str]:
        return {name.rpartition(".")[2] for name in (*self.modules, *self.folders)}

    @functools.cached_property
    def _packages_with_extensions(self) -> set[str]:
        return {name.rpartition(".")[0] for name in self.modules if self.is_compiled(name)}

    @functools.cached_property
    def _quoted_by_makers(self) -> set[str]:
        texts = (self.text(maker) for maker in self._module_makers if not names.is_sample(maker))
        return {word for text in texts for word in re.findall(r"""["'.](\w+)["']""", text)}
