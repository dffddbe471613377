"""`tfci remote-server`: a cache and a worker on loopback, until the command is stopped."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
import tempfile
from pathlib import Path

from tfci.backends.bazel.launcher import job_count
from tfci.backends.bazel.remote import server
from tfci.base.errors import MachineError, UsageError
from tfci.base.files import locked, remove_tree
from tfci.cli.context import Context
from tfci.platforms import DEFAULT, TARGETS, this_machine
from tfci.runner.agent import limits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, help="by default a free one")
    parser.add_argument(
        "--dir", type=Path, help="keep the cache here; by default it ends with the server"
    )
    parser.add_argument(
        "--jobs", type=int, help="actions at a time; by default one a CPU; 0 starts no worker"
    )
    parser.epilog = "It prints the settings for clients. Ctrl-C or `kill PID` stops it."


def run(args: argparse.Namespace, context: Context) -> int:
    here = this_machine()
    if here is None or not here.can_serve_builds:
        raise MachineError(
            f"The server runs only on {TARGETS[DEFAULT].title}.",
            hint="Start it on such a machine, and reach its port through an SSH tunnel.",
        )
    if not 0 <= args.port < 65536:
        raise UsageError(f"--port {args.port} is not a port.", hint="Give one from 1 to 65535.")
    jobs = job_count(*limits()) if args.jobs is None else args.jobs
    if not 0 <= jobs <= 4096:
        raise UsageError(f"--jobs {jobs} is out of range.", hint="Give a number from 0 to 4096.")
    if args.dir and args.dir.exists() and not args.dir.is_dir():
        raise UsageError(f"--dir {args.dir} is not a folder.", hint="Name one, new or old.")

    def in_use() -> None:
        raise UsageError(f"Another server uses {args.dir}.", hint="Stop it, or change --dir.")

    with contextlib.ExitStack() as stack:
        toolchain = stack.enter_context(contextlib.closing(context.toolchain()))
        toolchain.ensure(server.GROUP)
        folder = Path(args.dir or tempfile.mkdtemp(prefix="tfci-remote-")).resolve()
        if not args.dir:
            stack.callback(remove_tree, folder)
        stack.enter_context(locked(folder / "server.lock", on_wait=in_use))
        port, prefix = server.free_port(args.port), toolchain.prefix(server.GROUP)
        process = stack.enter_context(server.running(prefix, folder, port, jobs=jobs))
        url = f"grpc://{server.HOST}:{port}"
        try:
            names = ["CACHE", "EXECUTOR"] if jobs else ["CACHE"]
            print("export", *(f"TFCI_REMOTE_{name}_URL={url}" for name in names), flush=True)
            print(f"tfci: serving. Stop with Ctrl-C or `kill {os.getpid()}`.", file=sys.stderr)
            process.wait()
        except KeyboardInterrupt:
            return 0
        raise server.failure(f"ended by itself, with status {process.returncode}", folder)
