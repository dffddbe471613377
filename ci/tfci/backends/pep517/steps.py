"""The steps that run the project's backend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal

from tfci.backends import Built, Sdist, pip_settings
from tfci.backends.pep517 import explain, requires
from tfci.backends.pep517.compiler_cache import CompilerCache, count_hits
from tfci.backends.pep517.guessed_version import check_version
from tfci.backends.pep517.inside.request import Exchange
from tfci.backends.pep517.recipe import Recipe, prepare
from tfci.backends.pep517.source import Source
from tfci.backends.requirements import Python
from tfci.base.errors import BuildError
from tfci.engine.command import SCRATCH, Command
from tfci.engine.graph import Maybe, Output
from tfci.engine.step import Needs, Reuse, Step, Work
from tfci.engine.store import Blob
from tfci.platforms import pythons
from tfci.settings.variables import Build
from tfci.toolchain.lock import PypiPackage

_NO_SDIST = f"An sdist is made without the hooks. For a release with none, set {Build.sdist}=0."
_LACKS_A_FILE = (
    "A release builds from the sdist. If the build passes without `release`, the sdist lacks a "
    "file: add it in MANIFEST.in, or in your backend's settings."
)


@dataclass(frozen=True, kw_only=True)
class _Answer:
    asked: tuple[str, ...]
    """The requirements that the backend named."""
    file: Blob | None = None
    """The wheel or the sdist. None if some of those were missing, or if no file was wanted."""
    libraries: tuple[Blob, ...] = ()


@dataclass(frozen=True, kw_only=True)
class _RunBackend(Step[_Answer]):
    reuse = Reuse.WITHIN_KIND

    source: Source
    recipe: Recipe
    requirements: tuple[Blob, ...]
    after_before_all: Path | None
    folder_name: str
    cache: CompilerCache | None
    makes: Literal["wheel", "sdist"] = "wheel"
    sdist: Blob | None = None
    only_ask: bool = False

    def commands(self) -> Sequence[Command]:
        return _commands(self.recipe)

    def run(self, work: Work) -> _Answer:
        exchange, source = Exchange(work.scratch), self.source
        repositories = [
            asdict(each) | {"pack": each.pack and str(work.take(each.pack))}
            for each in source.repositories
        ]
        request = replace(
            self.recipe.request(name=self.folder_name, subfolder=source.subfolder),
            archive=str(work.take(source.archive)),
            repositories=repositories,
            wheels=[
                str(work.take(wheel, work.scratch / "requires")) for wheel in self.requirements
            ],
            after_before_all=str(self.after_before_all or ""),
            makes=self.makes,
            sdist=str(work.take(self.sdist)) if self.sdist else "",
            only_ask=self.only_ask,
            bytecode=str(work.tool_cache or ""),
            slots=str(work.slots),
            jobs=work.runner.cpus,
            in_container=bool(work.runner.container_id),
            ccache=self.cache.variables(work) if self.cache else {},
        )
        prepare(exchange, request)
        try:
            if request.hooks:
                pip_settings.share(work, self.recipe.tools)
            status = work.attempt(self.commands()[-1])
        finally:
            exchange.forget_secrets()
        work.reproduce = ""  # The build folder is gone, so the way to repeat this is the run's own.
        count_hits(work, exchange)
        explain.check_build(work, exchange, status, subfolder=source.subfolder)

        asked = requires.checked(exchange.read_outcome().asked, "What the build backend asks for")
        file = next(exchange.wheel.glob("*"), None)
        if file is None or self.makes == "sdist":
            return _Answer(asked=asked, file=work.keep(file) if file else None)
        explain.check_extensions(
            work, exchange, file, subfolder=source.subfolder, may_fail=self.recipe.may_fail
        )
        libraries = tuple(map(work.keep, sorted(exchange.libraries.iterdir())))
        return _Answer(asked=asked, file=work.keep(file), libraries=libraries)


@dataclass(frozen=True, kw_only=True)
class _RunBackendAgain(_RunBackend):
    reuse = Reuse.NEVER


def _commands(recipe: Recipe) -> list[Command]:
    hooks = [
        replace(command, when=f"as {name}, started by the next line")
        for name, command in recipe.hooks().items()
    ]
    if hooks:
        hooks.insert(0, pip_settings.list_command(recipe.tools))
    return [*hooks, Command(recipe.start(SCRATCH))]


@dataclass(frozen=True, kw_only=True)
class _WithRequirements:
    needs: ClassVar[Needs] = Needs(cpus="compilers", memory=1 << 30, urgent=True)

    source: Output[Source]
    recipe: Recipe
    python: Python
    pins: tuple[PypiPackage, ...] = ()
    after_before_all: Path | None = None
    """A folder, empty when the run starts, in which one build leaves that hook's work to the next."""
    folder_name: str = "build"
    """Builds that run side by side need folders of their own."""
    cache: CompilerCache | None = None

    def commands(self) -> Sequence[Command]:
        return [*self.python.fetching, *_commands(self.recipe)]

    def _backend(self, work: Work, kind: type[_RunBackend] = _RunBackend) -> _RunBackend:
        return kind(
            source=work[self.source],
            recipe=self.recipe,
            requirements=self._fetch(work, ()),
            after_before_all=self.after_before_all,
            folder_name=self.folder_name,
            cache=self.cache,
        )

    def _fetch(self, work: Work, asked: Sequence[str]) -> tuple[Blob, ...]:
        wanted = tuple(sorted({*work[self.source].requires, *asked}))
        return requires.fetch(work, self.python, wanted, self.pins)

    def _make(self, work: Work, step: _RunBackend) -> Built:
        """Run the backend, and once more if it asks for more than pyproject.toml names. Few do."""
        answer = work.include(step)
        if answer.file is None:
            step = replace(step, requirements=self._fetch(work, answer.asked))
            answer = work.include(step)
        if answer.file is None:
            raise BuildError(
                f"The build backend keeps asking for more: {', '.join(answer.asked)}.",
                hint="Name those in build-system.requires of pyproject.toml.",
            )
        work.account.note = answer.file.name
        return Built(answer.file, step.requirements, answer.libraries)


