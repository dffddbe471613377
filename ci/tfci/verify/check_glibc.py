"""Imports the wheel on the oldest glibc that its tag promises, with no container.

A copy of Python is pointed at the loader of a locked sysroot. That loader still falls back on
this machine's libraries, so the process's memory map is checked for them.
"""

from __future__ import annotations

import re
import shutil
from dataclasses import replace
from pathlib import Path

from tfci.audit import AuditOptions, audit_native
from tfci.audit.check_libraries import is_driver
from tfci.audit.platforms import Platform, policy_for
from tfci.base.errors import MachineError
from tfci.base.findings import Finding, errors
from tfci.base.process import capture
from tfci.verify.causes import Excuse, Judge
from tfci.verify.installer import UnresolvedError
from tfci.verify.report import Check, Status, problem
from tfci.verify.session import Session
from tfci.verify.trial import Trial, describe

_SYSROOT_GROUP = re.compile(r"sysroot_2_([0-9]+)")
# Every manylinux system has these, but a sysroot does not. The toolchain's need only glibc 2.17.
_RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1", "libatomic.so.1", "libz.so.1", "libexpat.so.1")
# A module with a RUNPATH ignores the program's RPATH, but not this variable.
_VARIABLES = {"LD_LIBRARY_PATH": "$ORIGIN/../system"}
_BUNDLE = "Put the library in the wheel, or depend on a package that has it."
_REQUIRED_BY = re.compile(r"not found \(required by (/[^)\n]+)\)")


def check_glibc(session: Session) -> Check:
    promise = session.subject.promise
    if not promise:
        return _check("not applicable", "the tag promises no glibc version")
    promised = promise.version[1]
    # The runtime libraries here are newer than an old system's, so their versions are read instead.
    audit = audit_native(session.subject.path, AuditOptions(exclude=("*",)))
    findings = [item for item in errors(audit.findings) if item.rule == "platform-tag"]

    host = int(session.glibc.split(".")[1])
    groups = map(_SYSROOT_GROUP.fullmatch, session.toolchain.lock.groups)
    sysroots = {int(match[1]) for match in groups if match}
    why = f"the lock has no glibc 2.{promised}"
    wheels = [] if session.environment.requirements else session.environment.wheels
    for minor in sorted(m for m in {promised, *sysroots} if promised <= m < host):
        try:
            wheels = wheels or session.environment.installer.resolve(glibc_minor=minor)
        except UnresolvedError as error:
            why = f"pip cannot install its dependencies on glibc 2.{minor}"
            fix = "Users of that system would have to build them. Consider a newer tag."
            message = f"{why}:\n{error.message}"
            findings.append(problem("glibc-dependencies", message, fix, severity="warning"))
        if wheels and minor in sysroots:
            own, is_sealed = _import_on(session, minor, wheels, promise)
            findings += own
            break
    else:
        minor, is_sealed = host, True  # The "import" check has run there.

    if errors(findings):
        return _check("failed", f"it does not work on glibc 2.{promised}", findings)
    if not is_sealed:
        return _check("not run", "it needs libraries that only this machine has", findings)
    summary = f"imported on glibc 2.{minor}"
    if minor != promised:
        summary += f", not on the promised 2.{promised}, because {why}; its symbol versions fit"
    elif findings:
        summary += ", but it needs libraries of this machine"
    return _check("passed" if minor == promised and not findings else "partial", summary, findings)


def _check(status: Status, summary: str, findings: list[Finding] | None = None) -> Check:
    return Check(name="glibc", status=status, summary=summary, findings=findings or [])


def _import_on(
    session: Session, minor: int, wheels: list[Path], promise: Platform
) -> tuple[list[Finding], bool]:
    """Return the findings, and whether the trial could tell anything about the wheel."""
    group = f"sysroot_2_{minor}"
    session.toolchain.ensure(group)
    sysroot = session.toolchain.prefix(group)
    python = _install_on(session, sysroot / "x86_64-conda-linux-gnu" / "sysroot", wheels)
    trial = session.repeat([python], _VARIABLES)
    if trial.glibc != f"2.{minor}":
        raise MachineError(
            f"Python did not start on glibc 2.{minor}: {trial.failure or f'it has {trial.glibc}'}",
            hint="Remove the toolchain with `tfci clean`, and try again.",
        )
    host, judge = _Host(session, sysroot, promise), session.judge(python)

    warnings = []
    while trial.failure and (why := _excuse(trial, session, host, judge)):
        message = f"{describe(trial.step)} was not tried: {why}"
        fix, file = "Try it on a real system of that age.", session.subject.file_of(trial.step)
        warnings.append(problem("host-library", message, fix, path=file, severity="warning"))
        if trial.step not in session.native:
            return warnings, False
        session = replace(session, native=[name for name in session.native if name != trial.step])
        trial = session.repeat([python], _VARIABLES)

    if trial.failure and not host.blamed(trial):
        fix = f"Build against glibc 2.{promise.version[1]}, or give the wheel a newer tag."
        if "cannot open shared object file" in trial.failure:
            fix = _BUNDLE
        message, file = f"On glibc 2.{minor}, {trial.failure}", session.subject.file_of(trial.step)
        return [problem("old-glibc", message, fix, path=file)], True

    used = host.blamed(trial) or host.mapped(trial)
    needed = host.blamed(trial) or host.demanded(trial)
    required = [name for name in session.native if not judge.is_optional(name)] if needed else []
    if needed and required != session.native:
        # What only an optional module loads does no harm where it is missing.
        trial = replace(session, native=required).repeat([python], _VARIABLES)
        needed = needed if trial.failure else host.demanded(trial)
    return warnings + [
        problem(
            "host-library",
            f"It loaded {path} from this machine, which an old system may not have.",
            _BUNDLE,
            severity="error" if path in needed and not host.is_expected(path) else "warning",
        )
        for path in used
    ], True


