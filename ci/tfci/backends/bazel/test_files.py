"""What pytest would find in the checkout, and a BUILD file may not name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tfci.backends import checkout
from tfci.backends.bazel.client import BazelStep
from tfci.backends.bazel.graph import Node
from tfci.backends.bazel.query import Rule, query_command, run_query
from tfci.backends.bazel.workspace import Workspace
from tfci.backends.testing import discovery, pytest_config
from tfci.base.findings import Finding
from tfci.base.text import count
from tfci.engine.command import Command
from tfci.engine.graph import Output
from tfci.engine.keys import InputFile
from tfci.engine.plan import Lane
from tfci.engine.step import Work

PYTEST_FILES = ("conftest.py", *pytest_config.FILES)
_DEFINES_TARGETS = re.compile(r"BUILD(\.bazel)?|.*\.bzl")
_HAS_CASE = re.compile(rb"^[ \t]*(async )?def test", re.MULTILINE)


def _workspace_files(root: Path, output_dir: Path, endings: tuple[str, ...]) -> list[PurePosixPath]:
    ignore_file = root / ".bazelignore"
    text = ignore_file.read_text("utf-8-sig", errors="replace") if ignore_file.is_file() else ""
    ignored = [root / line.strip() for line in text.splitlines() if line.strip()]
    return list(checkout.walk(root, without=[output_dir, *ignored], endings=endings))


def pytest_files_below_root(workspace: Workspace) -> list[str]:
    """Return each conftest.py and file of settings that the rules cannot find by themselves."""
    layout = workspace.layout
    files = _workspace_files(layout.root, layout.settings.output_dir, PYTEST_FILES)
    below = [str(file) for file in files if file.name in PYTEST_FILES and file.parent.parts]
    return [name for name in below if not re.search(r"[:\\\n]", name)]  # No label can have these.


def add_check(lane: Lane, workspace: Workspace) -> list[Output[object]]:
    """A test command may run any file, so a project that has one is not checked."""
    settings = workspace.layout.settings
    if not workspace.uses_glue or settings.tests.command:
        return []
    step = CheckTestFiles(
        root=workspace.layout.root,
        output_dir=settings.output_dir,
        query=query_command(workspace.client(), "--noimplicit_deps", env={}, when="after a change"),
        options=workspace.build_options,
    )
    return [lane.add("test files", "find each test file in a test target", step)]


@dataclass(frozen=True)
class _Used:
    paths: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class CheckTestFiles(BazelStep[None]):
    root: Path
    output_dir: Path
    query: Command
    options: Sequence[str]

    def commands(self) -> Sequence[Command]:
        return [self.query]

    def run(self, work: Work) -> None:
        files = _workspace_files(self.root, self.output_dir, (".py", "BUILD", ".bazel", ".bzl"))
        tests = [test for test in discovery.find_tests(self.root, files) if self._is_file(test)]
        work.account.note = count(len(tests), "file")
        if not tests:
            return
        # Bazel's answer holds for as long as the test files and the BUILD files stay the same.
        defining = [InputFile(self.root / f) for f in files if _DEFINES_TARGETS.fullmatch(f.name)]
        question = (self.query, self.root, [str(test) for test in tests], defining)
        used = work.hint(question, _Used)
        if used is None:
            rules, is_whole = run_query(work, self.query, "//...", self.options)
            if not is_whole:
                work.account.note = "NOT checked, as Bazel cannot load every BUILD file"
                return
            used = _Used(tuple(sorted(used_by_tests(rules) & set(map(str, tests)))))
            work.leave_hint(question, used)
        unused = [
            test for test in tests if str(test) not in used.paths and self._is_run(test, tests)
        ]
        work.report(
            Finding(
                rule="test-in-no-target",
                path=str(test),
                message="pytest would run this file, but no test target has it.",
                fix="Add it to the `srcs` of a pytest_test, which may be tagged manual. Or keep "
                "pytest from it, with `testpaths` or `norecursedirs` in its settings.",
            )
            for test in checkout.not_ignored(self.root, work.runner.toolchain.environ, unused)
        )

    def _is_file(self, path: PurePosixPath) -> bool:
        return (self.root / path).is_file()

    def _is_run(self, file: PurePosixPath, tests: Sequence[PurePosixPath]) -> bool:
        """A helper may be named like a test: one with no case, or a base that other tests import."""
        if not _HAS_CASE.search((self.root / file).read_bytes()):
            return False
        imports = re.compile(rf"^(from|import) .*\b{re.escape(file.stem)}\b", re.MULTILINE)
        others = (self.root / test for test in tests if test != file)
        return not any(imports.search(other.read_text("utf-8", "replace")) for other in others)


def used_by_tests(rules: Iterable[Rule]) -> set[str]:
    """Return the paths that tests and programs take, themselves or through a filegroup."""
    groups, pending = {}, list[str]()
    for rule in rules:
        if rule.kind == "filegroup":
            groups[rule.label] = rule.inputs
        elif rule.kind.endswith(("_test", "_binary")):
            pending += rule.inputs
    for label in pending:
        pending += groups.pop(label, [])
    return {node.path for node in map(Node, pending) if not node.repository}
