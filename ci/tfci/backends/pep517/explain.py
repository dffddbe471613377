"""Turns what a build left in its exchange folder into an error with a cause and a fix."""

from __future__ import annotations

import posixpath
import re
import zipfile
from collections.abc import Collection
from pathlib import Path

from tfci.backends.pep517.failures import Evidence, read_compilations
from tfci.backends.pep517.inside.folder import Folder
from tfci.backends.pep517.inside.request import Exchange
from tfci.base.diagnostics import Diagnostic
from tfci.base.errors import BuildError, MachineError, TfciError, UsageError
from tfci.base.text import shorten
from tfci.engine.step import Work
from tfci.settings.variables import Build, Container

_LOCK = "tfci lock --group libraries"
_SETTINGS = {"before-all": Build.before_all, "before-build": Build.before}
_MISSING_LIBRARY = re.compile(
    r"\.h(pp)?: No such file|cannot find -l|Could NOT find|Could not find a package"
    r"|(Dependency|library|header|Program) .* not found"
)
# The last line of a traceback, or of setuptools' own report.
_EXCEPTION = re.compile(r"^(?:[\w.]*(?:Error|Exception)|error): .*", re.MULTILINE)


def check_build(work: Work, exchange: Exchange, status: int, *, subfolder: str) -> None:
    """Raise the error that a failed build stands for."""
    if exchange.missing_packages.exists():  # Also if the caller carried on without them.
        raise _package_manager_error(exchange)
    if status == 0:
        return
    work.check_disk()
    outcome = exchange.read_outcome()
    evidence = _evidence(exchange, subfolder)
    killed = any("Killed signal" in compilation.stderr for compilation in evidence.compilations)
    if killed or status in (-9, 137):
        raise MachineError(
            "The build was killed, which is what the kernel does when memory runs out.",
            hint="Give it more memory, or have the project's build run fewer jobs at once.",
        )
    if outcome.stage == "set-up":
        raise MachineError("The build folder could not be set up.", hint="Run `tfci doctor`.")
    if outcome.stage == "environment":
        raise UsageError(
            f"{Build.environment} cannot be evaluated.", hint='Write it like A=1 B="$A 2".'
        )
    if outcome.stage == "finish":
        raise BuildError(f"What the backend made is damaged: {outcome.error}")

    subject = "The build"
    if outcome.stage in _SETTINGS:
        subject = f"The {outcome.stage} hook ({_SETTINGS[outcome.stage]})"
    if diagnostic := evidence.first_error():
        work.excerpt = work.mask(diagnostic.excerpt)
        raise BuildError(f"{subject} failed: {_shown(work, diagnostic)}", hint=_hint(diagnostic))
    if outcome.stage in _SETTINGS:
        raise BuildError(f"{subject} exited with status {status}.")
    cause = [outcome.error, *_EXCEPTION.findall(evidence.log)][-1]
    hint = ""
    if "No module named" in cause:
        hint = "A build sees only the packages in build-system.requires of pyproject.toml."
    raise BuildError(f"The build failed: {_shown(work, cause)}", hint=hint)


def check_extensions(
    work: Work, exchange: Exchange, wheel: Path, *, subfolder: str, may_fail: Collection[str]
) -> None:
    """Fail if the backend carried on without an extension that did not build."""
    evidence = _evidence(exchange, subfolder)
    with zipfile.ZipFile(wheel) as archive:
        dropped = evidence.dropped_extensions(archive.namelist())
    for name in dropped:
        if name in may_fail:
            work.account.remarks.append(f"{name} failed to build, which {Build.may_fail} allows.")
            continue
        message = f"The extension {name} failed to build, and the backend left it out of the wheel"
        hint = f"Mend it, or name it in {Build.may_fail} if the wheel is meant to go without."
        if diagnostic := evidence.first_error():
            work.excerpt = work.mask(diagnostic.excerpt)
            raise BuildError(
                f"{message}: {_shown(work, diagnostic)}", hint=_hint(diagnostic) or hint
            )
        raise BuildError(f"{message}.", hint=hint)


def _evidence(exchange: Exchange, subfolder: str) -> Evidence:
    tree = str(Folder(Path(exchange.read_outcome().folder)).tree)
    return Evidence(
        compilations=read_compilations(exchange.compilations),
        log=exchange.log.read_text(errors="replace") if exchange.log.exists() else "",
        tree=tree,
        project=posixpath.normpath(posixpath.join(tree, subfolder)),
    )


def _shown(work: Work, cause: Diagnostic | str) -> str:
    return shorten(work.mask(str(cause)), 600)


def _hint(diagnostic: Diagnostic) -> str:
    if _MISSING_LIBRARY.search(diagnostic.message):
        return f"If a library is missing, add it from conda-forge: `{_LOCK} NAME`."
    return ""


def _package_manager_error(exchange: Exchange) -> TfciError:
    # `yum install x || apt-get install y` asks for the same thing twice, so take one manager's.
    calls = [line.split() for line in exchange.missing_packages.read_text().splitlines()]
    manager = calls[0][0]
    names = dict.fromkeys(name for call in calls if call[0] == manager for name in call[1:])
    return UsageError(
        f"The build calls `{manager}` for {', '.join(names)}, but tfci takes libraries from its lock.",
        hint=f"Run `{_LOCK} {' '.join(names)}`, and the call will pass. If conda-forge has "
        f"other names, lock those and take the call out. In {Container.image} it runs as it is.",
    )
