"""What tfci asks of a build, where the build's parts lie, and what it answers."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

SOURCE_DATE = 946684800
"""The date of the source files, and the one that a build takes for today."""
TREE_IN_BINARIES = "/project"
"""What `__FILE__` and debug information call the copy of the checkout."""
FOLDER = "<build folder>"
"""In the commands of a request, this stands for the build folder, which is chosen later."""


@dataclass(frozen=True, kw_only=True)
class Cross:
    """What a build needs to know of another processor."""

    machine: str
    python: str
    """The prefix of the target's Python, whose `python3` starts under qemu."""
    emulator: str
    """A program that runs a command, under qemu if need be."""
    programs: list[str]
    """The project's groups for this machine, of which the build gets only the programs."""


@dataclass(frozen=True, kw_only=True)
class Request:
    name: str
    """A part of the build folder's name, which keeps a shell out of the builds' way."""
    python: str
    tools: str
    build_tools: str
    cc: str
    libraries: list[str]
    """Like the four above, prefixes of groups: those that the project has added."""
    locked_packages: list[str] = field(default_factory=list)
    """The names of the packages in `libraries`."""
    cross: Cross | None = None
    users_image: bool = False
    keep_debug: bool = False
    archive: str = ""
    """A tar file of the checkout."""
    repositories: list[dict[str, Any]] = field(default_factory=list)
    subfolder: str = "."
    """Where the project lies in that archive."""
    makes: Literal["wheel", "sdist"] = "wheel"
    sdist: str = ""
    """A source archive, which takes the place of the checkout once the hooks have run."""
    wheels: list[str] = field(default_factory=list)
    """The build requirements."""
    hooks: dict[str, list[str]] = field(default_factory=dict)
    after_before_all: str = ""
    """A folder that keeps what that hook has made, so that it runs once for several builds."""
    with_environment: list[str] = field(default_factory=list)
    """A command that sets the project's variables, and then runs the words that are added to it."""
    config_settings: dict[str, list[str]] = field(default_factory=dict)
    only_ask: bool = False
    """Stop when the backend has said what else it needs."""
    slots: str = ""
    """The folder in which compilers wait for a CPU. Without one they start at once."""
    jobs: int = 1
    """The most compilers that can ever run at once."""
    bytecode: str = ""
    """A folder that keeps the bytecode of the build requirements for the next build."""
    is_for_tests: bool = False
    in_container: bool = False
    """Whether a process that is left running ends with the environment, at the latest."""
    ccache: dict[str, str] = field(default_factory=dict)
    """The variables that say where the compiler cache is. Without any there is none."""


@dataclass(kw_only=True)
class Outcome:
    folder: str = ""
    stage: str = "set-up"
    """What ran last, and so what failed: the name of a hook, or a stage of tfci's own."""
    asked: list[str] = field(default_factory=list)
    """The requirements that the backend named beyond those of pyproject.toml."""
    unmet: bool = False
    """Whether the build stopped because some of those are not installed."""
    error: str = ""


@dataclass(frozen=True)
class Exchange:
    """The folder that both tfci and the build see."""

    root: Path

    @property
    def wheel(self) -> Path:
        """The folder for the wheel, or the sdist."""
        return self.root / "wheel"

    @property
    def libraries(self) -> Path:
        """Shared libraries that the wheel needs, and that only the build had."""
        return self.root / "libraries"

    @property
    def compilations(self) -> Path:
        """A record of each call of the compiler. compiler.bash writes them."""
        return self.root / "compilations"

    @property
    def cache_log(self) -> Path:
        """ccache's account of each call."""
        return self.root / "ccache.log"

    @property
    def missing_packages(self) -> Path:
        """A line for each call of a package manager that named packages which the lock lacks."""
        return self.root / "missing-packages.txt"

    @property
    def log(self) -> Path:
        """What the backend printed."""
        return self.root / "backend.log"

    @property
    def pip_config(self) -> Path:
        return self.root / "pip.conf"

    def forget_secrets(self) -> None:
        """The folder of a failed build is kept, but not what may hold a token."""
        for file in (self.pip_config, self.root / "request.json"):
            file.unlink(missing_ok=True)

    def read_request(self) -> Request:
        fields = json.loads((self.root / "request.json").read_bytes())
        cross = fields.pop("cross")
        return Request(**fields, cross=cross and Cross(**cross))

    def read_outcome(self) -> Outcome:
        return Outcome(**json.loads((self.root / "outcome.json").read_bytes()))

    def write(self, message: Request | Outcome) -> None:
        name = type(message).__name__.lower()
        (self.root / f"{name}.json").write_text(json.dumps(asdict(message)))
