"""Imports every public module of the installed wheel, and loads every entry point."""

from __future__ import annotations

import fnmatch
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tfci.audit.rules import some
from tfci.base.errors import MachineError
from tfci.base.findings import Finding, errors
from tfci.base.text import count
from tfci.toolchain import Toolchain
from tfci.verify import findings as wording
from tfci.verify.causes import Fault, Judge
from tfci.verify.environment import Environment
from tfci.verify.pythons import oldest_claimed
from tfci.verify.report import Check, Status, VerifyOptions, problem
from tfci.verify.session import Session
from tfci.verify.subject import Subject
from tfci.verify.sweep import Sweep
from tfci.verify.targets import LeftOut, Role, Target
from tfci.verify.trial import Trial, run_trial

_FIX = "Correct the cause. A program that does the same ends the same way."


def check_import(
    subject: Subject,
    options: VerifyOptions,
    toolchain: Toolchain,
    environment: Environment,
    work: Path,
) -> tuple[Check, Session | None]:
    targets = _choose(subject, options)
    main = [target for target in targets if target.role is Role.MAIN]
    further = [t for t in targets if isinstance(t.role, Role) and t.role is not Role.MAIN]
    if not main and not further and not options.code:
        summary = "it installs, but has no module to import; name one, or give code to run"
        return Check(name="import", status="not run", summary=summary), None

    program, names = environment.program, [target.name for target in main]
    judge = Judge(subject=subject, python=environment.python, site=environment.site(program))
    first = run_trial([program], work, imports=names, code=options.code, timeout=options.timeout)
    if not first.started:
        raise MachineError(f"The locked Python does not run here: {first.failure}")
    sweep, found = Sweep(judge=judge), [*subject.unreadable]
    if failure := first.outcomes.get(first.step):
        position = names.index(first.step)
        sweep.blame(main[position], failure)
        further = main[position + 1 :] + further
    elif first.failure:
        found.append(problem("import", first.failure, _FIX))
    sweep.run(further, program, work, timeout=options.timeout)

    setbacks = list(sweep.setbacks.values())
    found += wording.faults(setbacks, judge, lead=f"On Python {environment.python}, ")
    found += wording.side_effects([first, *sweep.trials], judge)
    excused = list(wording.not_imported(setbacks, judge))
    native: list[str] = []
    if not first.failure:
        native, crashes = _native_steps(names, first, sweep, program, work, options)
        found += crashes

    notes = _account(targets, sweep, options, is_main_loaded=not first.failure)
    gap = _python_gap(subject, environment, options)
    status: Status = "passed"
    if errors(found):
        status = "failed"
    elif not main and not sweep.loaded and not options.code:
        status = "not run"
    elif (
        found
        or excused
        or any(t.role is LeftOut.SKIPPED for t in targets)
        or (gap and not options.python)
    ):
        status = "partial"
    check = Check(
        name="import",
        status=status,
        summary="; ".join(filter(None, [*notes, gap])),
        findings=[*found, *environment.warnings, *excused],
    )
    # One broken module need not hide what the other checks can tell of the rest.
    if first.failure or status == "not run":
        return check, None
    return check, Session(
        subject=subject,
        options=options,
        toolchain=toolchain,
        environment=environment,
        work=work,
        main=names,
        native=native,
        loaded=sweep.loaded,
        glibc=first.glibc,
    )


def _choose(subject: Subject, options: VerifyOptions) -> list[Target]:
    """Return the targets in the order to load them, each with the role that the options give it."""
    named = [
        Target(name=name, file=subject.file_of(name), role=Role.MAIN)
        for name in dict.fromkeys(options.imports)
    ]
    if options.only_imports:
        return named
    # An extension module may count on what the Python code of its package has loaded.
    modules = sorted(subject.modules, key=lambda m: m.is_extension and "/__init__." not in m.file)
    targets = []
    for target in [*modules, *subject.entry_points]:
        if target.name in options.imports:
            continue
        if _is_skipped(target, options.skip):
            target = replace(target, role=LeftOut.SKIPPED)
        elif named and target.role is Role.MAIN:
            target = replace(target, role=Role.TOP)
        targets.append(target)
    return named + targets


