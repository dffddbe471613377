"""Runs `bazel query` under the options of a build, so that neither undoes the other's work."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.bazel import events
from tfci.backends.bazel.invoke import explain_failure
from tfci.base.files import write_text
from tfci.engine import Command
from tfci.engine.job import Job
from tfci.settings import Settings

_PARTIAL = 3
_LOADING_OPTION = re.compile(
    r"--(no)?(repo_env|(override|inject)_(repository|module)|enable_(bzlmod|workspace)|registry"
    r"|lockfile_mode|deleted_packages|package_path|repository_cache|distdir|vendor_dir|fetch"
    r"|check_bzl_visibility|(incompatible|experimental)_\w+)(=.*)?"
)


@dataclass(frozen=True)
class Rule:
    label: str
    kind: str
    tags: Sequence[str] = ()
    size: str = ""
    timeout: str = ""
    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()


def rc_word(word: str) -> str:
    """In an rc file a backslash escapes even between single quotes."""
    return shlex.quote(word.replace("\\", "\\\\"))


def union(patterns: Iterable[str]) -> str:
    quoted = (f"'{pattern}'" if '"' in pattern else f'"{pattern}"' for pattern in patterns)
    return f"set({' '.join(quoted)})"


def _file(settings: Settings, suffix: str) -> Path:
    return settings.cache.work(settings.root) / f"query.{suffix}"


def query_command(settings: Settings, *options: str, env: dict[str, str], when: str) -> Command:
    argv = [
        "bazel",
        *settings.words("TFCI_BAZEL_BAZELRC_ARGS"),
        f"--bazelrc={_file(settings, 'bazelrc')}",
        "query",
        "--keep_going",
        "--consistent_labels",
        "--output=streamed_jsonproto",
        "--proto:output_rule_attrs=tags,size,timeout",
        *options,
    ]
    return Command(argv, env=env, stdout=_file(settings, "jsonl"), when=when)


def run_query(
    job: Job, command: Command, expression: str, build_options: Sequence[str]
) -> tuple[list[Rule], bool]:
    """Return the rules that `expression` gives, and whether every package could be loaded."""
    settings = job.run.settings
    # A build also shows --action_env to repository rules. Without it they would run again.
    prefix = "--action_env="
    options = [w.replace(prefix, "--repo_env=", 1) for w in build_options if w.startswith(prefix)]
    options += filter(_LOADING_OPTION.fullmatch, build_options)
    # Of `common` lines, a command takes the options that it knows.
    lines = [f"common {rc_word(option)}\n" for option in options]
    # The expression may be too long for a command line, and --query_file garbles what is not ASCII.
    write_text(_file(settings, "bazelrc"), "".join([*lines, f"query {rc_word(expression)}\n"]))
    job.log.say(f"query: {expression[:1000]}")
    try:
        status = job.attempt(command)
        job.reproduce = ""
        if status not in (0, _PARTIAL):
            raise explain_failure(job, status, events.Build())
        with _file(settings, "jsonl").open(encoding="utf-8", errors="replace") as stream:
            found = (json.loads(line).get("rule") for line in stream if line.strip())
            return [_rule(rule) for rule in found if rule], status == 0
    finally:
        for suffix in ("bazelrc", "jsonl"):
            _file(settings, suffix).unlink(missing_ok=True)


def _rule(rule: events.Event) -> Rule:
    attributes = {attribute["name"]: attribute for attribute in rule.get("attribute", [])}
    return Rule(
        label=events.label(rule["name"]),
        kind=rule["ruleClass"],
        tags=[events.text(tag) for tag in attributes.get("tags", {}).get("stringListValue", [])],
        size=attributes.get("size", {}).get("stringValue", ""),
        timeout=attributes.get("timeout", {}).get("stringValue", ""),
        inputs=[events.label(name) for name in rule.get("ruleInput", [])],
        outputs=[events.label(name) for name in rule.get("ruleOutput", [])],
    )
