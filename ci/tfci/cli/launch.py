"""Runs a pipeline's plan, and leaves a true record of it however it ends."""

from __future__ import annotations

import argparse
import contextlib
import datetime
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from tfci import __version__
from tfci.backends import Backend
from tfci.base.errors import EXIT_INTERRUPTED, MachineError
from tfci.base.files import locked
from tfci.base.git import describe_source
from tfci.cli.context import Context
from tfci.cli.dry_run import print_plan
from tfci.cli.finish import finish
from tfci.cli.warm_up import warming_up
from tfci.engine import output
from tfci.engine.log import StepLog
from tfci.engine.record import RunRecord
from tfci.engine.scheduler import Scheduler, enter_steps
from tfci.engine.shared import Shared
from tfci.engine.store import Store
from tfci.housekeeping import limits
from tfci.pipelines import weakenings
from tfci.pipelines.start import Pipeline, Request
from tfci.report.live import Live
from tfci.settings import Settings
from tfci.settings.departures import uncommitted_hooks
from tfci.settings.variables import Upload
from tfci.source.watch import Watch

# How long the reading of the source waits for the toolchain's check. It must not wait for a whole
# install, or an edit during that time would go unseen.
_TOOLCHAIN_CHECK_SECONDS = 0.05


def add_pipeline_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="print the steps, and run nothing")
    parser.add_argument("--force", action="store_true", help="reuse no earlier gate or test result")
    parser.add_argument("-v", "--verbose", action="store_true", help="show all output as it comes")
    parser.epilog = "What follows -- is passed to Bazel."


def make_request(args: argparse.Namespace, context: Context) -> Request:
    settings = context.settings()
    if sys.version_info < (3, 11):
        context.need_packages()  # For tomli, as planning a run reads the project's TOML files.
    return Request(
        name=args.command,
        settings=settings,
        toolchain=context.toolchain(),
        arguments=args.passed_on,
        force=getattr(args, "force", False),
        dry_run=context.dry_run,
    )


def launch(pipeline: Pipeline[Backend], args: argparse.Namespace, context: Context) -> int:
    """Run the plan, or print it for `--dry-run`. Return the exit status."""
    plan, layout, settings = pipeline.plan, pipeline.layout, pipeline.layout.settings
    if args.dry_run:
        print_plan(plan, layout)
        return 0
    out = settings.output_dir
    with contextlib.ExitStack() as stack:
        live = stack.enter_context(Live(context.environ, verbose=args.verbose))
        settings.cache.create()
        output.create_output_dir(out)
        waiting = f"Waiting for another tfci run in {settings.project.checkout}..."
        for lock in (out / output.LOCK, settings.cache.lock_file(layout.work, "run")):
            stack.enter_context(locked(lock, on_wait=lambda: live.say(waiting)))
        for foreign in output.foreign_reports(out):
            raise output.clash(foreign)
        plan.check_output()
        stack.callback(layout.toolchain.close)
        began, now = time.monotonic(), datetime.datetime.now(datetime.timezone.utc)
        record = RunRecord(
            id=output.run_id(plan.name, now),
            pipeline=plan.name,
            tfci_version=__version__,
            started=now.isoformat(timespec="seconds"),
            settings=settings.shown(),
            notes=[*plan.warnings, *plan.notes],
        )
        shared = Shared(
            record=record,
            folder=output.begin_run(out, record.id),
            scratch=layout.work / "scratch",
            store=Store(settings.cache.store),
            mask=settings.mask,
            observer=live,
            resources=stack,
            force=args.force,
            is_release=settings.general.release,
            time_limit=settings.general.step_timeout,
            program=_program(settings, context),
        )
        record.command = shared.tfci_line(*context.command_line)
        enter_steps(plan, shared)
        status = EXIT_INTERRUPTED
        script = (shared.folder / "script.log").open("wb", buffering=0)
        with script, contextlib.suppress(KeyboardInterrupt):
            try:
                status = _run(pipeline, shared, script)
                if status != EXIT_INTERRUPTED:
                    record.notes += limits.enforce(
                        settings, context.toolchain, record, shared.folder
                    )
            except OSError as error:
                record.notes.append(MachineError.from_os_error(error).message)
                status = MachineError.exit_code
        record.seconds = round(time.monotonic() - began, 3)
        return finish(record, shared.folder, status, settings, live, context.environ)


def _run(pipeline: Pipeline[Backend], shared: Shared, script: BinaryIO) -> int:
    settings, record = pipeline.layout.settings, shared.record
    scheduler = Scheduler(pipeline.plan, shared, script)
    log = StepLog([script], settings.mask)
    log.say(f"$ {record.command}")
    for name, value in record.settings.items():
        if value:
            log.say(f"{name}={value!r}  # {settings.values[name].origin}")
    output.save_record(output.masked(record, settings.mask), shared.folder)
    output.show_as_latest(shared.folder, settings.output_dir)
    pipeline.plan.prepare()
    with settings.cache.using(settings.cache.store):
        with ThreadPoolExecutor(1) as pool:
            if settings.root in settings.output_dir.parents:
                # The source is read while the set-up waits for the engine. Beside the toolchain's
                # check, the two threads would mostly pass the GIL to and fro.
                pool.submit(shared.awaits_engine.wait, _TOOLCHAIN_CHECK_SECONDS)
                shared.watching = pool.submit(_describe_source, pipeline, record)
            else:
                shared.watching = pool.submit(_describe_source, pipeline, record)
                shared.watching.result()  # The container's probe then puts a file into the source.
            status = scheduler.set_up()
        shared.watching.result()  # It may have failed.
        if status:
            return status
        assert shared.runner is not None, "the set-up has made it"
        has_html = settings.general.index_html
        with warming_up(pipeline.plan, scheduler, shared.runner, has_html=has_html):
            return scheduler.run()


def _describe_source(pipeline: Pipeline[Backend], record: RunRecord) -> Watch | None:
    """Only a receipt needs more than what `git status` says, which takes longer to find out."""
    settings = pipeline.layout.settings
    root, environ = settings.root, pipeline.layout.toolchain.environ
    if not pipeline.plan.makes_artifacts:
        record.source = describe_source(root, environ, output_dir=settings.output_dir)
        return None
    ours = [f for f in (settings.output_dir, settings.cache.root) if not root.is_relative_to(f)]
    is_export = settings.project.export is not None
    watch = Watch(root, environ, ours=ours, is_export=is_export)
    record.source = watch.source
    if record.source.commit:
        record.weakenings += weakenings.of_settings(settings, watch, environ)
        for hook in uncommitted_hooks(settings, is_committed=watch.holds):
            watch.call_dirty(f"{hook} is not in the commit, and may change the source")
    return watch


def _program(settings: Settings, context: Context) -> str:
    """Return what a user would type to start tfci with these settings."""
    shown = settings.shown()
    variables = {"TFCI": settings.listing} if settings.listing else {}
    of_upload = {variable.name for variable in Upload.variables()}
    for name, value in settings.values.items():
        if value.origin == "exported" and name not in of_upload:
            variables[name] = shown[name]
    words = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    has_driver = context.from_checkout and (settings.root / "ci" / "tfci.sh").exists()
    return " ".join([*words, "ci/tfci.sh" if has_driver else "tfci"])
