"""Where the tests of a project run: in a copy of its source, with the tools of a build at hand."""

from __future__ import annotations

import tarfile
from dataclasses import dataclass, replace
from pathlib import Path

from tfci.backends.pep517 import explain
from tfci.backends.pep517.inside import bytecode
from tfci.backends.pep517.inside.request import Exchange
from tfci.backends.pep517.recipe import Recipe, prepare
from tfci.backends.pep517.source import Source
from tfci.base.files import remove_tree
from tfci.engine.command import SCRATCH, Command
from tfci.engine.graph import Output
from tfci.engine.step import Work

_COPY = SCRATCH / "project"
_EXCHANGE = SCRATCH / "tools"


@dataclass(frozen=True)
class SourceCopy:
    source: Output[Source]
    recipe: Recipe

    @classmethod
    def of(cls, source: Output[Source], build: Recipe) -> SourceCopy:
        """The tests run none of the build's hooks, and set the project's variables themselves."""
        return cls(source, build.only_tools())

    def project(self, work: Work) -> Path:
        with tarfile.open(work.take(work[self.source].archive)) as archive:
            # tfci wrote it, and the project's links may point anywhere.
            archive.extraction_filter = lambda member, _: member
            archive.extractall(work.resolve(_COPY))
        return self._root(work)

    def _root(self, work: Work) -> Path:
        return Path(work.resolve(_COPY), work[self.source].subfolder)

    def share_bytecode(self, work: Work, site: Path, *, locked: Path, without: str) -> None:
        if work.tool_cache:
            bytecode.share(site, work.tool_cache, locked=locked, without=without)

    def around(self, command: Command) -> Command:
        only_for_builds = ["SOURCE_DATE_EPOCH", "PYTHONHASHSEED"]
        if not self.recipe.users_image:
            # The wheel must bring its libraries along, and not find those that it was built with.
            only_for_builds.append("LD_LIBRARY_PATH")
        without = [f"--unset={name}" for name in only_for_builds]
        return replace(
            command, argv=[*self.recipe.start(_EXCHANGE), "env", *without, *command.argv]
        )

    def attempt(self, work: Work, command: Command) -> int:
        exchange = Exchange(Path(work.resolve(_EXCHANGE)))
        remove_tree(exchange.root)
        request = self.recipe.request(name="tests", project=self._root(work))
        in_container = bool(work.runner.container_id)
        prepare(exchange, replace(request, is_for_tests=True, in_container=in_container))
        status = work.attempt(command)
        # The tools' folder is gone, so the way to repeat this is the run's own.
        work.reproduce = ""
        # With status 0 it only asks whether the command wanted packages that the lock lacks.
        explain.check_build(work, exchange, 0, subfolder=work[self.source].subfolder)
        return status
