"""Words what the imports showed: the file, the harm and the fix."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tfci.audit.rules import some
from tfci.base.findings import Finding
from tfci.base.text import count, one_line
from tfci.verify.causes import Excuse, Fault, Judge
from tfci.verify.report import problem
from tfci.verify.sweep import Setback
from tfci.verify.targets import Target
from tfci.verify.trial import Trial, describe

_FIXES = {
    Fault.MODULE: "Add the module to the wheel, or correct the import.",
    Fault.FILE: "Add the file to the wheel, as package data.",
    Fault.DEPENDENCY: "Add its project to Requires-Dist, or import it only where it is used.",
    Fault.SYNTAX: "Correct the code, or raise Requires-Python to a version that can read it.",
    Fault.EXTENSION: "Build it again, and put the libraries that it links in the wheel.",
    Fault.CRASH: "Run that import under a debugger.",
    Fault.ENTRY_POINT: "Correct the entry point, or add its target to the wheel.",
    Fault.OTHER: "Correct the cause. If a newer Python or dependency is needed, require it.",
}
_MOST_LINES = 20


def faults(setbacks: Iterable[Setback], judge: Judge, *, lead: str) -> Iterator[Finding]:
    """`lead` opens each message."""
    for setback in setbacks:
        if isinstance(setback.verdict, Excuse):
            continue
        failure, (first, *others) = setback.failure, setback.targets
        what = (
            f"{first.label} ({first.name.rstrip(':')})" if first.label else f"import {first.name}"
        )
        also = f", and so {_do(others)} {_names(others)}" if others else ""
        evidence = f"{failure.trace.rstrip()}\n{failure.message}".replace(f"{judge.site}/", "")
        is_in_file = setback.verdict in (Fault.SYNTAX, Fault.EXTENSION)
        path = judge.own(failure.about) if is_in_file else ""
        yield problem(
            setback.verdict.value,
            f"{lead}{what} fails{also}.\n{evidence.strip(chr(10))}",
            _FIXES[setback.verdict],
            path=path or judge.own(failure.file) or first.file,
        )


def not_imported(setbacks: Sequence[Setback], judge: Judge) -> Iterator[Finding]:
    """One warning for each kind of excuse, with a line for each cause."""
    for excuse in Excuse:
        causes: dict[str, list[Target]] = defaultdict(list)
        for setback in setbacks:
            if setback.verdict is excuse:
                failure = setback.failure
                cause = f"no module {failure.missing}" if failure.missing else failure.message
                if excuse is Excuse.NO_MODULE:
                    cause = "no init function"
                causes[cause.replace(f"{judge.site}/", "")] += setback.targets
        if not causes:
            continue
        lines = [f"{_names(hit)}: {one_line(cause, limit=200)}" for cause, hit in causes.items()]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"and {count(len(lines) - _MOST_LINES, 'more cause')}"]
        yield problem(
            "not-imported",
            "\n".join([f"Not imported, as it {excuse.value}:", *lines]),
            "None, if that is intended. To demand a module, name it with --import.",
            path=next(iter(causes.values()))[0].file,
            severity="warning",
        )


def side_effects(trials: Sequence[Trial], judge: Judge) -> Iterator[Finding]:
    """What an import did to the whole process. A dependency's doing is only a warning."""
    files = {module.name: module.file for module in judge.subject.modules}
    for source, step in _first_steps(event for trial in trials for event in trial.gil).items():
        is_ours = source in files or not source
        yield problem(
            "gil",
            f"{describe(step)} turns the GIL on, so the program's threads stop running in parallel."
            + ("" if is_ours else f" The cause is {source}, of a dependency."),
            "Make the module safe for threads, and declare it with Py_mod_gil = Py_MOD_GIL_NOT_USED.",
            path=files.get(source or step, ""),
            severity="error" if is_ours else "warning",
        )
    events = (event for trial in trials for event in trial.flush_to_zero)
    for source, step in _first_steps(events).items():
        is_ours = bool(judge.own(source)) or not source.startswith(f"{judge.site}/")
        library = source.removeprefix(f"{judge.site}/")
        yield problem(
            "flush-to-zero",
            f"{describe(step)} turns on flush-to-zero, so all of the program's arithmetic on very "
            "small numbers gives 0."
            + ("" if is_ours else f" The cause is {library}, of a dependency."),
            "Link without -ffast-math and -Ofast, or with GCC 13 or later.",
            path=judge.own(source) or files.get(step, ""),
            severity="error" if is_ours else "warning",
        )


def _first_steps(events: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each process meets the same culprit again. Return the first step for each."""
    first: dict[str, str] = {}
    for step, source in events:
        first.setdefault(source, step)
    return first


def _names(targets: Sequence[Target]) -> str:
    return some(target.label or target.name for target in targets)


def _do(targets: Sequence[Target]) -> str:
    return "does" if len(targets) == 1 else "do"
