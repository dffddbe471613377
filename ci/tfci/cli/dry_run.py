"""Prints a plan for `--dry-run`: each step as a comment, with its commands as a shell takes them."""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace

from tfci.base.text import printable
from tfci.engine.command import Command, Word, fill
from tfci.engine.plan import Plan
from tfci.runner.layout import Layout

WIDTH = 100
_INDENT = "    "
_SHELL_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")


def print_plan(plan: Plan, layout: Layout) -> None:
    for warning in plan.warnings:
        print(f"tfci: warning: {printable(layout.settings.mask(warning))}", file=sys.stderr)
    print(printable("\n".join(_lines(plan, layout))))


def _lines(plan: Plan, layout: Layout) -> Iterator[str]:
    """Each text is masked before it is wrapped, as a secret may have blanks."""
    mask, folders = layout.settings.mask, _folders(layout)
    for node in plan:
        does = f"{node.off_as} ({node.off})" if node.off else node.does
        yield from _comment(mask(f"{node.output.title}: {does}"))
        for command in () if node.off else node.step.commands():
            if remarks := ["on the host"] * command.on_host + [command.when] * bool(command.when):
                yield from _comment(mask(f"({', '.join(remarks)})"))
            yield wrap_command(mask(_with_names(command, folders).line({})))
        yield ""
    for note in plan.notes:
        yield from _comment(mask(f"Note. {note}"))
    yield from _comment(
        "A word in <> is a folder of the cache, such as a locked group, or is only known in a run. "
        f"The cache is {mask(str(layout.settings.cache.root))}."
    )


def _comment(text: str) -> list[str]:
    return textwrap.wrap(
        text,
        WIDTH,
        initial_indent="# ",
        subsequent_indent="#   ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def wrap_command(line: str) -> str:
    """Break a command between its words, with backslashes. A word that is too long stays whole."""
    first, *words = _SHELL_WORD.findall(line)
    lines = [first]
    for word in words:
        longer = f"{lines[-1]} {word}"
        if len(f"{longer} \\") <= WIDTH:
            lines[-1] = longer
        else:
            lines.append(f"{_INDENT}{word}")
    return " \\\n".join(lines)


def _folders(layout: Layout) -> dict[str, str]:
    """Return short names for the cache's folders, whose hashes would fill the lines."""
    folders = {layout.toolchain.prefix(group): group for group in layout.groups}
    folders |= {layout.support: "tfci", layout.work: "work"}
    names = {folder.as_uri(): f"file://<{name}>" for folder, name in folders.items()}
    return names | {str(folder): f"<{name}>" for folder, name in folders.items()}


def _with_names(command: Command, folders: Mapping[str, str]) -> Command:
    def shorten(word: Word) -> str:
        text = fill(word, {})
        for folder, name in folders.items():
            text = text.replace(folder, name)
        return text

    env = {name: shorten(value) for name, value in command.env.items()}
    return replace(command, argv=[shorten(word) for word in command.argv], env=env)
