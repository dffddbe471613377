"""Reads the record of a build's compilations: why it failed, and what it silently left out."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.pep517.inside.request import TREE_IN_BINARIES
from tfci.base.diagnostics import Diagnostic, first_error, is_probe_path

_SOURCE = re.compile(r"[^-].*\.(c|cc|cpp|cxx|C|s|S)")
_EXTENSION_FILE = re.compile(r"(\w+)\.(?:cpython-[^.]+|abi3)\.so")
_MODULE_DEFINITION = re.compile(
    r"\bPyInit_(\w+)\s*\(|\b(?:PYBIND11_MODULE|NB_MODULE|BOOST_PYTHON_MODULE)\s*\(\s*(\w+)"
)
_MAIN = re.compile(r"\bmain\s*\([^)]*\)\s*(?:try\s*)?\{")
# What setuptools prints before the commands of each extension.
_ANNOUNCEMENT = re.compile(r"^building '([\w./]+)' extension$", re.MULTILINE)
_CYTHON_FAILURE = re.compile(r"^Error compiling Cython file:$", re.MULTILINE)
_CYTHON_START = re.compile(r"Cythonizing .*?(\w+)\.(?:pyx|py)$", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Compilation:
    """One call of the compiler, which may also be a link."""

    failed: bool
    cwd: str
    arguments: Sequence[str]
    stderr: str = ""
    text: str = ""
    """Of its source files, if it failed."""

    @property
    def sources(self) -> list[str]:
        return [self._absolute(word) for word in self.arguments if _SOURCE.fullmatch(word)]

    @property
    def output(self) -> str:
        pairs = zip(self.arguments, self.arguments[1:], strict=False)
        return next((self._absolute(word) for option, word in pairs if option == "-o"), "")

    def _absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.cwd, path))


def read_compilations(folder: Path) -> list[Compilation]:
    """Return what inside/compiler.bash has recorded, in the order in which the calls began."""
    compilations = []
    for call in sorted(folder.glob("*.call")):
        words = os.fsdecode(call.read_bytes()).split("\0")[:-1]
        if len(words) < 2:  # The compiler's wrapper was killed as it wrote.
            continue
        status, cwd, *arguments = words
        stderr = text = ""
        if status != "0":
            stderr = call.with_suffix(".stderr").read_text(errors="replace")
            text = call.with_suffix(".source").read_text(errors="replace")
        compilations.append(
            Compilation(
                failed=status != "0", cwd=cwd, arguments=arguments, stderr=stderr, text=text
            )
        )
    return compilations


@dataclass(frozen=True, kw_only=True)
class Evidence:
    compilations: Sequence[Compilation]
    log: str
    """What the backend printed."""
    tree: str
    project: str
    """Where the checkout's copy, and the project within it, lay during the build."""

    def first_error(self) -> Diagnostic | None:
        for compilation in self._real_failures():
            # The linker takes its paths from the debug information.
            said = re.sub(rf"(?<![\w.-]){TREE_IN_BINARIES}/", f"{self.tree}/", compilation.stderr)
            if found := first_error(said, root=self.project, cwd=compilation.cwd):
                return found
        # Cython, CMake and Meson have their own errors. The compiler's were all those of probes.
        log = self.log
        for compilation in self.compilations:
            if compilation.stderr.strip():
                log = log.replace(compilation.stderr.strip(), "")
        return first_error(log, root=self.project)

    def dropped_extensions(self, wheel_files: Collection[str]) -> list[str]:
        """Return the extension modules that failed to build, and that the wheel lacks."""
        libraries = [posixpath.basename(name) for name in wheel_files if name.endswith(".so")]
        present = {name.partition(".")[0] for name in libraries}
        dropped: dict[str, str] = {}
        for name in (*self._announced(), *self._of_cython(), *self._of_failed_compilations()):
            last_part = re.split(r"[./]", name)[-1]
            if last_part not in present:
                dropped.setdefault(last_part, name)
        if dropped or libraries:
            return list(dropped.values())
        # No module is named, but the project's own code did not compile and the wheel has no other.
        sources = (source for failure in self._real_failures() for source in failure.sources)
        return [posixpath.relpath(source, self.project) for source in sources][:1]

    def _real_failures(self) -> list[Compilation]:
        """Leave out probes, and what succeeded at a later attempt, as with other options."""
        failures: list[Compilation] = []
        for compilation in self.compilations:
            if compilation.failed and not self._is_probe(compilation):
                failures.append(compilation)
            elif compilation.output and not compilation.failed:
                failures = [each for each in failures if each.output != compilation.output]
        return failures

    def _is_probe(self, compilation: Compilation) -> bool:
        """A probe is a program, or was written outside the tree, or gives nothing to keep."""
        sources, output = compilation.sources, compilation.output
        if any(map(is_probe_path, [*sources, f"{compilation.cwd}/"])):
            return True
        if output == "/dev/null" or {"-E", "-fsyntax-only"} & set(compilation.arguments):
            return True
        if sources:
            is_program = _MAIN.search(compilation.text) and not self._modules_of(compilation)
            return bool(is_program) or not any(map(self._is_in_tree, sources))
        return "-shared" not in compilation.arguments or not self._is_in_tree(compilation.cwd)

    def _is_in_tree(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self.tree}/")

    def _announced(self) -> Iterator[str]:
        """Yield each extension that setuptools began to build from the tree, and did not link."""
        outputs = (posixpath.basename(each.output) for each in self.compilations if not each.failed)
        linked = {name.partition(".")[0] for name in outputs if name.endswith(".so")}
        _, *parts = _ANNOUNCEMENT.split(self.log)
        for name, commands in zip(parts[::2], parts[1::2], strict=True):
            source = re.search(r" -c (\S+)", commands)
            is_probe = source and not self._is_in_tree(posixpath.join(self.project, source[1]))
            if not is_probe and re.split(r"[./]", name)[-1] not in linked:
                yield name

    def _of_cython(self) -> Iterator[str]:
        for failure in _CYTHON_FAILURE.finditer(self.log):
            rest = self.log[failure.end() :]
            if source := re.search(r"(\w+)\.pyx?:\d+:\d+: ", rest[:2000]):
                yield source[1]
            else:  # The error is in an included file.
                yield from _CYTHON_START.findall(self.log[: failure.start()])[-1:]

    def _of_failed_compilations(self) -> Iterator[str]:
        for failure in self._real_failures():
            yield from self._modules_of(failure)[:1]

    def _modules_of(self, compilation: Compilation) -> list[str]:
        if linking := _EXTENSION_FILE.fullmatch(posixpath.basename(compilation.output)):
            return [linking[1]]
        return [by_c or by_macro for by_c, by_macro in _MODULE_DEFINITION.findall(compilation.text)]
