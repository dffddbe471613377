"""`tfci audit`: checks any wheel's contents, tag and size. It reads no settings."""

from __future__ import annotations

import argparse
import json
from dataclasses import replace
from pathlib import Path

from tfci.audit import AuditOptions, audit_release, audit_wheel, size, view
from tfci.audit.rules import RULES, apply_waivers, in_order, require_known
from tfci.base.errors import UsageError
from tfci.base.findings import errors
from tfci.base.sizes import parse_size
from tfci.base.text import one_line
from tfci.cli.context import Context
from tfci.platforms.capabilities import architectures


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("wheels", nargs="*", type=Path, metavar="WHEEL", help="wheels to check")
    add("--json", action="store_true", help="print JSON")
    add("--plat", default="", metavar="TAG", help="a platform tag that the contents must earn")
    add(
        "--cuda",
        default="",
        metavar="LIST",
        help="the GPU code to demand, such as sm_80,compute_90",
    )
    add("--size-limit", metavar="SIZE", help="the most that a wheel may weigh, such as 240M")
    add("--baseline", type=Path, metavar="OLD.whl", help="explain growth over this wheel by file")
    add("--growth-limit", default="", metavar="SIZE", help="the most growth, such as 2M or 5%%")
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="LIB",
        help="a library, or a pattern, that a dependency provides (may be repeated)",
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
        raise UsageError("No wheel was given.", hint="Run `tfci audit dist/*.whl`.")
    options = AuditOptions(
        plat=args.plat,
        exclude=_words(args.exclude),
        waive=_words(args.waive),
        cuda_architectures=architectures(args.cuda),
    )
    require_known(options.waive)
    limit = None if args.size_limit is None else parse_size(args.size_limit)
    paths: list[Path] = list(dict.fromkeys(args.wheels))
    # The quick checks come first, so that a mistyped path does not cost the audit of the others.
    sized = [
        size.check_size(path, limit=limit, baseline=args.baseline, growth_limit=args.growth_limit)
        for path in paths
    ]
    context.need_packages()
    across = audit_release(paths) if len(paths) > 1 else []

    failed, printed = False, []
    for path, findings in zip(paths, sized, strict=True):
        report = audit_wheel(path, options)
        findings += [item for item in across if item.path == one_line(path.name)]
        findings = in_order([*report.findings, *apply_waivers(findings, options.waive)])
        report = replace(report, findings=findings)
        failed |= bool(errors(findings))
        changes = size.changes(path, args.baseline) if args.baseline else None
        if args.json:
            printed.append(view.as_json(report, changes))
        else:
            print("\n".join(view.as_text(report, changes, full=args.all)), flush=True)
    if args.json:
        print(json.dumps({"schema_version": view.SCHEMA_VERSION, "wheels": printed}, indent=2))
    return int(failed)


def _words(values: list[str]) -> tuple[str, ...]:
    return tuple(word for value in values for word in value.replace(",", " ").split())
