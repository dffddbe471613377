"""Reads Bazel's Build Event Protocol, in its JSON form: https://bazel.build/remote/bep."""

from __future__ import annotations

import contextlib
import json
import os
import re
import urllib.parse
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Event = dict[str, Any]


@dataclass
class Attempt:
    """One execution of one shard and run of a test."""

    part: tuple[int, int]
    number: int
    status: str
    seconds: float
    cached: bool
    log: Path | None
    xml: Path | None


@dataclass
class Target:
    label: str
    kind: str = ""
    tags: list[str] = field(default_factory=list)
    is_test: bool = False
    selected: bool = False
    """Whether Bazel meant to run this test. It also builds those that its filters leave out."""
    built: bool = False
    skipped: bool = False
    """Left out by Bazel as incompatible with the platform."""
    file_sets: list[str] = field(default_factory=list)
    status: str = ""
    """A test's overall status, in Bazel's words."""
    attempts: list[Attempt] = field(default_factory=list)


@dataclass
class FailedAction:
    label: str
    mnemonic: str
    exit_code: int
    message: str
    stderr: Path | None


@dataclass
class Build:
    targets: dict[str, Target] = field(default_factory=dict)
    failed_actions: list[FailedAction] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why loading or analysis stopped, and Bazel's closing verdict."""
    options: list[str] = field(default_factory=list)
    """Every option in the order in which it applies, with rc files read and configs expanded."""
    patterns: list[str] = field(default_factory=list)
    matched: list[str] | None = None
    """The labels that the patterns stand for. None if they could not be loaded."""
    release: str = ""
    """What the Bazel that answered calls its version."""
    execution_root: str = ""
    succeeded: bool = False
    """For `bazel run`, whose exit status is the program's, this tells of the build."""
    executed: int = 0
    cache_hits: int = 0
    disk_hits: int = 0
    remote_hits: int = 0
    remote_executed: int = 0
    remote_fault: str = ""
    """Bazel's first warning about the remote cache, after which it carries on without."""
    _file_sets: dict[str, Event] = field(default_factory=dict)

    def outputs(self, target: Target) -> list[Path]:
        """Return the files of the target's default output group."""
        files, seen, pending = [], set(), list(target.file_sets)
        for name in pending:
            if name not in seen:
                seen.add(name)
                file_set = self._file_sets.get(name, {})
                files += [_local(file) for file in file_set.get("files", [])]
                pending += [child["id"] for child in file_set.get("fileSets", [])]
        return sorted({file for file in files if file})


def text(raw: str) -> str:
    """Bazel 7 takes each byte of a label or an option for a Latin-1 character. Undo that."""
    try:
        return raw.encode("latin-1").decode()
    except UnicodeError:
        return raw


def label(raw: str) -> str:
    """Return the one spelling of a label, which events and queries write differently."""
    bare = text(raw).lstrip("@")
    return bare if bare.startswith("//") else f"@@{bare}"


def read(path: Path) -> Build:
    """Return what the file tells. A Bazel that was killed leaves none, or half a line."""
    build = Build()
    with contextlib.suppress(FileNotFoundError), path.open("rb") as stream:
        for line in stream:
            if not line.endswith(b"\n"):
                break
            if not line.startswith(b'{"id":{"progress"') or b"Remote Cache: " in line:
                _take(build, json.loads(line.decode(errors="replace")))
    return build


