"""`tfci audit`: checks any wheel, sdist or folder of them. It reads no settings."""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from tfci.audit import (
    AuditOptions,
    audit_folder,
    audit_release,
    audit_sdist,
    audit_wheel,
    release_files,
    size,
    view,
)
from tfci.audit.rules import RULES, apply_waivers, in_order, require_known
from tfci.base.errors import UsageError
from tfci.base.findings import Finding, errors
from tfci.base.sizes import parse_size
from tfci.base.text import one_line
from tfci.cli.context import Context
from tfci.platforms.capabilities import architectures


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "wheels",
        nargs="*",
        type=Path,
        metavar="WHEEL",
        help="wheels, sdists, or folders that each hold a release",
    )
    add("--json", action="store_true", help="print JSON")
    add("--plat", default="", metavar="TAG", help="a platform tag that the contents must earn")
    add(
        "--cuda",
        default="",
        metavar="LIST",
        help="the GPU code to demand, such as sm_80,compute_90",
    )
    add("--size-limit", metavar="SIZE", help="the most that a wheel may weigh, such as 240M")
    add(
        "--baseline",
        type=Path,
        metavar="OLD.whl",
        help="report growth and vanished modules since this wheel",
    )
    add("--growth-limit", default="", metavar="SIZE", help="the most growth, such as 2M or 5%%")
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="LIB",
        help="a library, or a pattern, that a dependency provides (may be repeated)",
    )
    add(
        "--not-module",
        action="append",
        default=[],
        metavar="PATTERN",
        help="paths of .py files that are data, and need not compile (may be repeated)",
    )
    add(
        "--waive",
        action="append",
        default=[],
        metavar="RULE",
        help="turn a rule's errors into warnings (may be repeated)",
    )
    add("--all", action="store_true", help="print every finding, not the first few of each rule")
    add("--list-rules", action="store_true", help="print the rules and exit")


def run(args: argparse.Namespace, context: Context) -> int:
    if args.list_rules:
        print("\n".join(f"{name:<21}{text}" for name, text in sorted(RULES.items())))
        return 0
    if not args.wheels:
        raise UsageError("No wheel was given.", hint="Run `tfci audit dist`.")
    options = AuditOptions(
        plat=args.plat,
        exclude=_words(args.exclude),
        waive=_words(args.waive),
        not_modules=tuple(args.not_module),
        cuda_architectures=architectures(args.cuda),
    )
    require_known(options.waive)
    limit = None if args.size_limit is None else parse_size(args.size_limit)
    files = release_files(args.wheels)
    # The quick checks come first, so that a mistyped path does not cost the audit of the others.
    sized = [
        size.check_size(path, limit=limit, baseline=args.baseline, growth_limit=args.growth_limit)
        for path in files.wheels
    ]
    context.need_packages()
    # The threads that inflate need the GIL between blocks, and by default wait 5 ms for it.
    sys.setswitchinterval(0.0001)
    across = apply_waivers(_across_files(args.wheels), options.waive)

    def with_shared(path: Path, findings: list[Finding]) -> list[Finding]:
        return in_order([*findings, *(item for item in across if item.path == one_line(path.name))])

    failed, wheels, sdists = False, [], []
    for path, findings in zip(files.wheels, sized, strict=True):
        report = audit_wheel(path, options)
        findings = with_shared(path, [*report.findings, *apply_waivers(findings, options.waive)])
        report = replace(report, findings=findings)
        failed |= bool(errors(findings))
        changes = size.changes(path, args.baseline) if args.baseline else None
        if args.json:
            wheels.append(view.as_json(report, changes))
        else:
            print("\n".join(view.as_text(report, changes, full=args.all)), flush=True)
    for path in files.sdists:
        findings = with_shared(path, audit_sdist(path, options))
        failed |= bool(errors(findings))
        if args.json:
            sdists.append(view.sdist_as_json(path, findings))
        else:
            print("\n".join(view.sdist_as_text(path, findings, full=args.all)), flush=True)
    if args.json:
        whole = {"schema_version": view.SCHEMA_VERSION, "wheels": wheels, "sdists": sdists}
        print(json.dumps(whole, indent=2))
    return int(failed)


def _across_files(given: list[Path]) -> list[Finding]:
    """Compare the files within each folder, and then all that have one name and version."""
    files = release_files(given)
    paths = [*files.wheels, *files.sdists]
    if len(paths) == 1:
        return []
    findings = [item for path in given if path.is_dir() for item in audit_folder(path)]
    if len(given) > 1:
        findings += audit_release(paths)
    return list(dict.fromkeys(findings))


def _words(values: list[str]) -> tuple[str, ...]:
    return tuple(word for value in values for word in value.replace(",", " ").split())