class _Host:
    """Tells the libraries of this machine from those of the wheels and of the old system."""

    def __init__(self, session: Session, sysroot: Path, promise: Platform) -> None:
        installer, policy = session.environment.installer, policy_for(promise)
        folders = (session.work, sysroot, installer.python_prefix, installer.tools)
        self._work, self._patchelf = session.work, installer.tools / "bin" / "patchelf"
        self._ours = [folder.resolve() for folder in folders]
        self._allowed = {name.partition(".so")[0] for name in policy.libraries} if policy else set()

    def is_expected(self, path: Path) -> bool:
        return path.name.partition(".so")[0] in self._allowed or is_driver(path.name)

    def mapped(self, trial: Trial) -> list[Path]:
        return self._among(trial.mapped)

    def demanded(self, trial: Trial) -> list[Path]:
        """Return those that a wheel links, or loads with ctypes.

        Native code that opens a library by itself, as Pillow does FriBiDi, can mostly do without.
        """
        mapped = self.mapped(trial)
        names = [Path(source).name for _, source in trial.libraries]
        for file in map(Path, trial.mapped if mapped else []):
            if file.is_relative_to(self._work) and ".so" in file.name and file.exists():
                argv: list[str | Path] = [self._patchelf, "--print-needed", file]
                names += capture(argv, what=f"Reading what {file.name} links").split()
        stems = {name.partition(".so")[0] for name in names}
        return [path for path in mapped if path.name.partition(".so")[0] in stems]

    def blamed(self, trial: Trial) -> list[Path]:
        """Return the library that the loader refused for its own need of a newer glibc, if any."""
        return self._among(_REQUIRED_BY.findall(trial.failure))[:1]

    def _among(self, names: list[str]) -> list[Path]:
        paths = (path for path in map(Path, names) if path.is_absolute() and path.exists())
        return [p for p in paths if not any(map(p.resolve().is_relative_to, self._ours))]


def _excuse(trial: Trial, session: Session, host: _Host, judge: Judge) -> str:
    """Return why the failed step says nothing about the old glibc, if that is so."""
    blamed = host.blamed(trial)
    if blamed and host.is_expected(blamed[0]):
        return f"the sysroot lacks {blamed[0].name}, and this machine's needs a newer glibc."
    target = next((item for item in session.loaded if item.name == trial.step), None)
    failure = trial.outcomes.get(trial.step)
    if target and failure and judge.verdict(target, failure) is Excuse.LIBRARY:
        return f"it {Excuse.LIBRARY.value}. {failure.message}"
    return ""


def _install_on(session: Session, sysroot: Path, wheels: list[Path]) -> Path:
    """Return the Python of a new environment, which runs on that sysroot."""
    installer = session.environment.installer
    python = installer.install(wheels)
    # One folder, without the rest of the toolchain's libraries, which could hide a missing graft.
    system = python.parents[1] / "system"
    system.mkdir()
    for library in (
        *(sysroot / "lib64").glob("*.so.*"),
        *(installer.python_prefix / "lib").glob("libpython3*.so.*"),
        *(installer.tools / "lib" / name for name in _RUNTIME),
    ):
        if library.exists() and not (system / library.name).exists():
            (system / library.name).symlink_to(library)
    real = python.resolve()
    python.unlink()
    shutil.copy(real, python)
    python.chmod(0o755)
    # Starting the loader by hand, with --library-path, crashes on glibc 2.17.
    patchelf = installer.tools / "bin" / "patchelf"
    for change in (
        ["--set-interpreter", str(system / "ld-linux-x86-64.so.2")],
        ["--force-rpath", "--set-rpath", "$ORIGIN/../system"],
    ):
        capture([patchelf, *change, python], what="Pointing Python at the old glibc")
    return python
