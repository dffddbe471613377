"""`--changed-since`: the tests that a change can affect. In any doubt, that is all of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tfci.backends.bazel.links import with_aliases
from tfci.backends.bazel.query import Rule, query_command, run_query, union
from tfci.backends.bazel.suite import Selection, Suite
from tfci.backends.bazel.test_files import PYTEST_FILES
from tfci.base.changes import changed_files
from tfci.base.text import count
from tfci.engine.command import Command
from tfci.engine.step import Work
from tfci.settings.project import WORKSPACE_FILES

# Bazel reads these while it loads, so no edge of its graph leads from them to what they affect.
_CONFIGURATION = re.compile(
    r"(.*/)?((BUILD|WORKSPACE|MODULE|REPO)(\..*)?|\.bazel.*|requirements.*\.txt"
    r"|.*\.(bzl|scl|bazel|bazelrc|BUILD|patch|lock|lock\.json))"
)
_INCLUDE = re.compile(r"""["']//([^"':]*):([^"']+\.MODULE\.bazel)["']""")
# A build depends on these by resolution, which a query does not follow.
_RESOLVED_KINDS = ("toolchain", "platform")
# From a depth of 20, Bazel fetches even the implicit tools that no build needs.
_DEPTH = 19


@dataclass(frozen=True, kw_only=True)
class Changes:
    suite: Suite
    ref: str
    output_dir: Path
    settings_files: Sequence[Path]
    """The folder of env files, and the lock."""

    @property
    def commands(self) -> list[Command]:
        when = "to find what depends on the changed files"
        return [
            query_command(self.suite.client, implicit, env=self.suite.env, when=when)
            for implicit in ("--implicit_deps", "--noimplicit_deps")
        ]

    def narrow(self, work: Work, selection: Selection) -> None:
        root, environ = self.suite.client.root, work.runner.toolchain.environ
        files = changed_files(root, environ, self.ref, output_dir=self.output_dir)
        work.log.say(f"{count(len(files), 'file')} changed since {self.ref}.")
        files = with_aliases(root, files, output_dir=self.output_dir)
        affected, doubt = self._affected(work, selection, files) if files else (set(), "")
        if doubt:
            work.account.remarks.append(f"--changed-since {self.ref} keeps every test: {doubt}.")
        else:
            selection.keep(sorted(affected), f"--changed-since {self.ref}")

    def _affected(
        self, work: Work, selection: Selection, files: Sequence[str]
    ) -> tuple[set[str], str]:
        if file := _first_configuration(self.suite.client.root, self.settings_files, files):
            return set(), f"{file} is part of the build's configuration"
        # The graph may know such a file under its label there, and under one of ours as well.
        for file in files:
            if folder := _nested_repository(self.suite.client.root, file):
                return set(), f"{file} is part of the repository in {folder}"
        # These reach the tests through a repository, of which the graph shows only copies.
        for file in files:
            if self.suite.client.uses_glue and Path(file).name in PYTEST_FILES:
                return set(), f"pytest reads {file} for every test below it"
        rules = self._graph(work, selection)
        if rules is None:
            return set(), "Bazel could not load the whole dependency graph"
        users = _users(rules)
        by_path = {
            label.removeprefix("//").replace(":", "/", 1).lstrip("/"): label for label in users
        }
        if unmapped := [file for file in files if file not in by_path]:
            return set(), f"{unmapped[0]} is the input of no target"
        # A rule may also take a whole folder as its input.
        folders = {str(folder) for file in files for folder in PurePosixPath(file).parents}
        changed = [*files, *(folders & by_path.keys())]
        reached = _closure((by_path[path] for path in changed), users)
        # With Bzlmod an option may name a target of ours through the module's own name.
        named = {_in_repository(word.rpartition("=")[2]) for word in selection.options}
        named |= {f"{label}:{label.rpartition('/')[2]}" for label in named}
        shared = {label for label in reached if _in_repository(label) in named}
        shared |= reached & {rule.label for rule in rules if rule.kind in _RESOLVED_KINDS}
        if shared:
            return set(), f"the change reaches {min(shared)}, which any test may use"
        return reached, ""

    def _graph(self, work: Work, selection: Selection) -> list[Rule] | None:
        """Return our rules, and those that the tests use elsewhere: they may use our files too."""
        own, whole = run_query(work, self.commands[0], "//...", selection.options)
        rules = {rule.label: rule for rule in own}
        seen: set[str] = set()
        pending = set(selection.selected)
        while whole and pending:
            expression = f"deps({union(sorted(pending))}, {_DEPTH})"
            found, whole = run_query(work, self.commands[1], expression, selection.options)
            rules = {rule.label: rule for rule in found} | rules
            seen |= pending
            used = {name for rule in found for name in (rule.label, *rules[rule.label].inputs)}
            pending = (used & rules.keys()) - seen
        return [*rules.values()] if whole else None


def _first_configuration(root: Path, ours: Sequence[Path], files: Sequence[str]) -> str:
    named = set(re.findall(r"""([^"':/]+)["']""", _workspace_text(root)))
    for file in files:
        is_ours = any((root / file).is_relative_to(path) for path in ours)
        if is_ours or _CONFIGURATION.fullmatch(file) or Path(file).name in named:
            return file
    return ""


def _workspace_text(root: Path) -> str:
    """Return the text of the workspace's files, and of those that MODULE.bazel includes."""
    paths, text = [root / name for name in WORKSPACE_FILES], ""
    for path in paths:
        if path.is_file():
            part = path.read_text("utf-8", errors="replace")
            included = (root / package / name for package, name in _INCLUDE.findall(part))
            paths += [each for each in included if each not in paths]
            text += part
    return text


def _nested_repository(root: Path, file: str) -> str:
    for folder in PurePosixPath(file).parents[:-1]:
        if any((root / folder / name).is_file() for name in (*WORKSPACE_FILES, "REPO.bazel")):
            return str(folder)
    return ""


def _in_repository(label: str) -> str:
    """Return `//package:name`, whichever repository the label names."""
    return "".join(label.partition("//")[1:])


def _users(rules: Iterable[Rule]) -> dict[str, list[str]]:
    users = defaultdict(list)
    for rule in rules:
        for label in rule.inputs:
            users[label].append(rule.label)
        users[rule.label] += rule.outputs
    return users


def _closure(start: Iterable[str], users: Mapping[str, list[str]]) -> set[str]:
    reached, pending = set(), list(start)
    while pending:
        if (label := pending.pop()) not in reached:
            reached.add(label)
            pending += users.get(label, [])
    return reached
