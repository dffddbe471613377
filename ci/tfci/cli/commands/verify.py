"""`tfci verify`: installs and imports any wheel, on old systems too."""

from __future__ import annotations

import argparse
import contextlib
import json
import math
import shlex
import textwrap
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from tfci.audit import ReleaseFiles, audit_folder, audit_release, release_files
from tfci.base.errors import CheckError, MachineError, UsageError
from tfci.base.findings import errors
from tfci.base.text import count, one_line
from tfci.cli.context import Context
from tfci.verify import (
    CHECKS,
    Check,
    VerifyOptions,
    VerifyReport,
    verify_release,
    verify_wheel,
    worst,
)

SCHEMA_VERSION = 1
_VERDICTS = {
    "passed": "passed",
    "partial": "passed in part: not all that the wheel promises could be tried",
    "not run": "NOT VERIFIED: a check could not run",
    "failed": "FAILED",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        type=Path,
        metavar="WHEEL",
        help="a wheel, or a release's wheels or folder; their code is run on this machine",
    )
    add("--json", action="store_true", help="print JSON")
    add("--python", default="", metavar="3.X", help="by default the oldest that the wheel accepts")
    add(
        "--import",
        dest="imports",
        action="append",
        default=[],
        metavar="MODULE",
        help="a module to import, in place of those found in the wheel (may be repeated)",
    )
    add(
        "--skip",
        action="append",
        default=[],
        metavar="MODULE",
        help="a module or a pattern to leave out, with all below it (may be repeated)",
    )
    add("--code", default="", help="Python code to run after the imports, in every check")
    add("--checks", default=",".join(CHECKS), metavar="LIST", help="some of %(default)s")
    add("--pip-args", default="", metavar="OPTIONS", help="such as --pip-args='--find-links dist'")
    add(
        "--timeout",
        type=float,
        default=VerifyOptions.timeout,
        metavar="SECONDS",
        help="for one import, or for the code (default: %(default)s)",
    )
    add("--strict", action="store_true", help="exit with 3 if a check could only run in part")


def run(args: argparse.Namespace, context: Context) -> int:
    options = _options(args)
    is_release = len(args.paths) > 1 or args.paths[0].is_dir()

    def say(text: str) -> None:
        if not args.json:
            print(context.mask(text), flush=True)

    def show(check: Check) -> None:
        say(_as_text(check))

    context.need_packages()
    with contextlib.closing(context.toolchain()) as toolchain:
        if is_release:
            files = release_files(args.paths)
            if not files.wheels:
                raise UsageError("There is no wheel to verify.", hint="Build one from the sdist.")
            agreement = _agreement(args.paths, files)
            reports = []
            for report in verify_release(files.wheels, options, toolchain, on_check=show):
                say(f"{_verdict(report, options)}\n")
                reports.append(report)
            status = worst([agreement.status, *(report.status for report in reports)])
            show(agreement)
            say(f"{_tally(reports)}. The release: {_VERDICTS[status]}")
            body = {"checks": [asdict(agreement)], "wheels": [_as_json(item) for item in reports]}
            value: dict[str, object] = {"status": status, **body}
        else:
            report = verify_wheel(args.paths[0], options, toolchain, on_check=show)
            say(_verdict(report, options))
            status, value = report.status, _as_json(report)
    if args.json:
        print(context.mask(json.dumps({"schema_version": SCHEMA_VERSION, **value}, indent=2)))
    if status == "failed":
        return CheckError.exit_code
    if status == "not run" or (args.strict and status == "partial"):
        return MachineError.exit_code
    return 0


def _options(args: argparse.Namespace) -> VerifyOptions:
    if not (math.isfinite(args.timeout) and args.timeout > 0):
        raise UsageError(f"{args.timeout:g} is not a timeout.", hint="Give seconds above 0.")
    try:
        pip_args = tuple(shlex.split(args.pip_args))
    except ValueError as error:
        raise UsageError(f"--pip-args: {error}.", hint="Quote it as for a shell.") from error
    return VerifyOptions(
        python=args.python,
        imports=tuple(args.imports),
        only_imports=bool(args.imports),
        skip=tuple(args.skip),
        code=args.code,
        pip_args=pip_args,
        checks=tuple(args.checks.replace(",", " ").split()),
        timeout=args.timeout,
    )


def _agreement(paths: list[Path], files: ReleaseFiles) -> Check:
    total = len(files.wheels) + len(files.sdists)
    if total == 1:
        return Check(name="release", status="not applicable", summary="it has only one file")
    is_folder = len(paths) == 1
    findings = (
        audit_folder(paths[0]) if is_folder else audit_release([*files.wheels, *files.sdists])
    )
    if errors(findings):
        return Check(name="release", status="failed", summary="its files differ", findings=findings)
    summary = f"compared {total} files"
    return Check(name="release", status="passed", summary=summary, findings=findings)


def _tally(reports: list[VerifyReport]) -> str:
    statuses = Counter(report.status for report in reports)
    parts = ", ".join(f"{number} {status}" for status, number in statuses.items())
    return f"{count(len(reports), 'wheel')}: {parts}"


def _verdict(report: VerifyReport, options: VerifyOptions) -> str:
    python = f" on Python {report.python}" if report.python else ""
    left_out = [name for name in CHECKS if name not in options.checks]
    unasked = f" (not asked for: {', '.join(left_out)})" if left_out else ""
    return f"{one_line(report.file)}{python}: {_VERDICTS[report.status]}{unasked}"


def _as_json(report: VerifyReport) -> dict[str, object]:
    return {"status": report.status, **asdict(report)}


def _as_text(check: Check) -> str:
    lines = [f"{check.name:<8}{check.status:<16}{one_line(check.summary)}"]
    for item in check.findings:
        first, _, rest = str(item).partition("\n")
        lines += [
            f"  {item.severity} {first}",
            textwrap.indent(rest, "    | "),
            f"    fix: {item.fix}",
        ]
    return "\n".join(filter(None, lines))
