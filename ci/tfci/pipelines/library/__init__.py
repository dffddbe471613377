"""The C library's pipeline: build the archive, unpack it, and use it as its users will."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tfci.backends.bazel.archive import add_archive, check_target
from tfci.backends.bazel.wheel import Bazel
from tfci.engine.graph import Output
from tfci.engine.store import Blob
from tfci.pipelines.checks import refuse_blind_build
from tfci.pipelines.collect import Gate, Outlet, replace_earlier
from tfci.pipelines.library import steps
from tfci.pipelines.library.systems import system_for
from tfci.pipelines.start import Pipeline, Request, start_bazel
from tfci.pipelines.version import version_suffix
from tfci.release.receipts import Receipt
from tfci.settings import Settings
from tfci.settings.variables import Library


def plan_library(request: Request) -> Pipeline[Bazel]:
    pipeline, settings = start_bazel(request), request.settings
    plan, layout, lane = pipeline.plan, pipeline.layout, pipeline.plan.lane()
    refuse_blind_build(layout, "the gates of a C library")
    _check_settings(settings)
    suffix = version_suffix(settings, layout.toolchain.environ)
    archive = add_archive(lane, pipeline.backend.workspace, suffix)
    gates, version = _add_gates(pipeline, archive, suffix)
    collect = steps.CollectArchive(
        archive=archive,
        version=version,
        gates=Gate.all_of(plan, gates),
        outlet=Outlet.of(layout, settings),
    )
    lane.add("collect", f"copy the archive, with its receipt, to {settings.output_dir}", collect)

    def is_replaced(receipt: Receipt) -> bool:
        """The archives of other targets and platforms stay: several runs may fill one folder."""
        ours = (Library.target, Library.suffix)
        return all(receipt.settings.get(each.name) == settings.text(each) for each in ours)

    replace_earlier(pipeline, f"*{settings.library.suffix}.tar.gz", is_replaced)
    return pipeline


def _check_settings(settings: Settings) -> None:
    check_target(settings)
    library = settings.library
    if not re.fullmatch(r"[\w.+-]*", library.suffix):
        hint = "Write it like -cpu-linux-x86_64."
        raise settings.refusal(Library.suffix, "cannot be part of a file name", hint=hint)
    hint = "Name a C program that calls the library."
    if library.test_program and not library.test_program.is_file():
        fault = f"names {library.test_program}, which is not a file"
        raise settings.refusal(Library.test_program, fault, hint=hint)
    if not library.test_program and settings.general.release:
        fault = "is empty, but a release needs every gate"
        raise settings.refusal(Library.test_program, fault, hint=hint)


def _add_gates(
    pipeline: Pipeline[Bazel], archive: Output[Blob], suffix: str
) -> tuple[Sequence[Output[object]], Output[steps.Usage]]:
    layout, add = pipeline.layout, pipeline.plan.lane().add
    settings, system = layout.settings, system_for(layout)
    folder = layout.work / "library"
    does = "unpack it, and find headers, a versioned library, licences and a pkg-config file"
    unpacked = add("contents", does, steps.Unpack(archive, folder, system, settings.output_dir))
    exports = add("exports", "see that it exports only C functions", steps.CheckExports(unpacked))
    does = "read the version and the compiler's flags from the archive"
    usage = add("pkg-config", does, steps.ReadPkgConfig(unpacked, folder, layout.tools, suffix))

    source = settings.library.test_program
    program = steps.UseLibrary(
        unpacked=unpacked,
        usage=usage,
        folder=folder,
        source=source or folder,
        shown=settings.project.show(source or folder),
        compiler=system.compiler(layout),
        start=None if system.cannot_run else system.start(layout, folder),
    )
    name, verb = ("link", "only compile") if system.cannot_run else ("program", "compile and run")
    off = "" if source else f"{Library.test_program} is empty"
    used = add(
        name, f"{verb} a C program against the unpacked archive", program, after=[exports], off=off
    )
    return [unpacked, exports, usage, used], usage
