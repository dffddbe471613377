"""Tells a fault of the wheel from a module that was never meant to import here."""

from __future__ import annotations

import functools
import linecache
import re
import sys
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from tfci.audit.check_libraries import is_driver
from tfci.audit.platforms import policy_for
from tfci.audit.python import standard_library
from tfci.verify.pythons import Python
from tfci.verify.sources import Sources, imported_projects, tries_to_define
from tfci.verify.subject import Subject
from tfci.verify.targets import Role, Target
from tfci.verify.trial import Failure

# Words in the names of modules that serve another system, Python or device.
_ELSEWHERE = re.compile(
    r"(?<![a-z])((ms|ps|py)?win(32|64|dows|api|reg|con|console|term|types|dll)?|nt|msvc(rt)?|cygwin"
    r"|darwin|mac(os)?x?|(ps)?osx|cocoa|scproxy|(ps|free|open|net)?bsd|kqueue|(ps)?(aix|sunos)"
    r"|solaris|android|ios|emscripten|pyodide|wasm|wasi|jython|java|pypy|ironpython|py(thon)?2\d?"
    r"|arm64|aarch64|cuda|gpu|rocm|tpu)(?![a-z])"
)
# What the standard library has only on other systems.
_NOT_ON_LINUX = re.compile(
    r"\b(windll|oledll|WinDLL|OleDLL|WinError|WINFUNCTYPE|HRESULT|WindowsError|get_last_error"
    r"|getwindowsversion|startfile|STARTUPINFO|kqueue|_overlapped|winsound|_?winreg|msvcrt)\b"
)
# No module exists to integrate with one of these. Its author happened to have it installed.
_HELPERS = {"exceptiongroup", "importlib_metadata", "importlib_resources", "packaging"}
_HELPERS |= {"pkg_resources", "six", "tomli", "typing_extensions"}
_MAY_LACK = {"distutils", "msilib", "nis", "ossaudiodev"}
_DEVELOPERS_EXTRA = re.compile(r"dev.*|test.*|docs?|lint.*|typ(e|ing).*|build|ci|check|cover.*")
_NO_LIBRARY = re.compile(r"([^\s:'\"]+): cannot open shared object file")
_BAD_BINARY = re.compile(
    r"undefined symbol|version `[^']+' not found|ELF |file too short|module export function"
    r"|size changed, may indicate binary|multiarray failed to import|_ARRAY_API"  # NumPy's ABI.
)
_NO_NAME = re.compile(r"cannot import name '?(\w+)")
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_PLACEHOLDER = re.compile(r"name '__[A-Z_]+__' is not defined")


class Fault(Enum):
    """The values are the rules' names."""

    MODULE = "missing-module"
    FILE = "missing-file"
    DEPENDENCY = "missing-dependency"
    SYNTAX = "syntax"
    EXTENSION = "extension"
    CRASH = "crash"
    ENTRY_POINT = "entry-point"
    OTHER = "import"


class Excuse(Enum):
    """Why a module that did not import is no fault. The values finish "It ..."."""

    EXTRA = "needs an extra"
    OPTIONAL = "needs a package that the wheel does not ask for"
    ELSEWHERE = "is for another system"
    LIBRARY = "needs a library of the system"
    NO_MODULE = "is a library for ctypes or cffi, and only named like a module"
    GUARDED = "is optional: its package carries on without it"
    REFUSES = "says that it lacks something, or needs setting up"
    SCRIPT = "acts as a program when it is imported"
    UNCLEAR = "fails, though the wheel may not be to blame"


