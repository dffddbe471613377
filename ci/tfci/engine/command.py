"""A command, as data. `--dry-run` prints the same objects that a run executes."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path


@dataclass(frozen=True)
class Ref:
    """A value that only the running step knows. It is put into `template` at the first `{}`."""

    name: str
    template: str = "{}"

    def within(self, template: str) -> Ref:
        """Return this word as a part of a longer one, as in `WHEEL.within("--file={}")`."""
        return Ref(self.name, template.replace("{}", self.template, 1))

    def __truediv__(self, child: str) -> Ref:
        return Ref(self.name, f"{self.template}/{child}")


Word = str | Path | Ref
SCRATCH = Ref("scratch")
"""The step's own folder, which is empty when it starts."""
RUN_FOLDER = Ref("run folder")


def fill(word: Word, known: Mapping[str, str]) -> str:
    if isinstance(word, Ref):
        return word.template.replace("{}", known.get(word.name, f"<{word.name}>"), 1)
    return str(word)


@dataclass(frozen=True)
class Command:
    argv: Sequence[Word]
    cwd: Path | Ref | None = None
    """By default the project's root."""
    env: Mapping[str, Word] = field(default_factory=dict)
    """In PATH, `{PATH}` stands for the usual one."""
    stdout: Path | Ref | None = None
    """A file that takes the output in place of the log."""
    on_host: bool = False
    """Run with the caller's own environment, and not in the build environment."""
    when: str = ""
    """The condition, in words, if the step does not always run this command."""
    reporting: Sequence[Word] = ()
    """The words of `argv` that only serve our reports, which a user need not repeat."""

    def words(self, known: Mapping[str, str]) -> list[str]:
        return [fill(word, known) for word in self.argv]

    def without_reporting(self) -> Command:
        return replace(self, argv=[word for word in self.argv if word not in self.reporting])

    def line(self, known: Mapping[str, str]) -> str:
        variables = [f"{name}={fill(value, known)}" for name, value in self.env.items()]
        if variables:
            return shlex.join(["env", *variables, *self.words(known)])
        return shlex.join(self.words(known))
