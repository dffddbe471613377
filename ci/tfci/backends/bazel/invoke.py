"""Runs Bazel, and says why it failed."""

from __future__ import annotations

import contextlib
import gzip
import json
import re
import zlib
from pathlib import Path

from tfci.backends.bazel import events
from tfci.backends.bazel.client import EVENTS
from tfci.backends.bazel.remote import grpc_log, unavailable
from tfci.backends.bazel.version import release_of
from tfci.base.diagnostics import first_error
from tfci.base.errors import FULL_DISK_HINT, BuildError, MachineError, TfciError, UsageError
from tfci.base.network import NETWORK_HINT
from tfci.base.sizes import format_size
from tfci.base.text import shorten
from tfci.engine.command import Command
from tfci.engine.log import mask_gzipped
from tfci.engine.record import ActionRecord
from tfci.engine.step import Work

TESTS_FAILED, NO_TESTS = 3, 4
_MACHINE_FAULTS = {
    8: "was interrupted from outside",
    9: "could not take its lock",
    32: "met a fault outside this machine",
    34: "could not use the remote cache or executor",
    36: "met a fault of this machine",
    37: "crashed, or its server was killed",
    38: "could not publish its build events",
    39: "lost files from the remote cache",
}


def run_bazel(work: Work, command: Command) -> tuple[int, events.Build]:
    """Return Bazel's exit status and events, and add its figures to the run's record."""
    path = Path(work.resolve(EVENTS))
    path.unlink(missing_ok=True)
    profiles = [
        Path(word.partition("=")[2])
        for word in map(work.resolve, command.reporting)
        if word.startswith("--profile=")
    ]
    try:
        status = work.attempt(command)
        build = events.read(path)
    finally:
        path.unlink(missing_ok=True)
        for profile in profiles:  # It quotes URLs, and what actions say of themselves.
            mask_gzipped(profile, work.mask)
    _check_release(work, release_of(build.release))
    if fault := build.remote_fault or grpc_log.refusal(build.options):
        cause = work.mask(fault)
        work.report(
            [unavailable(f"The remote cache failed, and Bazel went on without it: {cause}")]
        )
    stats = work.stats
    stats.executed += build.executed
    stats.cache_hits += build.cache_hits
    stats.remote_hits += build.remote_hits
    stats.remote_executed += build.remote_executed
    if build.executed:
        stats.slowest += [action for profile in profiles for action in _actions(profile)]
    return status, build


def _check_release(work: Work, answered: str) -> None:
    """A wrapper may start a Bazel of its own choice, and the receipt would then name another."""
    for tool in work.run.record.tools:
        if tool.name == "bazel" and answered[:1].isdigit() and answered != tool.version:
            raise UsageError(
                f"Bazel {tool.version} was chosen, but Bazel {answered} answered.",
                hint="Let the workspace's tools/bazel start $BAZEL_REAL, or set "
                "BAZELISK_SKIP_WRAPPER=true.",
            )


def _actions(profile: Path) -> list[ActionRecord]:
    actions = []
    # Bazel writes one trace event a line. An interrupted profile just ends early.
    with (
        contextlib.suppress(OSError, EOFError, ValueError, zlib.error),
        gzip.open(profile) as stream,
    ):
        for line in stream:
            if b'"cat":"action processing"' in line:
                event = json.loads(line.rstrip(b",\n"))
                actions.append(ActionRecord(name=event["name"], seconds=event.get("dur", 0) / 1e6))
    return actions


def explain_failure(work: Work, status: int, build: events.Build) -> TfciError:
    """Return the error for a Bazel that failed other than by a failing test."""
    said = ""
    if build.failed_actions:
        said = _head(build.failed_actions[0].stderr)
        work.excerpt = "\n".join(line[:400] for line in work.mask(said).splitlines()[:30])
    problems = "\n".join([said, work.log.tail, *build.problems])
    if "No space left on device" in problems:
        return MachineError("The disk is full.", hint=FULL_DISK_HINT)
    killed = [
        a
        for a in build.failed_actions
        if a.exit_code in (9, 137) or "Killed signal" in _head(a.stderr)
    ]
    if killed or status in (33, -9, 137):
        runner = work.runner
        victim = f"The compiler or tool that built {killed[0].label}" if killed else "Bazel"
        return MachineError(
            f"{victim} was killed, which is what the kernel does when memory runs out: "
            f"{runner.jobs} jobs shared {format_size(runner.memory)}.",
            hint=f"Give the build more memory, or set TFCI_BAZEL_JOBS={max(1, runner.jobs // 2)}.",
        )
    # A fault among the modules ends Bazel before it has any event to tell of it.
    causes = build.problems or re.findall(r"^ERROR: (.+)", work.log.tail, re.MULTILINE)
    detail = causes[0].strip().partition("\n")[0] if causes else ""
    # Of a chain of loads, only the last is told: the whole would push the cause out of sight.
    detail = re.sub(r"(at \S+:[0-9]+:[0-9]+: )+", r"\1", detail)
    detail = re.sub(r"(com\.google|java)\.[\w.$]+: ", "", detail)[:600]  # Java's class names.
    if "accessing registry" in detail:
        return MachineError(f"Bazel could not reach a registry. {detail}", hint=NETWORK_HINT)
    if status in _MACHINE_FAULTS:
        return MachineError(
            f"Bazel {_MACHINE_FAULTS[status]} (exit status {status}). {detail}".strip()
        )
    if any("Error downloading" in problem for problem in build.problems):
        return MachineError(f"Bazel could not download a repository. {detail}", hint=NETWORK_HINT)
    if status in (2, 127):
        return UsageError(
            f"Bazel refused its command line. {detail}".strip(),
            hint="Check TFCI_BAZEL_COMMON_ARGS, what follows `--`, and that .bazelrc has each config.",
        )
    if build.failed_actions:
        action = build.failed_actions[0]
        failure = f"{action.label} failed to build ({action.mnemonic})"
        if diagnostic := first_error(work.mask(said)):
            work.excerpt = diagnostic.excerpt
            return BuildError(f"{failure}: {shorten(str(diagnostic), 600)}")
        return BuildError(f"{failure}.")
    return BuildError(f"The build failed. {detail}".strip())


def _head(path: Path | None) -> str:
    with contextlib.suppress(OSError):
        if path is not None:
            with path.open("rb") as stream:
                return stream.read(64 << 10).decode(errors="replace")
    return ""
