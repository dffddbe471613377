"""How a wheel uses its native files, which decides whether a fault in one would hurt a user."""

from __future__ import annotations

import fnmatch
import functools
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from packaging.utils import canonicalize_name

from tfci.audit.check_metadata import requirements
from tfci.audit.dependencies import may_provide
from tfci.audit.member import Code, Member
from tfci.audit.modules import is_module, module_name
from tfci.audit.wheel import Wheel, scheme_of
from tfci.base.findings import Severity

_PLATFORM_WORD = re.compile(
    r"(?<![a-z0-9])(?:x64|i[3-6]86|ia32|arm(?:v[5-8]\w?|hf)?|ppc(?:64\w*)?"
    r"|s390x|riscv64|(?:linux|win|windows|darwin|mac|macosx?|osx|freebsd)(?:32|64)?|android|ios)"
    r"(?![a-z0-9])|x86|amd64|arm64|aarch64|(?<![0-9.])(?:32|64)(?:-?bit|/|\.[a-z])"
)
_SAMPLE_FOLDER = re.compile(r"(?:^|/)(?:tests?|testing|test_?data|fixtures|examples|samples)/")


def names_a_platform(path: str) -> bool:
    """Whether the path is like `bin/win32/tool.dll` or `attach_amd64.so`, which code chooses from.

    A module's suffix does not count, as every module has one.
    """
    name = module_name(path)
    if name and name.suffix:
        path = path.replace(f".{name.suffix}.", ".")
    if scheme_of(path):
        path = path.split("/", 2)[2]
    return _PLATFORM_WORD.search(path.lower()) is not None


def is_sample(path: str) -> bool:
    return _SAMPLE_FOLDER.search(path) is not None


def _folded(name: str) -> str:
    return name.lower() if name.lower().endswith((".dll", ".pyd")) else name


def _stems(library: Code) -> tuple[str, str]:
    stem = library.basename.lower().partition(".")[0]
    return stem, stem.removeprefix("lib")


class Usage:
    """`own` is the code for the wheel's own system and processor.

    `is_optional` tells by a module's path whether the Python code only ever tries to import it.
    """

    def __init__(
        self,
        wheel: Wheel,
        members: list[Member],
        own: Sequence[Code],
        *,
        exclude: Sequence[str],
        is_optional: Callable[[str], bool],
    ) -> None:
        self.own = own
        self._exclude = exclude
        self._members = members
        self.is_optional = is_optional
        self.requirements = {canonicalize_name(item.name) for item in requirements(wheel)}
        self.loads_by_hand = any(member.loads_libraries for member in members)
        self.extends_dll_path = any(member.extends_dll_path for member in members)
        # NumPy does not count: it hands out its C API as a table, never as a library.
        self.has_dependencies = any(
            canonicalize_name(item.name) != "numpy" and "extra" not in str(item.marker)
            for item in requirements(wheel)
        )
        self.by_name: dict[str, list[Code]] = defaultdict(list)
        for code in own:
            self.by_name[code.library_name].append(code)
        self.needed_names = {name for code in own for name in code.library_names}
        self.modules = [code for code in own if is_module(code)]
        libraries = [c for c in own if not c.is_program and c.library_name not in self.needed_names]
        self.in_python = self.with_libraries([*self.modules, *libraries])
        """What may be loaded into Python's process, by `import` or by hand."""
        # Beside modules, a library that nothing needs or names is most often an optional plug-in.
        words = {word for member in members for word in member.loader_words}
        by_hand = [code for code in libraries if not words.isdisjoint(_stems(code))]
        entries = [*self.modules, *by_hand] if self.modules else own
        scripts = [code for code in own if scheme_of(code.path) == "scripts"]
        self._essential = self.with_libraries(
            code for code in (*entries, *scripts) if not is_sample(code.path)
        )

    def with_libraries(self, roots: Iterable[Code]) -> set[Code]:
        """Return `roots`, and all in the wheel that they need, directly or not."""
        found = set(roots)
        pending, names = list(found), set()
        while pending:
            for name in pending.pop().library_names:
                if name not in names:
                    names.add(name)
                    found.update(self.by_name.get(name, []))
                    pending += self.by_name.get(name, [])
        return found

    def severity(self, *files: Code) -> Severity:
        """How bad it is that these files do not load."""
        return "warning" if self._essential.isdisjoint(files) else "error"

    def are_optional(self, files: Iterable[Code]) -> bool:
        """Whether these serve only optional modules, such as one of several back ends."""
        files = set(files)
        users = [m for m in self.modules if not files.isdisjoint(self.with_libraries([m]))]
        return 0 < len(users) < len(self.modules) and all(self.is_optional(m.path) for m in users)

    def has_stand_in(self, library: str) -> bool:
        """Whether a member that cannot be loaded has this library's name, and is meant as it."""
        return _folded(posixpath.basename(library)) in self._stand_ins

    @functools.cached_property
    def _stand_ins(self) -> set[str]:
        foreign = {member.code for member in self._members if member.code}.difference(self.own)
        names = {
            _folded(posixpath.basename(member.name))
            for member in self._members
            if not (member.code and names_a_platform(member.name))
        }
        return names.difference(*(code.library_names for code in foreign))

    def may_get_from_dependency(self, library: str, user: Code) -> bool:
        return may_provide(self.requirements, library, user.search_path)

    def is_excluded(self, name: str) -> bool:
        return any(
            fnmatch.fnmatchcase(name, p) or fnmatch.fnmatchcase(name, p.lower())
            for p in self._exclude
        )
