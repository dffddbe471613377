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
from tfci.verify.installer import UnresolvedError
from tfci.verify.report import Check, Status, problem
from tfci.verify.session import Session
from tfci.verify.trial import describe

_SYSROOT_GROUP = re.compile(r"sysroot_2_([0-9]+)")
# Every manylinux system has these, but a sysroot does not. The toolchain's need only glibc 2.17.
_RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1", "libatomic.so.1", "libz.so.1", "libexpat.so.1")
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
    # A module with a RUNPATH ignores the program's RPATH, but not this variable.
    variables = {"LD_LIBRARY_PATH": "$ORIGIN/../system"}
    trial = session.repeat([python], variables)
    if trial.glibc != f"2.{minor}":
        raise MachineError(
            f"Python did not start on glibc 2.{minor}: {trial.failure or f'it has {trial.glibc}'}",
            hint="Remove the toolchain with `tfci clean`, and try again.",
        )
    installer = session.environment.installer
    ours = [p.resolve() for p in (session.work, sysroot, installer.python_prefix, installer.tools)]
    policy = policy_for(promise)
    allowed = {name.partition(".so")[0] for name in policy.libraries} if policy else set()

    def is_foreign(path: Path) -> bool:
        return (
            path.is_absolute()
            and path.exists()
            and not any(path.resolve().is_relative_to(folder) for folder in ours)
        )

    def is_expected(path: Path) -> bool:
        return path.name.partition(".so")[0] in allowed or is_driver(path.name)

    warnings = []
    while trial.failure:
        blamed = [
            path for path in map(Path, _REQUIRED_BY.findall(trial.failure)) if is_foreign(path)
        ]
        if not (blamed and is_expected(blamed[0])):
            break
        message = (
            f"{describe(trial.step)} was not tried: the sysroot lacks {blamed[0].name}, and this "
            "machine's needs a newer glibc."
        )
        fix, file = (
            "Try the wheel on a real system of that age.",
            session.subject.file_of(trial.step),
        )
        warnings.append(problem("host-library", message, fix, path=file, severity="warning"))
        if trial.step not in session.native:
            return warnings, False
        session = replace(session, native=[name for name in session.native if name != trial.step])
        trial = session.repeat([python], variables)

    if trial.failure:
        if not blamed:
            fix = f"Build against glibc 2.{promise.version[1]}, or give the wheel a newer tag."
            message, file = (
                f"On glibc 2.{minor}, {trial.failure}",
                session.subject.file_of(trial.step),
            )
            return [problem("old-glibc", message, fix, path=file)], True
        foreign = blamed[:1]
    else:
        foreign = sorted(filter(is_foreign, map(Path, trial.mapped)))
    return warnings + [
        problem(
            "host-library",
            f"It loaded {path} from this machine, which an old system may not have.",
            "Put the library in the wheel, or depend on a package that has it.",
            severity="warning" if is_expected(path) else "error",
        )
        for path in foreign
    ], True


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
