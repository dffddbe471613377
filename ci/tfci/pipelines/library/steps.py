"""The gates of the C library. They work in one unpacked folder, so none is ever reused."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.base.files import copy_file, remove_tree, write_text
from tfci.base.text import count
from tfci.engine.command import SCRATCH, Command, Ref, Word
from tfci.engine.graph import Output
from tfci.engine.step import Reuse, Step, Work
from tfci.engine.store import Blob
from tfci.pipelines.collect import COLLECTING, Gate, Outlet, refresh_release_files
from tfci.pipelines.library import contents, symbols
from tfci.pipelines.library.contents import Contents
from tfci.pipelines.library.systems import LIBRARY_DIR, PROGRAM, System
from tfci.release import owned

_PC_FILE = Ref("pkg-config file")


@dataclass(frozen=True)
class Unpack(Step[Contents]):
    reuse = Reuse.NEVER

    archive: Output[Blob]
    folder: Path
    system: System
    output_dir: Path

    def run(self, work: Work) -> Contents:
        archive = work[self.archive]
        # Another target may have made a file of this name, which only now is known.
        earlier = self.output_dir / archive.name
        owned.check_free(earlier, same_as=archive.sha256)
        owned.move_aside([earlier] if owned.receipt_of(earlier) else [])
        owned.check_release_files(self.output_dir)
        refresh_release_files(self.output_dir, work.runner.toolchain.lock)
        remove_tree(self.folder)
        work.report(contents.unpack(work.take(archive), self.folder))
        found = contents.survey(self.folder, self.system)
        work.report(contents.check(found))
        work.account.note = f"{found.libraries[0].name}, {count(len(found.headers), 'header')}"
        return found


@dataclass(frozen=True)
class CheckExports(Step[None]):
    reuse = Reuse.NEVER

    unpacked: Output[Contents]

    def run(self, work: Work) -> None:
        exports = work[self.unpacked].exports()
        work.report(symbols.check_exports(exports))
        work.account.note = count(len(symbols.functions(exports)), "function")


@dataclass(frozen=True)
class Usage:
    version: str
    flags: str


@dataclass(frozen=True)
class ReadPkgConfig(Step[Usage]):
    reuse = Reuse.NEVER

    unpacked: Output[Contents]
    folder: Path
    tools: Path
    version_suffix: str

    def commands(self) -> Sequence[Command]:
        # conda-forge's `pkg-config` is a wrapper that adds the machine's own folders.
        program = self.tools / "bin" / "pkg-config.bin"
        questions = {"version": ["--modversion"], "flags": ["--cflags", "--libs"]}
        return [
            Command(
                [program, "--define-prefix", "--print-errors", *options, _PC_FILE],
                cwd=self.folder,
                env={"PKG_CONFIG_LIBDIR": "./lib/pkgconfig:./share/pkgconfig"},
                stdout=SCRATCH / name,
            )
            for name, options in questions.items()
        ]

    def run(self, work: Work) -> Usage:
        pc_file = str(work[self.unpacked].pc_files[0])
        work.provide(_PC_FILE, f"./{pc_file}")
        for command in self.commands():
            work.execute(command, failure="The pkg-config file cannot be used")
        version, flags = (
            (work.scratch / name).read_text(errors="replace").strip()
            for name in ("version", "flags")
        )
        work.report(
            [
                *contents.check_version(pc_file, version, self.version_suffix),
                *contents.check_flags(pc_file, flags, self.folder),
            ]
        )
        work.account.note = f"version {version}"
        return Usage(version, flags)


@dataclass(frozen=True, kw_only=True)
class UseLibrary(Step[None]):
    reuse = Reuse.NEVER

    unpacked: Output[Contents]
    usage: Output[Usage]
    folder: Path
    source: Path
    shown: str
    compiler: Sequence[Word]
    start: Command | None

    def commands(self) -> Sequence[Command]:
        options: list[Word] = ["-Werror=implicit-function-declaration"]
        options.append((SCRATCH / "flags").within("@{}"))
        argv = [*self.compiler, SCRATCH / "program.c", *options, "-o", PROGRAM]
        return [Command(argv, cwd=self.folder), *([self.start] if self.start else [])]

    def run(self, work: Work) -> None:
        found = work[self.unpacked]
        program = work.scratch / found.system.program
        work.provide(PROGRAM, program)
        work.provide(LIBRARY_DIR, f"./{found.libraries[0].parent}")
        # Away from the checkout, it can include only the archive's headers.
        copy_file(self.source, work.scratch / "program.c")
        write_text(work.scratch / "flags", work[self.usage].flags)
        failure = f"{self.shown} cannot be built against the archive"
        work.execute(self.commands()[0], failure=failure)
        work.report(symbols.check_use(found.system.read(program), self.shown, found.exports()))
        if self.start:
            work.execute(self.start, failure=f"{self.shown} fails against the archive")
            work.account.note = self.shown
        else:
            work.account.note = f"{self.shown} built, and NOT run: {found.system.cannot_run}"


@dataclass(frozen=True, kw_only=True)
class CollectArchive(Step[None]):
    reuse = Reuse.NEVER
    needs = COLLECTING

    archive: Output[Blob]
    version: Output[Usage]
    gates: Sequence[Gate]
    outlet: Outlet

    def run(self, work: Work) -> None:
        records = work.upstream
        gates = {gate.output.name: gate.status(records[gate.output]) for gate in self.gates}
        version = work[self.version].version
        self.outlet.deliver(work, work[self.archive], version=version, gates=gates)
