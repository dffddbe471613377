"""The linters of the lock's `lint` group. They change no file and keep no cache."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.base.errors import CheckError, MachineError
from tfci.base.files import write_text
from tfci.base.text import count
from tfci.engine import Command, Step, Word
from tfci.engine.job import Job
from tfci.runner.layout import Layout

_GROUP = "lint"
_COMPLAINED = 123
"""The status of xargs when the program ran, and failed."""
_SHELL_SCRIPT = re.compile(rb"#!.*[/ ](ba|da|k)?sh\b")
# These ask for `load` statements that only Bazel 9 needs.
_NATIVE_RULES = (
    "native-cc-binary native-cc-common native-cc-import native-cc-info native-cc-library "
    "native-cc-shared-library native-cc-test native-cc-toolchain native-py native-sh-binary "
    "native-sh-library native-sh-test"
)


@dataclass(frozen=True, kw_only=True)
class _Linter:
    name: str
    argv: Sequence[str]
    language: str
    names: str
    """A pattern for the names of its files."""
    configs: Sequence[str]
    fix: str
    needs_config: bool = False

    def takes(self, path: Path) -> bool:
        if re.fullmatch(self.names, path.name, re.DOTALL):
            return True
        if self.language != "shell" or path.suffix:
            return False
        with path.open("rb") as stream:
            return bool(_SHELL_SCRIPT.match(stream.readline(200)))


def _linters(root: Path) -> list[_Linter]:
    ruff = ["--no-cache", "--force-exclude", "--output-format=concise"]
    ruff_configs = ["pyproject.toml", "ruff.toml", ".ruff.toml"]
    warnings = ["--warnings=" + ",".join(f"-{name}" for name in _NATIVE_RULES.split())]
    if (root / ".buildifier.json").is_file():
        warnings = []
    return [
        _Linter(
            name="ruff check",
            argv=["ruff", "check", "--no-fix", "--no-fix-only", *ruff],
            language="Python",
            names=r".+\.pyi?",
            configs=ruff_configs,
            fix="`ruff check --fix` mends some of these.",
        ),
        _Linter(
            name="ruff format",
            argv=["ruff", "format", "--check", *ruff],
            language="Python",
            names=r".+\.pyi?",
            configs=ruff_configs,
            fix="Run `ruff format` on them.",
        ),
        _Linter(
            name="buildifier",
            argv=["buildifier", "--mode=check", "--lint=warn", *warnings],
            language="Bazel",
            names=r"(BUILD|WORKSPACE)(\.bazel)?|MODULE\.bazel|.+\.(bzl|BUILD)",
            configs=[".buildifier.json"],
            fix="Run `buildifier` on those marked `reformat`, and mend the warnings.",
        ),
        _Linter(
            name="shellcheck",
            argv=["shellcheck", "--format=gcc", "--external-sources"],
            language="shell",
            names=r".+\.(sh|bash)",
            configs=[".shellcheckrc"],
            fix="https://www.shellcheck.net/wiki/ explains each code.",
        ),
        _Linter(
            name="clang-format",
            argv=["clang-format", "--dry-run", "-Werror", "--ferror-limit=1"],
            language="C or C++",
            names=r".+\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp)",
            configs=[".clang-format", "_clang-format"],
            fix="Run `clang-format -i` on them.",
            needs_config=True,
        ),
    ]


def steps(layout: Layout, files: Sequence[str], changed: Collection[str] | None) -> list[Step]:
    """With `changed`, a linter sees only those files, unless its settings are among them."""

    def install(job: Job) -> None:
        with job.run.live.paused():
            job.record.note = "installed" if layout.toolchain.ensure(_GROUP) else "in the cache"

    lints = [_step(layout, linter, files, changed) for linter in _linters(layout.root)]
    off = "no file needs one" if all(step.off for step in lints) else ""
    return [Step(name="linters", does=f"install {_GROUP}", action=install, off=off), *lints]


def _step(
    layout: Layout, linter: _Linter, files: Sequence[str], changed: Collection[str] | None
) -> Step:
    def has_config(names: Collection[str]) -> bool:
        return any(os.path.basename(name) in linter.configs for name in names)

    lock = layout.settings.project.show(layout.settings.path("TFCI_TOOLCHAIN_LOCK"))
    chosen = [name for name in files if linter.takes(layout.root / name)]
    if changed is not None and lock not in changed and not has_config(changed):
        chosen = [name for name in chosen if name in changed]
    off = "" if chosen else f"no {linter.language} file{'' if changed is None else ' changed'}"
    if linter.needs_config and not has_config(files):
        off = f"the project has no {linter.configs[0]}"
    listing = layout.work / "code-check" / f"{linter.name.replace(' ', '-')}.files"
    program = layout.toolchain.prefix(_GROUP) / "bin" / linter.argv[0]
    xargs: list[Word] = [layout.tools / "bin" / "xargs", "--null", f"--arg-file={listing}"]
    command = Command([*xargs, program, *linter.argv[1:]])

    def action(job: Job) -> None:
        write_text(listing, "".join(f"./{name}\0" for name in chosen))
        job.record.note = count(len(chosen), "file")
        status = job.attempt(command)
        if status == _COMPLAINED:
            raise CheckError(f"{linter.name} found faults.", hint=linter.fix)
        if status:
            raise MachineError(f"{program} could not run to its end (exit status {status}).")

    does = f"check {count(len(chosen), f'{linter.language} file')}"
    return Step(
        name="lint", lane=linter.name, does=does, commands=[command], action=action, off=off
    )
