"""The gate that compiles every module of the final file."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends import WheelJob
from tfci.base.files import write_text
from tfci.base.findings import Finding
from tfci.base.text import count
from tfci.engine.command import SCRATCH, Command, Word
from tfci.engine.graph import Output
from tfci.engine.step import Step, Work
from tfci.engine.store import Blob
from tfci.pipelines.wheel.gates import WHEEL
from tfci.settings.variables import Gates

_KNOWN, _VERDICTS = SCRATCH / "known.txt", SCRATCH / "verdicts.json"


def add_compile(job: WheelJob, wheel: Output[Blob]) -> Output[None]:
    step = CompileModules(
        wheel=wheel,
        python=job.layout.python(job.python),
        script=job.layout.support / "glue" / "private" / "check_modules.py",
        not_modules=job.settings.gates.not_modules,
        afresh=job.afresh,
    )
    return job.lane.add("compile", f"compile every module with Python {job.python}", step)


@dataclass(frozen=True)
class _Compiled:
    """The hashes of the sources that compiled the last time. After an edit, nearly all are there."""

    hashes: str


@dataclass(frozen=True, kw_only=True)
class CompileModules(Step[None]):
    """An import reaches only a few modules, and an installer passes over those that are broken."""

    wheel: Output[Blob]
    python: Path
    script: Path
    not_modules: tuple[str, ...]
    afresh: bool

    def commands(self) -> Sequence[Command]:
        python = self.python / "bin" / "python3"
        argv: list[Word] = [python, "-I", "-S", self.script, WHEEL, _KNOWN, *self.not_modules]
        return [Command(argv, stdout=_VERDICTS)]

    def run(self, work: Work) -> None:
        work.provide(WHEEL, work.take(work[self.wheel]))
        question = (self.commands(), work[self.wheel].name)
        known = None if self.afresh else work.hint(question, _Compiled)
        write_text(Path(work.resolve(_KNOWN)), known.hashes if known else "")
        work.execute(self.commands()[0], failure="The wheel's modules cannot be read")
        verdicts = json.loads(Path(work.resolve(_VERDICTS)).read_bytes())
        compiled = " ".join(digest for _, digest, fault in verdicts if not fault)
        work.leave_hint(question, _Compiled(compiled))
        work.account.note = count(len(verdicts), "module")
        work.reproduce = ""
        fix = f"Mend it. If it is data and no module, name it in {Gates.not_modules}."
        work.report(
            Finding(rule="module-syntax", path=path, message=fault, fix=fix)
            for path, _, fault in verdicts
            if fault
        )
