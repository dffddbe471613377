"""Has bash evaluate the env files, and returns who read and set what, in order.

`evaluate.bash` sends events of four NUL-terminated fields: `enter` and `leave` a file; `command`
with its file, line and text; `value` for each variable that the command named; `refuse` for a
file that cannot be loaded; and at the end `final` for every variable, and `finished`.
"""

from __future__ import annotations

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base import resources
from tfci.base.errors import MachineError, UsageError, did_you_mean
from tfci.base.secrets import Masker
from tfci.settings.project import Project

TIME_LIMIT = 30
_ASSIGNMENT = re.compile(r"(?:(?:export|readonly|declare|typeset)\s+(?:-\w+\s+)*)?(\w+)(\+?)=")
_PLAIN_ASSIGNMENT = re.compile(r"\w+\+?=")
_READ = re.compile(r"\$\{?[#!]?(\w+)")
_BASH_ERROR = re.compile(r"^/dev/fd/9: (?:[\w ]+: )?line (\d+): (.*)$", re.MULTILINE)
_REFUSALS = {
    "deep": ("is sourced more than 16 levels deep", "Remove the `source` line that loops."),
    "large": ("is larger than 64 KiB", "Check that it is an env file, or split it."),
    "binary": ("holds NUL bytes, as UTF-16 text does", "Save it as UTF-8."),
}


@dataclass
class Command:
    """One simple command of an env file."""

    top: int
    """The index of the file in `TFCI` that it belongs to, directly or through `source`."""
    place: str
    text: str
    reads: set[str]
    target: str = ""
    """The variable on the left of `=`, whatever its name."""
    assigns: dict[str, str] = field(default_factory=dict)
    """The `TFCI_*` values that it gave, before exported ones were put back."""


@dataclass
class Trace:
    commands: list[Command] = field(default_factory=list)
    final: dict[str, str] = field(default_factory=dict)
    output: str = ""


def evaluate(
    files: Sequence[Path], project: Project, environ: Mapping[str, str], fixed: Sequence[str]
) -> Trace:
    """Load `files` over `environ`, in which the variables named by `fixed` cannot be changed."""
    events, said = _run_bash(files, project, environ, fixed)
    trace, known = Trace(output=said), dict(environ)
    stack: list[str] = []
    top = -1
    for event, first, second, third in zip(*[iter(events)] * 4, strict=False):
        if event == "enter":
            top += not stack
            stack.append(project.show(project.root / first))
        elif event == "leave":
            stack.pop()
        elif event == "command":
            # bash gives the last line of an assignment that spans several.
            line = int(second) - (third.count("\n") if _PLAIN_ASSIGNMENT.match(third) else 0)
            trace.commands.append(_command(top, f"{stack[-1]}:{max(line, 1)}", third))
        elif event == "value":
            command = trace.commands[-1]
            if first == command.target or second != known.get(first, ""):
                command.assigns[first] = second
            if first not in fixed:
                known[first] = second
        elif event == "final":
            trace.final[first] = second
        elif event == "refuse":
            where = f"{trace.commands[-1].place}: " if stack else ""
            raise _refusal(first, second, where, project)
        elif event == "finished":
            return trace
    error = _failure(trace, stack[-1] if stack else "bash", said)
    texts = {f"command {index}": command.text for index, command in enumerate(trace.commands)}
    mask = Masker.for_values({**known, **texts, "said": said})
    raise UsageError(mask(error.message), hint=error.hint)


def _command(top: int, place: str, text: str) -> Command:
    command = Command(top, place, text, set(_READ.findall(text)))
    if assignment := _ASSIGNMENT.match(text):
        command.target = assignment[1]
        if assignment[2]:
            command.reads.add(command.target)
    return command


def _run_bash(
    files: Sequence[Path], project: Project, environ: Mapping[str, str], fixed: Sequence[str]
) -> tuple[list[str], str]:
    script = Path(__file__).with_suffix(".bash")
    folders = (project.envs, project.envs if project.official else resources.ENVS)
    try:
        bash = subprocess.Popen(
            ["bash", "--noprofile", "--norc", script, *folders, " ".join(fixed), *files],
            cwd=project.root,
            env={k: v for k, v in environ.items() if k not in ("BASH_ENV", "SHELLOPTS")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise MachineError(
            f"Cannot run bash, which reads the env files: {error.strerror}.", hint="Install bash."
        ) from error
    with bash:
        try:
            events, said = bash.communicate(timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            os.killpg(bash.pid, signal.SIGKILL)
            raise UsageError(
                f"The env files were still running after {TIME_LIMIT} s.",
                hint="An env file should only set variables. Look for a loop or a slow command.",
            ) from None
        except KeyboardInterrupt:
            os.killpg(bash.pid, signal.SIGKILL)
            raise
    return os.fsdecode(events).split("\0"), said.decode(errors="replace")[-4000:]


def _refusal(reason: str, file: str, where: str, project: Project) -> UsageError:
    if reason == "missing":
        hint = "Give a path from the project's root, or the name of an env file."
        return UsageError(
            f"{where}cannot read {file}.",
            hint=did_you_mean(os.path.basename(file), project.env_names(), otherwise=hint),
        )
    cause, fix = _REFUSALS[reason]
    return UsageError(f"{where}{project.show(project.root / file)} {cause}.", hint=fix)


def _failure(trace: Trace, file: str, said: str) -> UsageError:
    if found := _BASH_ERROR.search(said):
        hint = "Env files are bash: check the quotes, and that each `if` and `case` is closed."
        if "not found" in found[2] or "No such file" in found[2]:
            hint = 'Write NAME=value with no blank around "=", and quote a value that has blanks.'
        return UsageError(f"{file}:{found[1]}: {found[2]}", hint=hint)
    place, text = (
        (trace.commands[-1].place, trace.commands[-1].text) if trace.commands else (file, "")
    )
    return UsageError(
        f"{place}: loading stopped at `{text.partition(chr(10))[0][:200]}`.\n{said}".rstrip(),
        hint="Correct that line, or leave the file out of TFCI.",
    )
