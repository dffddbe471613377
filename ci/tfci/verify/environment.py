"""Installs the wheel for the oldest Python that it claims and that its dependencies allow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tfci.audit.rules import some
from tfci.base.errors import CheckError
from tfci.base.findings import Finding
from tfci.toolchain import Toolchain
from tfci.verify import pythons
from tfci.verify.installer import Installer, UnresolvedError
from tfci.verify.pythons import Python
from tfci.verify.report import Check, Status, VerifyOptions, problem
from tfci.verify.subject import Subject


@dataclass(frozen=True, kw_only=True)
class Environment:
    """A virtual environment that holds the wheel and its dependencies."""

    python: Python
    installer: Installer
    requirements: list[Requirement]
    wheels: list[Path]
    program: Path
    """Its `python`."""
    warnings: list[Finding]
    """Why no older Python was used."""

    def site(self, program: Path) -> Path:
        """Return the site-packages of this environment's `program`, or of another like it."""
        return program.parents[1] / "lib" / f"python{self.python}" / "site-packages"


class NotInstalledError(Exception):
    def __init__(
        self, status: Status, summary: str, *findings: Finding, python: Python | None = None
    ) -> None:
        self.check = Check(name="import", status=status, summary=summary, findings=[*findings])
        self.python = python


def install(
    subject: Subject,
    options: VerifyOptions,
    toolchain: Toolchain,
    work: Path,
    siblings: Sequence[Subject],
) -> Environment:
    """`siblings` are the other projects' wheels in the release. Raise `NotInstalledError`."""
    if pythons.fits_no_python(subject.wheel):
        allowed = subject.wheel.metadata.get("requires_python")
        message = f"Requires-Python is {allowed}, which rules out every Python that its tags name."
        path, fix = subject.wheel.info_path("METADATA"), "Correct the range, or the tag."
        finding = problem("install", message, fix, path=path)
        raise NotInstalledError("failed", "no Python can install it", finding)
    if subject.obstacle:
        raise NotInstalledError("not run", subject.obstacle)

    warnings: list[Finding] = []
    for python in pythons.candidates(subject.wheel, toolchain.lock, options.python):
        requirements = _requirements(subject, python)
        pip_args = [*options.pip_args, *_sibling_options(siblings, python, work)]
        installer = Installer(subject.path, work, toolchain, python=str(python), pip_args=pip_args)
        try:
            wheels = installer.resolve() if requirements else installer.alone()
            program = installer.install(wheels)
        except UnresolvedError as error:
            warnings.append(_unresolved(subject, python, installer, error, siblings))
            continue
        except CheckError as error:
            finding = problem("install", error.message, "Run `tfci audit`.")
            raise NotInstalledError(
                "failed", "it does not install", finding, python=python
            ) from None
        return Environment(
            python=python,
            installer=installer,
            requirements=requirements,
            wheels=wheels,
            program=program,
            warnings=warnings,
        )
    if warnings:
        raise NotInstalledError("not run", "a dependency has no wheel to try it with", warnings[-1])
    raise NotInstalledError("not run", "the toolchain lock has no Python that the wheel accepts")


def _requirements(subject: Subject, python: Python) -> list[Requirement]:
    requirements = subject.requirements(python)
    if linked := [item.name for item in requirements if item.url]:
        message = f"It takes {some(linked)} from a URL, which pip may build from source."
        path = subject.wheel.info_path("METADATA")
        finding = problem("dependencies", message, "Use an index.", path=path)
        raise NotInstalledError("failed", "a dependency is a URL", finding, python=python)
    return requirements


def _unresolved(
    subject: Subject,
    python: Python,
    installer: Installer,
    error: UnresolvedError,
    siblings: Sequence[Subject],
) -> Finding:
    """Return a warning if a newer Python is worth a try. Raise if the wheel is to blame."""
    path, lacking = subject.wheel.info_path("METADATA"), error.lacking
    if lacking and installer.has_source(lacking):
        message = f"On Python {python}, {lacking} has no wheel, so users would have to build it."
        fix = "Build a wheel of it, and name its folder in --pip-args='--find-links FOLDER'."
        return problem("dependencies", message, fix, path=path, severity="warning")
    name = canonicalize_name(lacking.name) if lacking else ""
    theirs = [other for other in siblings if other.wheel.name == name]
    if theirs and not any(_runs_on(other, python) for other in theirs):
        message = f"The release has no wheel of {name} for Python {python} on this system."
        fix = "Add that wheel, or narrow Requires-Python."
        return problem("dependencies", message, fix, path=path, severity="warning")
    message = f"pip cannot install it on Python {python}:\n{error.message}"
    # A wheel that names no oldest Python leaves that to its dependencies, and pip tells its users.
    if not pythons.oldest_claimed(subject.wheel) and "a different python" in error.message.lower():
        fix = "Set Requires-Python to the oldest Python that works."
        return problem("dependencies", message, fix, path=path, severity="warning")
    fix = "Depend on versions that exist for that Python, or tell pip where they are."
    finding = problem("dependencies", message, fix, path=path)
    raise NotInstalledError("failed", "pip cannot install its dependencies", finding, python=python)


def _runs_on(subject: Subject, python: Python) -> bool:
    return not subject.obstacle and pythons.accepts(subject.wheel, python)


def _sibling_options(siblings: Sequence[Subject], python: Python, work: Path) -> list[str]:
    """Return options that make pip take the release's own files, whatever an index has."""
    usable = [other for other in siblings if _runs_on(other, python)]
    # The wheel for the oldest glibc serves every check.
    usable.sort(key=lambda other: other.promise.version if other.promise else (0, 0))
    lines: dict[str, str] = {}
    options = []
    for other in usable:
        name, uri = other.wheel.name, other.path.absolute().as_uri()
        if len({rival.wheel.version for rival in usable if rival.wheel.name == name}) == 1:
            lines.setdefault(name, f"{name} @ {uri}\n")
        else:
            options.append(f"--find-links={uri}")  # The requirement picks among the versions.
    if lines:
        constraints = work / f"siblings-{python}.txt"
        constraints.write_text("".join(lines.values()))
        options.append(f"--constraint={constraints}")
    return options
