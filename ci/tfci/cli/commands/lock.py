"""`tfci lock`: shows the toolchain lock, and adds, updates or removes its packages."""

from __future__ import annotations

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from tfci.backends.bazel.version import is_bazel_group
from tfci.backends.pep517 import Pep517
from tfci.backends.pep517.requires import pin_group
from tfci.base.errors import UsageError
from tfci.base.files import write_text
from tfci.cli.aside import run_aside
from tfci.cli.context import Context
from tfci.cli.launch import make_request
from tfci.pipelines.start import start
from tfci.platforms import TARGETS, split_variant
from tfci.settings import Settings
from tfci.settings.variables import General
from tfci.toolchain import lock, python_group
from tfci.toolchain.lock import GROUP_NAME, Group, Lock

if TYPE_CHECKING:
    from tfci.toolchain.edit import Editor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("specs", nargs="*", metavar="SPEC", help="a package, such as zlib or zlib=1.3")
    add("--group", metavar="G", help="the group to change; a new name makes one")
    add("--pypi", action="store_true", help="SPECs are PyPI packages, by default for every Python")
    add("--source", action="store_true", help="SPECs are PyPI source archives, to unpack")
    add("--npm", action="store_true", help="SPECs are npm packages, to unpack: NAME@VERSION")
    add(
        "--target", choices=[*TARGETS][1:], metavar="T", help="change the variant for this platform"
    )
    add("--python", metavar="3.N", help="add this Python, with the test packages")
    add(
        "--build-requires",
        action="store_true",
        help="pin what the project's build backend needs, for the chosen Python or --python",
    )
    action = parser.add_mutually_exclusive_group().add_argument
    action("--update", action="store_true", help="move SPECs, the group or all to the newest")
    action("--remove", action="store_true", help="remove SPECs, or else the whole group")
    add("--no-deps", action="store_true", help="lock only the named packages, as for headers")
    add("--glibc", metavar="2.N", help="the newest glibc that the group may need (default: 2.17)")
    add("--lock", type=Path, metavar="FILE", help="the file to edit, if not the project's lock")
    parser.epilog = "With no argument, it lists the groups. Pins move only where they must."


def run(args: argparse.Namespace, context: Context) -> int:

    _check_arguments(args)
    settings = context.settings(complete=False)
    path = context.cwd / args.lock if args.lock else settings.toolchain.lock
    own = dict(lock.read(path).groups) if path.exists() else {}
    before = lock.load(path)
    changes = (args.specs, args.python, args.update, args.remove, args.glibc, args.no_deps)
    if not any(changes) and not args.target and not args.build_requires:
        _show(before, own, args.group)
        return 0
    if not args.lock and not (settings.project.envs.is_dir() or settings.project.has_python_build):
        raise UsageError(
            f"{settings.root} is not a tfci project.", hint="Run `tfci init`, or give --lock FILE."
        )
    context.need_packages()
    from tfci.toolchain.edit import Editor, differences

    editor = Editor(context.toolchain(lock.load(path)))
    if args.remove and not args.specs:
        name = TARGETS[args.target].variant(args.group) if args.target else args.group
        after = _without_group(name, own, path)
        print(f"{name}: removed")
    else:
        if args.build_requires:
            _pin_build_requires(args, context, editor)
        else:
            _edit(args, editor, own)
        changed = {n: g for n, g in editor.groups.items() if g != before.groups.get(n)}
        for name, group in changed.items():
            lines = differences(before.groups.get(name, lock.Group()), group)
            print(f"{name}:", *(lines or ["no pin moved"]), sep="\n  ")
        after = own | changed
    if after == own:
        print("Nothing to change.")
        return 0
    lock.write(lock.Lock(groups=after), path)
    print(f"Wrote {settings.project.show(path)}.")
    if not args.lock and not args.build_requires:
        _follow_up(args, settings, is_new=args.group in after.keys() - before.groups.keys())
    return 0


def _check_arguments(args: argparse.Namespace) -> None:

    for option, value, pattern, example in (
        ("--group", args.group, GROUP_NAME, "images"),
        ("--python", args.python, r"3\.([1-9][0-9]?|1[3-9]t)", "3.12"),
        ("--glibc", args.glibc, r"2\.[0-9]{1,2}", "2.28"),
    ):
        if value is not None and not re.fullmatch(pattern, value):
            raise UsageError(f"{option} {value!r} is malformed.", hint=f"Write it like {example}.")
    if args.build_requires:
        chosen = (args.specs, args.group, args.pypi, args.source, args.target, args.remove)
        if any((*chosen, args.glibc, args.no_deps, args.npm)):
            raise UsageError(
                "--build-requires goes only with --python, --update and --lock.",
                hint="Run the other change separately.",
            )
        return
    others = (args.specs, args.group, args.pypi, args.update, args.remove, args.glibc, args.no_deps)
    if args.python and any((*others, args.target, args.source, args.npm)):
        raise UsageError("--python stands alone.", hint="Run the other change separately.")
    if args.pypi and not args.specs and not args.update:
        raise UsageError("--pypi names no package.", hint="Write `tfci lock --pypi NAME`.")
    needs_group = args.glibc or args.no_deps or (not args.pypi and (args.specs or args.remove))
    if args.source and (args.pypi or not args.specs):
        raise UsageError(
            "--source needs a package, and no --pypi.", hint="Write --source NAME==1.2."
        )
    if args.npm and (args.pypi or args.source or not args.specs):
        raise UsageError(
            "--npm needs a package, and no --pypi or --source.", hint="Write --npm NAME@1.2.0."
        )
    if args.target and not args.group and any(others):
        needs_group = True
    if needs_group and not args.group:
        raise UsageError(
            "No group is named.",
            hint="Give --group G (`tfci lock` lists them), or --pypi for a Python package.",
        )


