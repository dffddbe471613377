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
from tfci.engine.command import SCRATCH, Command, Word
from tfci.engine.graph import Output
from tfci.engine.plan import Plan
from tfci.engine.step import Reuse, Step, Work
from tfci.pipelines.start import InstallToolchain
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


def add_steps(
    plan: Plan, layout: Layout, files: Sequence[str], changed: Collection[str] | None
) -> None:
    """With `changed`, a linter sees only those files, unless its settings are among them."""
    lints = [_add(plan, layout, linter, files, changed) for linter in _linters(layout.root)]
    off = "no file needs one" if all(plan.node(lint).off for lint in lints) else ""
    plan.first("linters", f"install {_GROUP}", InstallToolchain(layout, [_GROUP]), off=off)


def _add(
    plan: Plan,
    layout: Layout,
    linter: _Linter,
    files: Sequence[str],
    changed: Collection[str] | None,
) -> Output[None]:
    def has_config(names: Collection[str]) -> bool:
        return any(os.path.basename(name) in linter.configs for name in names)

    lock = layout.settings.project.show(layout.settings.toolchain.lock)
    chosen = [name for name in files if linter.takes(layout.root / name)]
    if changed is not None and lock not in changed and not has_config(changed):
        chosen = [name for name in chosen if name in changed]
    off = "" if chosen else f"no {linter.language} file{'' if changed is None else ' changed'}"
    if linter.needs_config and not has_config(files):
        off = f"the project has no {linter.configs[0]}"
    step = Lint(linter, chosen, layout.toolchain.prefix(_GROUP), layout.tools)
    does = f"check {count(len(chosen), f'{linter.language} file')}"
    return plan.lane(linter.name).add("lint", does, step, off=off)


@dataclass(frozen=True)
class Lint(Step[None]):
    reuse = Reuse.NEVER  # Only the linter knows which settings and other files it reads.

    linter: _Linter
    files: Sequence[str]
    prefix: Path
    tools: Path

    def commands(self) -> Sequence[Command]:
        xargs: list[Word] = [self.tools / "bin" / "xargs", "--null"]
        xargs.append((SCRATCH / "files").within("--arg-file={}"))
        program, *options = self.linter.argv
        return [Command([*xargs, self.prefix / "bin" / program, *options])]

    def run(self, work: Work) -> None:
        write_text(work.scratch / "files", "".join(f"./{name}\0" for name in self.files))
        work.account.note = count(len(self.files), "file")
        status = work.attempt(self.commands()[0])
        if status == _COMPLAINED:
            raise CheckError(f"{self.linter.name} found faults.", hint=self.linter.fix)
        if status:
            raise MachineError(
                f"{self.linter.name} could not run to its end (exit status {status})."
            )
