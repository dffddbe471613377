"""All that the settings say of a build, and the request that tells it to the build environment."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tfci.backends.pep517 import inside
from tfci.backends.pep517.inside.request import FOLDER, Cross, Exchange, Outcome, Request
from tfci.backends.shell import shell_command
from tfci.engine.command import Command, Ref, Word
from tfci.runner.layout import Layout
from tfci.settings import Settings
from tfci.settings.variables import Build

BUILD_TOOLS = "build-tools"
_TREE = Ref(FOLDER.strip("<>")) / "project"
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); from inside.main import main; sys.exit(main())"
)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    python: Path
    tools: Path
    build_tools: Path
    cc: Path
    libraries: tuple[Path, ...]
    locked_packages: tuple[str, ...]
    cross: Cross | None
    users_image: bool
    keep_debug: bool
    before_all: str
    before: str
    environment: str
    config_settings: Mapping[str, list[str]]
    may_fail: tuple[str, ...]

    @classmethod
    def of(cls, layout: Layout, settings: Settings) -> Recipe:
        toolchain, build = layout.toolchain, settings.build
        libraries = [group for group in layout.wanted.built_with if group != "cc"]
        compiler, cross = "cc", None
        if layout.emulation and settings.target == layout.target:
            cross = Cross(
                machine=layout.target.machine,
                python=str(layout.target_python(settings.general.python)),
                emulator=str(layout.emulation.launcher),
                programs=[str(toolchain.prefix(group)) for group in libraries],
            )
            compiler = layout.for_target("cc")
            # A group with no variant can only be meant for its programs.
            libraries = [layout.for_target(g) for g in libraries if layout.for_target(g) != g]
        packages = {p.name for group in libraries for p in toolchain.lock.group(group).packages}
        return cls(
            python=layout.python(settings.general.python),
            tools=layout.tools,
            build_tools=toolchain.prefix(BUILD_TOOLS),
            cc=toolchain.prefix(compiler),
            libraries=tuple(map(toolchain.prefix, libraries)),
            locked_packages=tuple(sorted(packages)),
            cross=cross,
            users_image=settings.container.enabled and bool(settings.container.image),
            keep_debug=build.keep_debug,
            before_all=build.before_all.strip(),
            before=build.before.strip(),
            environment=build.environment,
            config_settings=_config_settings(settings),
            may_fail=build.may_fail,
        )

    def only_tools(self) -> Recipe:
        """Return the recipe without the project's hooks and variables."""
        return replace(self, environment="", before_all="", before="")

    def without_hooks(self) -> Recipe:
        """What hooks make is for one platform and one Python, and does not belong in an sdist."""
        return replace(self, before_all="", before="")

    def start(self, exchange: Path | Ref) -> list[Word]:
        """Return the command that does what `prepare` has asked for in that folder."""
        return [self.build_tools / "bin" / "python3", "-I", "-B", "-c", _START, exchange]

    def hooks(self, project: Word = _TREE) -> dict[str, Command]:
        texts = {"before-all": self.before_all, "before-build": self.before}
        return {name: self._shell(text, project) for name, text in texts.items() if text}

    def request(self, *, name: str, subfolder: str = ".", project: Path | None = None) -> Request:
        """`project` is given for a shell, which works on the checkout and not on a copy."""
        place = project or (_TREE if subfolder == "." else _TREE / subfolder)
        return Request(
            name=name,
            python=str(self.python),
            tools=str(self.tools),
            build_tools=str(self.build_tools),
            cc=str(self.cc),
            libraries=[str(prefix) for prefix in self.libraries],
            locked_packages=list(self.locked_packages),
            cross=self.cross,
            users_image=self.users_image,
            keep_debug=self.keep_debug,
            subfolder=subfolder,
            hooks={hook: _argv(command) for hook, command in self.hooks(place).items()},
            with_environment=[*_argv(self._shell('exec "$@"', place)), "bash"],
            config_settings=dict(self.config_settings),
        )

    def _shell(self, text: str, project: Word) -> Command:
        placeholders = {"project": project, "package": project}
        return shell_command(text, placeholders, cwd=_TREE, env={}, assignments=self.environment)


def prepare(exchange: Exchange, request: Request) -> None:
    """Put the request, and the programs that carry it out, where the build environment sees them."""
    programs = Path(inside.__file__).parent
    bytecode = shutil.ignore_patterns("__pycache__")
    shutil.copytree(programs, exchange.root / "inside", ignore=bytecode)
    exchange.write(request)
    exchange.write(Outcome())


def _argv(command: Command) -> list[str]:
    variables = Command(list(command.env.values())).words({})
    assignments = [f"{name}={value}" for name, value in zip(command.env, variables, strict=True)]
    return ["env", *assignments, *command.words({})]


def _config_settings(settings: Settings) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word in settings.build.config_settings:
        key, _, value = word.partition("=")
        if not key:
            raise settings.refusal(
                Build.config_settings, f"has {word!r}, which names no key", hint="Write KEY=VALUE."
            )
        found.setdefault(key, []).append(value)
    return found
