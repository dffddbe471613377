"""Runs `bazel query` under the options of a build, so that neither undoes the other's work."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.bazel import events
from tfci.backends.bazel.client import Client
from tfci.backends.bazel.invoke import explain_failure
from tfci.base.files import write_text
from tfci.engine.command import SCRATCH, Command, Word
from tfci.engine.step import Work

_PARTIAL = 3
_RC_FILE, _ANSWER = SCRATCH / "query.bazelrc", SCRATCH / "query.jsonl"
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


def query_command(client: Client, *options: str, env: Mapping[str, Word], when: str) -> Command:
    argv: list[Word] = [
        "bazel",
        *client.startup_args,
        _RC_FILE.within("--bazelrc={}"),
        "query",
        "--keep_going",
        "--consistent_labels",
        "--output=streamed_jsonproto",
        "--proto:output_rule_attrs=tags,size,timeout",
        *options,
    ]
    return Command(argv, env=env, stdout=_ANSWER, when=when)


def run_query(
    work: Work, command: Command, expression: str, build_options: Sequence[str]
) -> tuple[list[Rule], bool]:
    """Return the rules that `expression` gives, and whether every package could be loaded."""
    answers, is_whole = ask(work, command, expression, build_options)
    return [_rule(answer["rule"]) for answer in answers if "rule" in answer], is_whole


def ask(
    work: Work, command: Command, expression: str, build_options: Sequence[str]
) -> tuple[list[events.Event], bool]:
    """Like `run_query`, but return targets of every kind, as Bazel describes them."""
    rc_file, answer = Path(work.resolve(_RC_FILE)), Path(work.resolve(_ANSWER))
    # A build also shows --action_env to repository rules. Without it they would run again.
    prefix = "--action_env="
    options = [w.replace(prefix, "--repo_env=", 1) for w in build_options if w.startswith(prefix)]
    options += filter(_LOADING_OPTION.fullmatch, build_options)
    # Of `common` lines, a command takes the options that it knows.
    lines = [f"common {rc_word(option)}\n" for option in options]
    # The expression may be too long for a command line, and --query_file garbles what is not ASCII.
    write_text(rc_file, "".join([*lines, f"query {rc_word(expression)}\n"]))
    work.log.say(f"query: {expression[:1000]}")
    try:
        status = work.attempt(command)
        work.reproduce = ""
        if status not in (0, _PARTIAL):
            raise explain_failure(work, status, events.Build())
        with answer.open(encoding="utf-8", errors="replace") as stream:
            return [json.loads(line) for line in stream if line.strip()], status == 0
    finally:
        for path in (rc_file, answer):  # The options may hold a secret.
            path.unlink(missing_ok=True)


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
