"""Takes the caller's package index into the build environment, for a pip that runs there."""

from __future__ import annotations

import ast
import urllib.parse
from collections.abc import Mapping
from pathlib import Path

from tfci.base.network import pip_environment
from tfci.base.process import capture
from tfci.engine.command import SCRATCH, Command
from tfci.engine.step import Work
from tfci.toolchain import Toolchain, pypi

_SHARED = ("index-url", "extra-index-url", "no-index", "find-links", "trusted-host", "proxy")
_SECTIONS = ("global", "install", ":env:")
"""Of pip's configuration. A later one overrides an earlier."""


def list_command(tools: Path) -> Command:
    """The command of `share`, which a step that calls it must declare."""
    argv = [*pypi.pip(tools), "config", "list"]
    when = "if pip is to run in the build environment"
    return Command(argv, on_host=True, stdout=SCRATCH / "pip.conf", when=when)


def share(work: Work, tools: Path) -> Path:
    """Return a file for PIP_CONFIG_FILE. It may hold a password, so remove it after use."""
    work.execute(list_command(tools), failure="pip cannot read its configuration")
    file = work.scratch / "pip.conf"
    file.chmod(0o600)
    file.write_text(as_config(file.read_text()))
    return file


def read(toolchain: Toolchain) -> str:
    """Return the text of that file, outside a step."""
    argv = list_command(toolchain.prefix("tools")).words({})
    env = pip_environment(toolchain.environ)
    return as_config(capture(argv, what="`pip config list`", env=env))


def as_config(listing: str) -> str:
    """Turn what `pip config list` prints into a pip.conf that only says where packages are."""
    found = dict(line.split("=", 1) for line in listing.splitlines() if "=" in line)
    values = {
        option: " ".join(ast.literal_eval(found[f"{section}.{option}"]).split())
        for section in _SECTIONS
        for option in _SHARED
        if f"{section}.{option}" in found
    }
    return "[global]\n" + "".join(f"{option} = {value}\n" for option, value in values.items())


def local_folders(environ: Mapping[str, str]) -> list[Path]:
    """Return the folders of packages that pip's variables name, which a container must see."""
    folders = []
    for name in ("PIP_FIND_LINKS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
        for word in environ.get(name, "").split():
            if word.startswith("file://"):
                word = urllib.parse.unquote(word.removeprefix("file://"))
            if Path(word).is_absolute() and Path(word).is_dir():
                folders.append(Path(word))
    return folders
