"""The `tfci` command: picks the subcommand, and turns every error into a message and a status."""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import FrameType, ModuleType

from tfci import __version__
from tfci.base.errors import EXIT_INTERRUPTED, MachineError, TfciError, UsageError, did_you_mean
from tfci.base.text import printable
from tfci.cli.context import Context

COMMANDS = {
    "wheel": "build, audit, size-check, install and test the wheel",
    "sdist": "make and check the source archive",
    "pycpp": "run the filtered Python and C++ suites",
    "any": "build, test or run chosen targets",
    "libtensorflow": "make and check the C library archive",
    "installer-wheel": "make wheels that only install the real one",
    "code-check": "run the linters and the build hygiene checks",
    "bisect": "find the first bad commit",
    "upload": "publish what passed",
    "matrix": "print the selected builds as JSON, for a CI service",
    "env": "show each setting, and where it was set",
    "audit": "check any wheel's contents, tag and size",
    "verify": "install and import any wheel, on old systems too",
    "doctor": "check the engine, disk, memory and toolchain",
    "shell": "enter the build environment",
    "remote-server": "run a shared cache and a worker on loopback",
    "clean": "show and free what tfci made",
    "lock": "add or update toolchain packages",
    "init": "set a project up for tfci",
    "completion": "print a shell completion script",
}
_RECORDED = ("wheel", "sdist", "pycpp", "any", "libtensorflow", "installer-wheel", "code-check")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def build_parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    """Return the parser. Only the modules of `commands` are imported, to keep start-up short."""
    parser = argparse.ArgumentParser(
        prog="tfci",
        description="Build, audit, test and release Python wheels, in a container.",
        epilog="Choose settings with TFCI, as in: TFCI=py311,linux_x86 tfci wheel",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"tfci {__version__}")
    parser.add_argument("--project", type=Path, metavar="DIR", help="the project's folder")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        if name in commands:
            _module(name).add_arguments(subparser)
    return parser


def _module(command: str) -> ModuleType:
    return importlib.import_module(f"tfci.cli.commands.{command.replace('-', '_')}")


def _dispatch(context: Context) -> int:
    argv = context.argv
    words = (w for i, w in enumerate(argv) if w[:1] != "-" and argv[i - 1 : i] != ["--project"])
    command = next(words, "")
    if command and command not in COMMANDS:
        hint = did_you_mean(command, COMMANDS, otherwise="See `tfci --help`.")
        raise UsageError(f"There is no command {command!r}.", hint=hint)
    try:
        return _run(command, context)
    except TfciError as error:
        _record_refusal(command, error, context)
        raise
    except SystemExit as stop:
        if stop.code:  # argparse has said why.
            _record_refusal(command, UsageError("The command line was refused."), context)
        raise


def _record_refusal(command: str, error: TfciError, context: Context) -> None:
    if command in _RECORDED and "--dry-run" not in context.argv:
        from tfci.cli.refusal import record_refusal  # It needs most of tfci, and `env` does not.

        record_refusal(command, error, context)


def _run(command: str, context: Context) -> int:
    argv, passed_on = context.argv, []
    # A command that declares `passed_on` gets all that follows `--` there, untouched.
    parser = build_parser([command])
    if command and "--" in argv and getattr(_module(command), "PASSES_ON", False):
        argv, passed_on = argv[: argv.index("--")], argv[argv.index("--") + 1 :]
    args, unknown = parser.parse_known_args(argv or ["--help"])
    if unknown:  # Such as Bazel's options, with a secret, when the `--` was forgotten.
        parser.error(context.mask(f"unrecognized arguments: {' '.join(unknown)}"))
    args.passed_on = passed_on
    args.build_whole_parser = lambda: build_parser(list(COMMANDS))
    context.project_dir, context.dry_run = args.project, getattr(args, "dry_run", False)
    if args.project and not args.project.is_dir():
        raise UsageError(
            f"{args.project} is not a folder.", hint="Give --project the project's root."
        )
    return int(_module(command).run(args, context))


def _interrupt(number: int, frame: FrameType | None) -> None:
    # A second signal must not cut short the clean-up that the first one starts.
    for stop in STOP_SIGNALS:
        signal.signal(stop, lambda *_: None)
    raise KeyboardInterrupt


def _collect_garbage_rarely() -> None:
    """Most of our objects are classes and functions, which live to the end.

    To search them for cycles, during the imports and again at exit, costs a tenth of a second.
    """
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None, *, from_checkout: bool = False) -> int:
    _collect_garbage_rarely()
    for stop in STOP_SIGNALS:
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # Honour nohup.
            signal.signal(stop, _interrupt)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    context = Context(dict(os.environ), Path(), list(sys.argv[1:] if argv is None else argv))
    context.from_checkout = from_checkout
    try:
        context.cwd = Path.cwd()
        status = _dispatch(context)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _report(MachineError.from_os_error(error), context)
    except TfciError as error:
        return _report(error, context)


def _report(error: TfciError, context: Context) -> int:
    lines = [f"tfci: error: {error.message}", *(f"  {line}" for line in error.hint.splitlines())]
    for line in context.mask("\n".join(lines)).splitlines():
        print(printable(line), file=sys.stderr)
    return error.exit_code
