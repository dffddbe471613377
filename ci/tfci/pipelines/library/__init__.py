"""The C library's pipeline: build the archive, unpack it, and use it as its users will."""

from __future__ import annotations

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.bazel.invoke import bazel_command, build_one_file
from tfci.backends.bazel.suite import Suite
from tfci.base.errors import UsageError
from tfci.base.files import copy_file, remove_tree, sha256_file
from tfci.base.text import count
from tfci.engine import Command, Ref, Step, Word, output
from tfci.engine.job import Job, Run
from tfci.pipelines.collect import collect, refresh_release_files
from tfci.pipelines.library import contents, symbols
from tfci.pipelines.library.systems import LIBRARY_DIR, system_for
from tfci.pipelines.version import version_options
from tfci.release import receipts
from tfci.runner.layout import Layout
from tfci.settings import Settings
from tfci.settings.official import facts
from tfci.settings.variables import PLATFORM

_TARGET, _SUFFIX, _PROGRAM = "TFCI_LIB_TARGET", "TFCI_LIB_SUFFIX", "TFCI_LIB_TEST_PROGRAM"
_EXTENSION = ".tar.gz"
_ARCHIVE, _SHA256, _VERSION = Ref("archive"), Ref("sha256"), Ref("version")
_PC_FILE = Ref("pkg-config file")


def _official_configs(settings: Settings) -> dict[str, str]:
    """In the `ci/official` layout, a config for each of Bazel's verbs stands for the target."""
    by_platform = {} if settings.text(_TARGET) else facts(settings.project).library_configs
    return next((c for p, c in by_platform.items() if settings.text(PLATFORM).startswith(p)), {})


def check_settings(settings: Settings) -> None:
    def refuse(name: str, fault: str, hint: str) -> UsageError:
        return UsageError(f"{settings.values[name].origin}: {name} {fault}.", hint=hint)

    if not settings.text(_TARGET) and not _official_configs(settings):
        raise refuse(_TARGET, "is empty", "Set it to the target that builds the .tar.gz.")
    if not re.fullmatch(r"[\w.+-]*", settings.text(_SUFFIX)):
        raise refuse(_SUFFIX, "cannot be part of a file name", "Write it like -cpu-linux-x86_64.")
    hint = "Name a C program that calls the library."
    if settings.text(_PROGRAM) and not settings.path(_PROGRAM).is_file():
        raise refuse(_PROGRAM, f"names {settings.path(_PROGRAM)}, which is not a file", hint)
    if not settings.text(_PROGRAM) and settings.on("TFCI_RELEASE_ENABLE"):
        raise refuse(_PROGRAM, "is empty, but a release needs every gate", hint)