def _is_skipped(target: Target, patterns: Sequence[str]) -> bool:
    return any(fnmatch.fnmatchcase(f"{target.module}.", f"{pattern}.*") for pattern in patterns)


def _native_steps(
    main: list[str], first: Trial, sweep: Sweep, program: Path, work: Path, options: VerifyOptions
) -> tuple[list[str], list[Finding]]:
    """Return the targets that load more of the wheel's native files, and any crash of theirs.

    Only those can fare otherwise on another glibc or CPU, so the other checks repeat no more.
    They run together once here, to the end of the process.
    """
    seen = {library for _, library in first.libraries}
    loaded, steps = {target.name for target in sweep.loaded}, []
    for trial in sweep.trials:
        for step, library in trial.libraries:
            if step in loaded and library not in seen and sweep.judge.own(library):
                seen.add(library)
                steps.append(step)
    # Some were loaded on the way by a target that then failed.
    site = sweep.judge.site
    steps += [t.name for t in sweep.loaded if t.is_extension and str(site / t.file) not in seen]
    steps = list(dict.fromkeys(steps))
    while steps:
        trial = run_trial(
            [program], work, imports=main + steps, code=options.code, timeout=options.timeout
        )
        if not trial.failure:
            break
        if trial.step not in steps:
            return [], [problem(Fault.CRASH.value, f"After {some(steps)}, {trial.failure}", _FIX)]
        steps.remove(trial.step)  # It needs another module first, or cannot stand one of these.
    return steps, []


def _account(
    targets: Sequence[Target], sweep: Sweep, options: VerifyOptions, *, is_main_loaded: bool
) -> list[str]:
    """Return phrases that say what became of every target."""
    main = [target.name for target in targets if target.role is Role.MAIN and is_main_loaded]
    entry_points = sum(bool(target.label) for target in sweep.loaded)
    modules = len(sweep.loaded) - entry_points
    imported = [some(main), count(modules, "more module" if main else "module") if modules else ""]
    done = [f"imported {' and '.join(filter(None, imported)) or 'nothing'}"]
    if entry_points:
        done.append(f"loaded {count(entry_points, 'entry point')}")
    if options.code and is_main_loaded:
        done.append("and ran the code")
    phrases = [", ".join(done)]

    failed = sum(len(s.targets) for s in sweep.setbacks.values() if isinstance(s.verdict, Fault))
    excused = sum(len(setback.targets) for setback in sweep.setbacks.values()) - failed
    if failed:
        phrases.append(f"{failed:,} failed")
    if excused:
        phrases.append(f"{excused:,} not imported")
    if left_out := list(_left_out(targets)):
        phrases.append(f"left out {', '.join(left_out)}")
    if options.only_imports:
        phrases.append("no other module was asked for")
    return phrases


def _left_out(targets: Sequence[Target]) -> Iterator[str]:
    for why in LeftOut:
        names = dict.fromkeys(target.module for target in targets if target.role is why)
        outermost = [name for name in names if name.rpartition(".")[0] not in names]
        if names:
            which = "" if why is LeftOut.PRIVATE else f" ({some(outermost, most=3)})"
            yield f"{len(names):,} {why.value}{which}"


def _python_gap(subject: Subject, environment: Environment, options: VerifyOptions) -> str:
    """Return what to say if the wheel claims an older Python than the one that ran."""
    oldest, used = oldest_claimed(subject.wheel), environment.python
    if oldest is None or oldest >= used.minor:
        return ""
    claim = f"it claims Python 3.{oldest}" if oldest else "it claims every Python 3"
    if options.python:
        return f"{claim}, but {used} was asked for"
    if environment.warnings:
        return f"{claim}, but its dependencies have wheels only from {used}"
    return f"{claim}, but the oldest in the lock is {used}"
