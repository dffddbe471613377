"""`tfci init`: gives a project the files that tfci needs, and overwrites none."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.files import write_text
from tfci.base.text import one_line
from tfci.cli.context import Context
from tfci.settings.project import find_project
from tfci.toolchain import lock


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cuda", action="store_true", help="add nvcc, even without .cu files")
    parser.add_argument("--dry-run", action="store_true", help="list the files, and write none")
    parser.epilog = (
        "Run it in a project with a build backend, in a Bazel project, among pybind11 sources "
        "or in an empty folder."
    )


def run(args: argparse.Namespace, context: Context) -> int:

    root = _root((context.project_dir or context.cwd).resolve())
    if context.from_checkout:
        # There are no settings yet, and TFCI may name env files that are still to be written.
        context.with_variables(TFCI="").need_packages()
    from tfci.adopt.init import make_plan

    plan = make_plan(root, lock.load(root / "third_party" / "toolchain.lock.json"), cuda=args.cuda)
    new = sorted(name for name in plan.files if not os.path.lexists(root / name))
    for folder in {root / folder for name in new for folder in Path(name).parents}:
        if os.path.lexists(folder) and not folder.is_dir():
            raise UsageError(f"{folder} is in the way: it is not a folder.", hint="Rename it.")
    print(one_line(plan.summary))
    for name, text in sorted(plan.files.items()):
        if name not in new:
            path = root / name
            if not path.is_file() or path.read_bytes() != text.encode(errors="surrogateescape"):
                print(f"  kept  {name}, which differs from what init would write")
            continue
        if not args.dry_run:
            write_text(root / name, text, executable=text.startswith("#!"))
        print(f"  {'would write' if args.dry_run else 'wrote'} {name}")
    for note in plan.notes:
        print(f"Note: {one_line(note)}")
    print(f"Next: TFCI={plan.python},linux_x86 tfci wheel")
    return 0


def _root(start: Path) -> Path:
    """A subfolder of a Bazel workspace means that workspace, unless it is a project of its own."""

    is_own = any((start / name).exists() for name in ("pyproject.toml", "setup.py", ".git"))
    project = find_project(start)
    if project.root != start and (is_own or not any(start.iterdir())):
        return start
    if project.official:
        raise UsageError(
            f"{project.root} has the ci/official layout, which needs no set-up.",
            hint="See docs/moving-from-ci-official.md.",
        )
    return project.root