def _show(pinned: Lock, own: dict[str, Group], only: str | None) -> None:
    if only:
        group = pinned.group(only)
        for conda in group.packages:
            print(conda.name, conda.version, conda.build)
        for pypi in group.pypi:
            print(pypi.name, pypi.version, "(PyPI)")
        for source in group.sources:
            print(source.name, source.version, "(source)")
        for published in group.npm:
            print(published.name, published.version, "(npm)")
        return
    # Variants come last, in a table of their own.
    for name in sorted(pinned.groups, key=lambda name: (split_variant(name)[1] is not None, name)):
        group, width = pinned.groups[name], 26 if split_variant(name)[1] else 14
        unpacked = [*(p.name for p in group.sources), *(p.name for p in group.npm)]
        asked = ", ".join([*group.specs, *group.pypi_specs, *unpacked])
        print(f"{name:<{width}} {'project' if name in own else 'default':<8} {asked}")


def _without_group(name: str, own: dict[str, Group], path: Path) -> dict[str, Group]:

    if name not in own:
        raise UsageError(
            f"{path} has no group {name!r}.", hint=f"It has: {', '.join(own) or 'none'}."
        )
    rest = {other: group for other, group in own.items() if other != name}
    for other, group in rest.items():
        if group.extends == name and name not in lock.load().groups:
            raise UsageError(f"The group {other} extends {name}.", hint=f"Remove {other} first.")
    return rest


def _edit(args: argparse.Namespace, editor: Editor, own: dict[str, Group]) -> None:
    from tfci.toolchain.edit import test_groups

    if args.python:
        editor.add_python(args.python)
        return
    edited, chosen = Lock(groups=editor.groups), args.group
    if args.target and not (args.specs or args.update or args.glibc or args.no_deps):
        for name in [chosen] if chosen else test_groups(edited):
            edited.group(name)
            if TARGETS[args.target].is_built_blind and not chosen:
                editor.add_headers(name, TARGETS[args.target])
            else:
                editor.follow(name, TARGETS[args.target])
        return
    if args.target:
        chosen = editor.start_variant(chosen, TARGETS[args.target])
    if chosen:
        if args.specs and not (args.pypi or args.remove or args.update):
            editor.groups.setdefault(chosen, Group())
        edited.group(chosen)
        group = editor.groups[chosen]
        editor.groups[chosen] = replace(
            group,
            glibc=args.glibc or group.glibc,
            dependencies=group.dependencies and not args.no_deps,
        )
    if args.source:
        editor.change_sources(chosen, args.specs, remove=args.remove)
        return
    if args.npm:
        editor.change_npm(chosen, args.specs, remove=args.remove)
        return
    for name in [chosen] if chosen else test_groups(edited) if args.specs else sorted(own):
        if not args.pypi:
            editor.change_conda(name, args.specs, remove=args.remove, update=args.update)
        if args.pypi or (args.update and not args.specs):
            editor.change_pypi(name, args.specs, remove=args.remove, update=args.update)
        for target in TARGETS.values() if args.pypi else ():
            if target.variant(name) in own:
                editor.follow(name, target)


def _pin_build_requires(args: argparse.Namespace, context: Context, editor: Editor) -> None:

    if args.python:
        context = context.with_variables(**{General.python.name: args.python})
    pipeline = start(make_request(args, context))
    if not isinstance(pipeline.backend, Pep517):
        raise UsageError(
            "Bazel builds this project, so it has no build requirements to pin.",
            hint="Add a library with `tfci lock --group G NAME`.",
        )
    asked = pipeline.backend.ask(pipeline.plan.lane())
    with run_aside(pipeline) as done:
        specs = cast("tuple[str, ...]", done.results[asked])
    python = context.settings().general.python
    editor.pin_exactly(pin_group(python), python, specs, update=args.update)


def _follow_up(args: argparse.Namespace, settings: Settings, *, is_new: bool) -> None:

    # The pep517 backend takes every group of the project's lock, and a Bazel goes by its version.
    must_be_named = is_new and settings.build.backend == "bazel" and not is_bazel_group(args.group)
    if must_be_named and args.group not in (
        *settings.toolchain.groups,
        *settings.toolchain.external_groups,
    ):
        print(f"For builds to get it, add {args.group} to TFCI_TOOLCHAIN_GROUPS.")
    if args.python and settings.project.envs.is_dir():
        env_file = settings.project.envs / python_group(args.python)
        if not env_file.exists():
            write_text(env_file, f"TFCI_PYTHON_VERSION={args.python}\n")
            print(f"Wrote {settings.project.show(env_file)}.")
