"""What `tfci doctor` checks for this backend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tfci.backends.pep517.inside.request import Exchange
from tfci.backends.pep517.recipe import Recipe, prepare
from tfci.base.errors import MachineError
from tfci.engine.command import SCRATCH, Command
from tfci.engine.step import Reuse, Step, Work

_SCRIPT = """\
cd "$TMPDIR"
printf '#include <string>\\nint main() { return std::stoi("0"); }\\n' > trial.cc
c++ trial.cc -o trial && ./trial && c++ --version | sed 1q
"""


@dataclass(frozen=True)
class TryCompiler(Step[None]):
    reuse = Reuse.NEVER

    recipe: Recipe

    def commands(self) -> Sequence[Command]:
        return [Command([*self.recipe.start(SCRATCH), "bash", "-c", _SCRIPT])]

    def run(self, work: Work) -> None:
        plain = self.recipe.only_tools()
        prepare(Exchange(work.scratch), plain.request(name="doctor", project=work.scratch))
        if work.attempt(self.commands()[0]) != 0:
            work.check_disk()
            raise MachineError(
                "A C++ program cannot be compiled and run in the build folder.",
                hint="The build folder is in /tmp, which must be writable and not mounted noexec.",
            )
        work.account.note = work.log.last_lines(1)
