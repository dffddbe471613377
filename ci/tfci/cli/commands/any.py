"""`tfci any`: chosen targets or a script, with every upload and cache push off."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import signal
from dataclasses import replace

from tfci.backends.bazel import read_only
from tfci.base.errors import UsageError, did_you_mean
from tfci.cli.context import Context
from tfci.cli.launch import launch, make_request
from tfci.cli.suite_arguments import add_suite_arguments, launch_suite, suite_options
from tfci.pipelines.disarm import disarm
from tfci.pipelines.suite import plan_build_or_run, plan_suite

PASSES_ON = True
_MODES = ("test", "build", "run")
_ANY_VARIABLES = ("TF_ANY_SCRIPT", "TF_ANY_EXTRA_ENV")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="by default TF_ANY_TARGETS")
    parser.add_argument("--mode", choices=_MODES, help="by default TF_ANY_MODE, or else test")
    add_suite_arguments(parser)


def run(args: argparse.Namespace, context: Context) -> int:
    environ = context.environ
    extra_envs = environ.get("TF_ANY_EXTRA_ENV", "")
    context = context.with_variables(**disarm(environ, context.project(), extra_envs=extra_envs))
    mode = args.mode or environ.get("TF_ANY_MODE") or "test"
    if mode not in _MODES:
        hint = did_you_mean(mode, _MODES, otherwise=f"Choose from {', '.join(_MODES)}.")
        raise UsageError(f"TF_ANY_MODE={mode} is not a mode.", hint=hint)
    script = "" if args.targets else environ.get("TF_ANY_SCRIPT", "")
    if (script or mode != "test") and (
        args.list or args.changed_since or args.failed or args.shard
    ):
        raise UsageError(
            "--list, --changed-since, --failed and --shard choose among tests.",
            hint="Use them with targets, in the mode test.",
        )
    if script:
        return _script(script, args, context)
    targets = args.targets or environ.get("TF_ANY_TARGETS", "").split()
    if not targets and not args.passed_on:
        raise UsageError(
            "There is nothing to build, test or run.",
            hint="Name targets, as in `tfci any //some:test`, or set TF_ANY_TARGETS or TF_ANY_SCRIPT.",
        )
    arguments = _arguments(context, [targets, args.passed_on])
    request = replace(make_request(args, context), arguments=arguments)
    if mode == "test":
        return launch_suite(plan_suite(request, suite_options(args)), args, context)
    args.verbose |= mode == "run"  # The program's output is what was asked for.
    return launch(plan_build_or_run(request, mode), args, context)


def _arguments(context: Context, parts: list[list[str]]) -> list[str]:
    """Join the parts, each of which may have a `--`. Bazel wants `-//pattern` after one."""
    before: list[str] = []
    after: list[str] = []
    for words in parts:
        ends = (i for i, word in enumerate(words) if re.fullmatch(r"--|-(//|@|:).*", word))
        cut = next(ends, len(words))
        before += words[:cut]
        after += words[cut + (words[cut : cut + 1] == ["--"]) :]
    options, _ = read_only.options(context.settings(), before)
    return [*options, *(["--", *after] if after else [])]


def _script(script: str, args: argparse.Namespace, context: Context) -> int:
    settings = context.settings()
    path = next((p for p in (settings.root / script, context.cwd / script) if p.is_file()), None)
    if path is None or not os.access(path, os.X_OK):
        raise UsageError(
            f"TF_ANY_SCRIPT={script} is not an executable file.",
            hint="Give its path from the project's root, such as ci/wheel.sh.",
        )
    argv = [str(path), *(["--", *args.passed_on] if args.passed_on else [])]
    if args.dry_run:
        print(f"# script: on the host, with TFCI={settings.listing} and every upload off")
        print(settings.mask(shlex.join(argv)))
        return 0
    os.chdir(settings.root)
    environ = {k: v for k, v in context.environ.items() if k not in _ANY_VARIABLES}
    # It is no step: it may be a driver, which takes the checkout's lock and writes its own record.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execve(argv[0], argv, environ)
    except OSError as error:
        raise UsageError(
            f"TF_ANY_SCRIPT: cannot run {argv[0]}: {error.strerror}.",
            hint="Check its #! line, and that its lines do not end in CRLF.",
        ) from error
