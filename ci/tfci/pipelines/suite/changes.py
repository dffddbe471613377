"""`--changed-since`: the tests that a change can affect. In any doubt, that is all of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tfci.backends.bazel.query import Rule, query_command, run_query, union
from tfci.backends.bazel.suite import Selection, Suite
from tfci.base.errors import MachineError, UsageError
from tfci.base.git import git
from tfci.base.text import count
from tfci.engine.job import Job
from tfci.settings import Settings
from tfci.settings.project import WORKSPACE_FILES

# Bazel reads these while it loads, so no edge of its graph leads from them to what they affect.
_CONFIGURATION = re.compile(
    r"(.*/)?((BUILD|WORKSPACE|MODULE|REPO)(\..*)?|\.bazel.*|requirements.*\.txt"
    r"|.*\.(bzl|scl|bazel|bazelrc|BUILD|patch|lock|lock\.json))"
)
# A build depends on these by resolution, which a query does not follow.
_RESOLVED_KINDS = ("toolchain", "platform")
# From a depth of 20, Bazel fetches even the implicit tools that no build needs.
_DEPTH = 19


class Changes:
    def __init__(self, suite: Suite, ref: str) -> None:
        self._ref = ref
        when = "to find what depends on the changed files"
        self.commands = [
            query_command(suite.settings, implicit, env=suite.env, when=when)
            for implicit in ("--implicit_deps", "--noimplicit_deps")
        ]

    def narrow(self, job: Job, selection: Selection) -> None:
        files = changed_files(job.run.settings, job.run.context.environ, self._ref)
        job.log.say(f"{count(len(files), 'file')} changed since {self._ref}.")
        affected, doubt = self._affected(job, selection, files) if files else (set(), "")
        if doubt:
            job.run.record.notes.append(f"--changed-since {self._ref} keeps every test: {doubt}.")
        else:
            selection.keep(sorted(affected), f"--changed-since {self._ref}")

    def _affected(
        self, job: Job, selection: Selection, files: Sequence[str]
    ) -> tuple[set[str], str]:
        if file := _first_configuration(job.run.settings, files):
            return set(), f"{file} is part of the build's configuration"
        rules = self._graph(job, selection)
        if rules is None:
            return set(), "Bazel could not load the whole dependency graph"
        users = _users(rules)
        by_path = {
            label.removeprefix("//").replace(":", "/", 1).lstrip("/"): label for label in users
        }
        if unmapped := [file for file in files if file not in by_path]:
            return set(), f"{unmapped[0]} is the input of no target"
        reached = _closure((by_path[file] for file in files), users)
        named = {word.rpartition("=")[2].lstrip("@") for word in selection.options}
        named |= {f"{label}:{label.rpartition('/')[2]}" for label in named}
        named |= {rule.label for rule in rules if rule.kind in _RESOLVED_KINDS}
        if shared := reached & named:
            return set(), f"the change reaches {min(shared)}, which any test may use"
        return reached, ""

    def _graph(self, job: Job, selection: Selection) -> list[Rule] | None:
        """Return our rules, and those that the tests use elsewhere: they may use our files too."""
        own, whole = run_query(job, self.commands[0], "//...", selection.options)
        rules = {rule.label: rule for rule in own}
        seen: set[str] = set()
        pending = set(selection.selected)
        while whole and pending:
            expression = f"deps({union(sorted(pending))}, {_DEPTH})"
            found, whole = run_query(job, self.commands[1], expression, selection.options)
            rules = {rule.label: rule for rule in found} | rules
            seen |= pending
            used = {name for rule in found for name in (rule.label, *rules[rule.label].inputs)}
            pending = (used & rules.keys()) - seen
        return [*rules.values()] if whole else None


def resolve_ref(settings: Settings, environ: Mapping[str, str], ref: str) -> str:
    """Return the commit at which HEAD's history left `ref`; in a shallow clone, `ref` itself."""
    verify = ["rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"]
    try:
        commit = git(settings.root, environ, *verify).strip()
    except MachineError as error:
        raise UsageError(
            f"--changed-since {ref}: git knows no such commit in {settings.root}.",
            hint="Give a commit, branch or tag; in a shallow clone, fetch it first.",
        ) from error
    try:
        return git(settings.root, environ, "merge-base", commit, "HEAD").strip()
    except MachineError:
        return commit


def changed_files(settings: Settings, environ: Mapping[str, str], ref: str) -> list[str]:
    """Return what differs in the working tree, relative to the root, untracked files included."""
    root, base = settings.root, resolve_ref(settings, environ, ref)
    prefix = git(root, environ, "rev-parse", "--show-prefix").removesuffix("\n")
    diff = ["diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none"]
    names = git(root, environ, *diff, "-z", base, "--")
    names += git(root, environ, "ls-files", "--others", "--exclude-standard", "--full-name", "-z")
    files = {
        name.removeprefix(prefix) if name.startswith(prefix) else f":/{name}"
        for name in names.split("\0")
        if name
    }

    def is_ours(file: str) -> bool:
        is_link = re.fullmatch(r"bazel-[^/]*", file) and (root / file).is_symlink()
        return bool(is_link) or (root / file).is_relative_to(settings.output_dir)

    return sorted(file for file in files if not is_ours(file))


def _first_configuration(settings: Settings, files: Sequence[str]) -> str:
    paths = [settings.root / name for name in WORKSPACE_FILES]
    workspace = "".join(p.read_text("utf-8", errors="replace") for p in paths if p.is_file())
    named = set(re.findall(r"""([^"':/]+)["']""", workspace))
    for file in files:
        path = settings.root / file
        is_ours = path.is_relative_to(settings.project.envs) or path == settings.path(
            "TFCI_TOOLCHAIN_LOCK"
        )
        if is_ours or _CONFIGURATION.fullmatch(file) or Path(file).name in named:
            return file
    return ""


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