def _take(build: Build, event: Event) -> None:
    ((kind, identity),) = event["id"].items()
    aborted = event.get("aborted", {})
    if aborted.get("description") and aborted.get("reason") in (
        "LOADING_FAILURE",
        "ANALYSIS_FAILURE",
    ):
        build.problems.append(text(aborted["description"]))
    if kind in ("targetConfigured", "targetCompleted", "testResult", "testSummary"):
        if "aspect" not in identity:
            name = label(identity["label"])
            target = build.targets.setdefault(name, Target(name))
            target.selected |= kind == "testSummary"
            _take_target(target, identity, event)
    elif kind == "progress":
        found = re.search(r"WARNING: \S*Remote Cache: (.*)", event.get(kind, {}).get("stderr", ""))
        build.remote_fault = build.remote_fault or (found[1].strip()[:300] if found else "")
    elif kind == "started":
        build.release = event.get(kind, {}).get("buildToolVersion", "")
    elif kind == "optionsParsed":
        build.options = [text(word) for word in event.get(kind, {}).get("cmdLine", [])]
    elif kind == "pattern" and "expanded" in event:
        build.patterns = [text(word) for word in identity.get("pattern", [])]
        children = (child.get("targetConfigured") for child in event.get("children", []))
        build.matched = [label(child["label"]) for child in children if child]
    elif kind == "workspace":
        build.execution_root = text(event.get("workspaceInfo", {}).get("localExecRoot", ""))
    elif kind == "namedSet" and "namedSetOfFiles" in event:
        build._file_sets[identity["id"]] = event["namedSetOfFiles"]
    elif kind == "actionCompleted" and "action" in event and not event["action"].get("success"):
        action = event["action"]
        message = action.get("failureDetail", {}).get("message", "")
        code, stderr = action.get("exitCode", 0), _local(action.get("stderr", {}))
        owner = label(identity["label"]) if "label" in identity else ""
        build.failed_actions.append(
            FailedAction(owner, action.get("type", ""), code, message, stderr)
        )
    elif kind == "buildFinished":
        finished = event.get("finished", {})
        build.succeeded = finished.get("exitCode", {}).get("name") == "SUCCESS"
        if message := finished.get("failureDetail", {}).get("message"):
            build.problems.append(text(message))
    elif kind == "buildMetrics":
        summary = event.get("buildMetrics", {}).get("actionSummary", {})
        build.cache_hits += summary.get("actionCacheStatistics", {}).get("hits", 0)
        for runner in summary.get("runnerCount", []):
            name, number = runner["name"], runner.get("count", 0)
            if "cache hit" in name:
                build.cache_hits += number
                build.disk_hits += number if name == "disk cache hit" else 0
                build.remote_hits += number if name == "remote cache hit" else 0
            elif name not in ("total", "internal"):
                build.executed += number
                build.remote_executed += number if name == "remote" else 0


def _take_target(target: Target, identity: Event, event: Event) -> None:
    if configured := event.get("configured"):
        target.kind = configured.get("targetKind", "").removesuffix(" rule")
        target.tags = [text(tag) for tag in configured.get("tag", [])]
        target.is_test = "testSize" in configured
    elif completed := event.get("completed"):
        target.built = completed.get("success", False)
        target.selected |= target.is_test and not target.built  # It will get no summary.
        groups = [g for g in completed.get("outputGroup", []) if g["name"] == "default"]
        target.file_sets = [file_set["id"] for g in groups for file_set in g.get("fileSets", [])]
    elif result := event.get("testResult"):
        files = {file["name"]: _local(file) for file in result.get("testActionOutput", [])}
        cached = result.get("cachedLocally") or result.get("executionInfo", {}).get(
            "cachedRemotely"
        )
        attempt = Attempt(
            part=(identity.get("run", 1), identity.get("shard", 1)),
            number=identity.get("attempt", 1),
            status=result.get("status", "NO_STATUS"),
            seconds=float(result.get("testAttemptDuration", "0s").rstrip("s")),
            cached=bool(cached),
            log=files.get("test.log"),
            xml=files.get("test.xml"),
        )
        target.attempts.append(attempt)
    elif summary := event.get("testSummary"):
        target.status = summary.get("overallStatus", "NO_STATUS")
    elif event.get("aborted", {}).get("reason") == "SKIPPED":
        target.skipped = True


def _local(file: Event) -> Path | None:
    uri = file.get("uri", "")
    if not uri.startswith("file://"):
        return None
    # Bazel 7 quotes a path's own bytes. Later ones take each for a character, and quote its UTF-8.
    return Path(text(os.fsdecode(urllib.parse.unquote_to_bytes(uri.removeprefix("file://")))))