@dataclass(frozen=True, kw_only=True)
class AskRequirements(_WithRequirements, Step[tuple[str, ...]]):
    """Gives all that a build needs: what pyproject.toml names, and what the backend adds."""

    def run(self, work: Work) -> tuple[str, ...]:
        answer = work.include(replace(self._backend(work), only_ask=True))
        return tuple(sorted({*work[self.source].requires, *answer.asked}))


@dataclass(frozen=True, kw_only=True)
class BuildSdist(_WithRequirements, Step[Sdist]):
    reuse = Reuse.WITHIN_KIND

    is_release: bool = False

    def run(self, work: Work) -> Sdist:
        try:
            built = self._make(work, replace(self._backend(work), makes="sdist"))
        except BuildError as error:
            raise BuildError(error.message, hint=f"{error.hint} {_NO_SDIST}".strip()) from error
        sdist = Sdist(built.wheel, built.requirements)
        work.report(check_version(sdist.version, work[self.source], is_release=self.is_release))
        return sdist


@dataclass(frozen=True, kw_only=True)
class BuildWheel(_WithRequirements, Step[Built]):
    reuse = Reuse.WITHIN_KIND

    earlier: tuple[Maybe[Built], ...] = ()
    """The builds for other Pythons. A pure wheel or an abi3 wheel among them may serve this one."""
    sdist: Output[Sdist] | None = None
    is_release: bool = False

    def run(self, work: Work) -> Built:
        if built := _first_that_suits(work, self.earlier, self.python.version):
            work.account.note = f"not built again: {built.wheel.name} suits this Python too"
            return built

        kind = _RunBackendAgain if self.reuse is Reuse.NEVER else _RunBackend
        sdist = work[self.sdist].archive if self.sdist else None
        try:
            built = self._make(work, replace(self._backend(work, kind), sdist=sdist))
        except BuildError as error:
            if sdist is None:
                raise
            raise BuildError(error.message, hint=f"{_LACKS_A_FILE} {error.hint}".strip()) from error
        version = built.wheel.name.split("-")[1]
        work.report(check_version(version, work[self.source], is_release=self.is_release))
        return replace(built, sdist_sha256=sdist.sha256 if sdist else "")


@dataclass(frozen=True, kw_only=True)
class RebuildWheel(BuildWheel):
    reuse = Reuse.NEVER


@dataclass(frozen=True, kw_only=True)
class ChooseWheel(Step[Built]):
    """After builds side by side, gives the wheel that builds in turn would have given."""

    needs = Needs(urgent=True)

    own: Output[Built]
    earlier: tuple[Maybe[Built], ...]
    python: str

    def run(self, work: Work) -> Built:
        if built := _first_that_suits(work, self.earlier, self.python):
            work.account.note = f"{built.wheel.name} of an earlier build suits this Python too"
            return built
        return work[self.own]


def _first_that_suits(work: Work, builds: Sequence[Maybe[Built]], python: str) -> Built | None:
    passed = filter(None, map(work.maybe, builds))
    return next((built for built in passed if suits(built.wheel.name, python)), None)


def suits(wheel_name: str, python: str) -> bool:
    """Say whether that CPython can install the wheel, given that its platform can."""
    from packaging import tags

    version = (3, pythons.minor(python))
    supported = [
        *tags.cpython_tags(version, abis=[pythons.abi_tag(python)], platforms=["any"]),
        *tags.compatible_tags(version, pythons.interpreter_tag(python), platforms=["any"]),
    ]
    *_, interpreters, abis, _ = wheel_name.split("-")
    return not tags.parse_tag(f"{interpreters}-{abis}-any").isdisjoint(supported)