@dataclass(frozen=True, kw_only=True)
class Judge:
    subject: Subject
    python: Python
    site: Path
    """The site-packages that the wheel is installed in."""

    def own(self, path: str) -> str:
        """Return the wheel's name for an installed file, or "" if it is not the wheel's."""
        name = path.removeprefix(f"{self.site}/")
        return name if name in self.subject.files else ""

    def is_optional(self, module: str) -> bool:
        return self._sources.only_try(module)

    def verdict(self, target: Target, failure: Failure) -> Fault | Excuse:
        verdict = self._cause(target, failure)
        if target.role is Role.MAIN and isinstance(verdict, Excuse):
            is_foreign = failure.missing and not self._is_ours(failure.missing)
            return Fault.DEPENDENCY if is_foreign else Fault.OTHER
        if target.role is Role.LOOSE and isinstance(verdict, Fault):
            return verdict if verdict in (Fault.CRASH, Fault.EXTENSION) else Excuse.UNCLEAR
        if target.role is Role.PUBLIC and verdict in (Fault.MODULE, Fault.OTHER):
            return Excuse.GUARDED if self.is_optional(target.module) else verdict
        return verdict

    def _cause(self, target: Target, failure: Failure) -> Fault | Excuse:
        if failure.is_crash:
            return Fault.CRASH
        is_exit = {"SystemExit", "EOFError"} & {*failure.kinds} and not failure.missing
        if is_exit or not failure.kinds:
            return Excuse.SCRIPT
        if "SyntaxError" in failure.kinds and self.own(failure.about):
            # Such as `compat_py312.py`, which its package imports only where it can.
            is_for_one_python = re.search(r"py(thon)?_?[23]", Path(failure.about).stem)
            is_direct = not failure.file and target.role is Role.PUBLIC
            return Excuse.ELSEWHERE if is_for_one_python and is_direct else Fault.SYNTAX
        if self._is_for_elsewhere(target, failure):
            return Excuse.ELSEWHERE
        if library := _NO_LIBRARY.search(failure.message):
            return self._lacks_library(library[1], target, failure)
        if failure.missing:
            return self._lacks_module(target, failure)
        is_itself = target.is_extension and not failure.file
        if is_itself and "export function" in failure.message and self._sources.load_libraries:
            return Excuse.NO_MODULE
        if _BAD_BINARY.search(failure.message):
            return Fault.EXTENSION
        if "FileNotFoundError" in failure.kinds:
            is_ours = self._is_ours(failure.about.removeprefix(f"{self.site}/").replace("/", "."))
            return Fault.FILE if is_ours else Excuse.REFUSES
        if target.label and not failure.file:  # Its module imported, but lacks the attribute.
            return Excuse.EXTRA if target.is_for_extra else Fault.ENTRY_POINT
        return self._raises(target, failure)

    def _is_for_elsewhere(self, target: Target, failure: Failure) -> bool:
        # The package's own name says nothing: all of `cuda_tools` is meant to import here.
        names = [target.module.partition(".")[2], self.own(failure.file).partition("/")[2]]
        is_ours = self._is_ours(failure.missing)
        names.append(failure.missing.partition(".")[2] if is_ours else failure.missing)
        names += _NO_NAME.findall(failure.message)
        if target.role is Role.TOP:
            names.append(target.module)
        return bool(
            _ELSEWHERE.search(" ".join(names).lower()) or _NOT_ON_LINUX.search(failure.message)
        )

    def _lacks_library(self, library: str, target: Target, failure: Failure) -> Fault | Excuse:
        policy = policy_for(self.subject.promise) if self.subject.promise else None
        if is_driver(library) or (policy and library in policy.libraries):
            return Excuse.LIBRARY
        if library.startswith(f"{self.site}/"):
            return Fault.FILE
        # Where the loader names the extension's file, the extension was linked with the library.
        if not self.own(failure.about) or self.is_optional(target.module):
            return Excuse.LIBRARY
        return Fault.EXTENSION

    def _lacks_module(self, target: Target, failure: Failure) -> Fault | Excuse:
        missing = failure.missing
        is_target = f"{target.module}.".startswith(f"{missing}.")
        if target.label and is_target and not failure.file:
            if self._is_ours(missing):
                return Fault.ENTRY_POINT
            if target.is_for_extra or self._extra_has(missing):
                return Excuse.EXTRA
            # Some groups hold names of another kind, which only look like modules.
            return Fault.ENTRY_POINT if target.role is Role.SCRIPT else Excuse.UNCLEAR
        if self._is_ours(missing):
            # If the code caught the error and raised its own, it expects builds without the module.
            return Excuse.REFUSES if failure.is_raised else Fault.MODULE
        if target.is_for_extra or self._extra_has(missing):
            return Excuse.EXTRA
        is_direct = "ModuleNotFoundError" in failure.kinds and not failure.is_raised
        is_unguarded = is_direct and self.own(failure.file)
        # A module that this Python does not have yet, or no longer. setuptools has a distutils.
        if is_unguarded and missing in standard_library.VARYING - _MAY_LACK:
            return Fault.DEPENDENCY
        if is_unguarded and self._is_no_integration(target, failure):
            return Fault.DEPENDENCY
        # An extra may bring the module under another name, or through its own dependencies.
        if is_unguarded and target.role in (Role.TOP, Role.SCRIPT) and not self._extras:
            return Fault.DEPENDENCY
        return Excuse.OPTIONAL

    def _is_no_integration(self, target: Target, failure: Failure) -> bool:
        """Whether what is missing is only a helper, or a part of a dependency that is there."""
        top = failure.missing.partition(".")[0]
        is_required = any(
            requirement.name.lower().replace("-", "_") == top.lower()
            for requirement in self.subject.requirements(self.python)
        )
        is_dropped = is_required and (self.site / top / "__init__.py").exists()
        if not (is_dropped or top in _HELPERS) or target.role is Role.PLUGIN:
            return False
        # A package that the module integrates with may bring the helper along.
        others = imported_projects(Path(failure.file)) - {top, *sys.stdlib_module_names, *_HELPERS}
        are_there = all(any(self.site.glob(f"{name}*")) for name in others)
        return are_there and not self.is_optional(target.module)

    def _raises(self, target: Target, failure: Failure) -> Fault | Excuse:
        """Tell a deliberate exception from a mistake."""
        kinds, message = set(failure.kinds), failure.message
        is_installed = failure.file.startswith(f"{self.site}/")
        # Compiled code has no `raise` to be seen, but Python's own words are known.
        if "ImportError" in kinds and not _NO_NAME.search(message) and "relative" not in message:
            return Excuse.REFUSES
        if failure.is_raised and is_installed:
            # With no condition around it, the module can never be imported.
            is_certain = linecache.getline(failure.file, failure.line).startswith("raise ")
            is_retired = kinds & {"ImportError", "NotImplementedError", "Warning"}
            return Fault.OTHER if is_certain and not is_retired else Excuse.REFUSES
        if "LookupError" in kinds:  # Mostly in os.environ, sys.argv or a registry of plugins.
            return Excuse.REFUSES if "environ" in failure.trace else Excuse.UNCLEAR
        if "NoneType" in message and "for |" not in message:
            return Excuse.UNCLEAR  # What `except ImportError: thing = None` leaves behind.
        lacked = _NO_NAME.search(message) or _UNDEFINED.search(message)
        source = failure.about or failure.file
        if lacked and self.own(source) and tries_to_define(Path(source), lacked[1]):
            return Excuse.OPTIONAL
        if _PLACEHOLDER.search(message):
            return Excuse.UNCLEAR  # A template.
        if "partially initialized" in message and target.is_private:
            return Excuse.UNCLEAR  # Its package enters this circle of imports at another point.
        if "OSError" in kinds or (is_installed and not self.own(failure.file)):
            return Excuse.UNCLEAR  # The machine, or a dependency.
        if _NO_NAME.search(message) and self.own(failure.about).endswith("/__init__.py"):
            return Fault.MODULE  # `from package import module`
        return Fault.EXTENSION if target.is_extension and not failure.file else Fault.OTHER

    def _is_ours(self, module: str) -> bool:
        """Whether it belongs in a package of this wheel. Other wheels share a namespace package."""
        parts = module.split(".")
        return any(".".join(parts[:n]) in self._modules for n in range(1, len(parts) + 1))

    def _extra_has(self, module: str) -> bool:
        wanted = module.partition(".")[0].lower().replace("_", "")
        return any(wanted in name for name in self._extras)

    @functools.cached_property
    def _sources(self) -> Sources:
        return Sources(self.site, self.subject.files)

    @functools.cached_property
    def _modules(self) -> set[str]:
        return {module.name for module in self.subject.modules}

    @functools.cached_property
    def _extras(self) -> set[str]:
        """The projects that the extras for users bring, with no separators in their names."""
        always = self.subject.requirements(self.python)
        return {
            re.sub(r"[-_.]", "", requirement.name.lower())
            for extra in self.subject.wheel.metadata.get("provides_extra", [])
            if not _DEVELOPERS_EXTRA.fullmatch(extra)
            for requirement in self.subject.requirements(self.python, extra)
            if requirement not in always
        }