@dataclass(frozen=True)
class Library:
    layout: Layout
    version_suffix: str

    @property
    def _folder(self) -> Path:
        return self.layout.work / "library"

    @property
    def _unpacked(self) -> Path:
        return self._folder / "unpacked"

    def _survey(self) -> contents.Contents:
        return contents.survey(self._unpacked, system_for(self.layout))

    def steps(self) -> list[Step]:
        gates = [self._contents(), self._exports(), self._pkg_config(), self._program()]
        return [*self._tests(), self._build(), *gates, self._collect(gates)]

    def clear_earlier(self, run: Run) -> None:
        """The archives of other targets and platforms stay: several runs may fill one folder."""
        settings = run.settings

        def is_replaced(receipt: receipts.Receipt) -> bool:
            return all(receipt.settings.get(n) == settings.text(n) for n in (_TARGET, _SUFFIX))

        output.move_aside(
            settings.output_dir, f"*{settings.text(_SUFFIX)}{_EXTENSION}", is_replaced
        )
        refresh_release_files(run)

    @property
    def _options(self) -> list[str]:
        return [*version_options(self.version_suffix), *self.layout.bazel_args]

    def _tests(self) -> list[Step]:
        settings = self.layout.settings
        if not (config := _official_configs(settings).get("test")):
            return []
        arguments = [f"--config={config}", *self._options]
        suite = Suite(settings, "test", arguments, config=config, profile="profile-tests")

        def action(job: Job) -> None:
            suite.run_whole(job)

        commands = [*suite.selecting, *suite.running]
        return [Step(name="tests", does=f"run {config}", commands=commands, action=action)]

    def _build(self) -> Step:
        settings, config = (
            self.layout.settings,
            _official_configs(self.layout.settings).get("build"),
        )
        wanted = (
            [f"--config={config}"] if config else [settings.text(_TARGET), "--verbose_failures"]
        )
        command = bazel_command(settings, "build", [*wanted, *self._options])

        def action(job: Job) -> None:
            # That config builds several archives, one of which is named like the command.
            ending = (job.run.record.pipeline if config else "") + _EXTENSION
            built = build_one_file(job, command, ending, _TARGET)
            name = built.name.removesuffix(_EXTENSION) + settings.text(_SUFFIX) + _EXTENSION
            # Another target may have made a file of this name.
            output.move_aside(settings.output_dir, glob.escape(name), lambda _: True)
            refresh_release_files(job.run)
            remove_tree(self._folder)
            copy_file(built, self._folder / name)
            job.provide(_ARCHIVE, self._folder / name)
            job.provide(_SHA256, sha256_file(self._folder / name))

        does = "build the archive with Bazel"
        return Step(name="build", does=does, commands=[command], action=action)

    def _contents(self) -> Step:
        def action(job: Job) -> None:
            job.report(contents.unpack(job.path(_ARCHIVE), self._unpacked))
            found = self._survey()
            job.report(contents.check(found))
            job.provide(_PC_FILE, f"./{found.pc_files[0]}")
            job.provide(LIBRARY_DIR, f"./{found.libraries[0].parent}")
            job.record.note = f"{found.libraries[0].name}, {count(len(found.headers), 'header')}"

        does = "unpack it, and find headers, a versioned library, licences and a pkg-config file"
        return Step(name="contents", does=does, action=action)

    def _exports(self) -> Step:
        def action(job: Job) -> None:
            exports = self._survey().exports()
            job.report(symbols.check_exports(exports))
            job.record.note = count(len(symbols.functions(exports)), "function")

        return Step(name="exports", does="see that it exports only C functions", action=action)

    def _pkg_config(self) -> Step:
        def ask(*options: str, into: str) -> Command:
            # conda-forge's `pkg-config` is a wrapper that adds the machine's own folders.
            program = self.layout.tools / "bin" / "pkg-config.bin"
            return Command(
                [program, "--define-prefix", "--print-errors", *options, _PC_FILE],
                cwd=self._unpacked,
                env={"PKG_CONFIG_LIBDIR": "./lib/pkgconfig:./share/pkgconfig"},
                stdout=self._folder / into,
            )

        commands = [ask("--modversion", into="version"), ask("--cflags", "--libs", into="flags")]

        def action(job: Job) -> None:
            for command in commands:
                job.execute(command, failure="The pkg-config file cannot be used")
            version, flags = (
                (self._folder / name).read_text(errors="replace").strip()
                for name in ("version", "flags")
            )
            pc_file = str(job.path(_PC_FILE))
            job.report(
                [
                    *contents.check_version(pc_file, version, self.version_suffix),
                    *contents.check_flags(pc_file, flags, self._unpacked),
                ]
            )
            job.provide(_VERSION, version)
            job.record.note = f"version {version}"

        does = "read the version and the compiler's flags from the archive"
        return Step(name="pkg-config", does=does, commands=commands, action=action)

    def _program(self) -> Step:
        settings, system = self.layout.settings, system_for(self.layout)
        source, program = self._folder / "program.c", self._folder / system.program
        options = ["-Werror=implicit-function-declaration", f"@{self._folder / 'flags'}"]
        argv: list[Word] = [*system.compiler(self.layout), source, *options, "-o", program]
        build = Command(argv, cwd=self._unpacked)
        start = [] if system.cannot_run else [system.start(self.layout, program, self._unpacked)]

        def action(job: Job) -> None:
            # Away from the checkout, it can include only the archive's headers.
            copy_file(settings.path(_PROGRAM), source)
            shown = settings.project.show(settings.path(_PROGRAM))
            job.execute(build, failure=f"{shown} cannot be built against the archive")
            job.report(symbols.check_use(system.read(program), shown, self._survey().exports()))
            for command in start:
                job.execute(command, failure=f"{shown} fails against the archive")
            job.record.note = shown if start else f"{shown} built, and NOT run: {system.cannot_run}"

        return Step(
            name="program" if start else "link",
            does=f"{'compile and run' if start else 'only compile'} a C program against the unpacked archive",
            commands=[build, *start],
            action=action,
            off="" if settings.text(_PROGRAM) else f"{_PROGRAM} is empty",
        )

    def _collect(self, gates: Sequence[Step]) -> Step:
        settings = self.layout.settings

        def action(job: Job) -> None:
            collect(
                job,
                job.path(_ARCHIVE),
                settings,
                sha256=job.run.outputs[_SHA256.name],
                version=job.run.outputs[_VERSION.name],
                gates={gate.name: "off" if gate.off else "passed" for gate in gates},
            )

        does = f"copy the archive, with its receipt, to {settings.output_dir}"
        return Step(name="collect", does=does, action=action)
