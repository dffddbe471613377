"""The "import" check, and what it hands on to the checks that repeat it under other conditions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from tfci.audit.rules import some
from tfci.base.errors import CheckError, MachineError
from tfci.toolchain import Toolchain
from tfci.verify.installer import Installer, UnresolvedError
from tfci.verify.report import Check, VerifyOptions, problem
from tfci.verify.subject import Subject
from tfci.verify.trial import Trial, run_trial


@dataclass(frozen=True, kw_only=True)
class Session:
    """A wheel that installs and imports on this machine."""

    subject: Subject
    options: VerifyOptions
    toolchain: Toolchain
    installer: Installer
    work: Path
    requirements: list[Requirement]
    wheels: list[Path]
    python: Path
    imports: list[str]
    glibc: str

    def repeat(
        self, launcher: Sequence[str | Path], variables: Mapping[str, str] | None = None
    ) -> Trial:
        return run_trial(
            launcher,
            self.work,
            imports=self.imports,
            code=self.options.code,
            variables=variables,
            timeout=self.options.timeout,
        )


def check_import(
    subject: Subject, options: VerifyOptions, toolchain: Toolchain, work: Path, *, version: str
) -> tuple[Check, Session | None]:
    """`version` is the locked Python's."""
    imports = list(options.imports) or subject.top_level
    if not imports and not options.code:
        summary = "the wheel has no module to import; name one, or give code to run"
        return Check(name="import", status="not run", summary=summary), None
    requirements = subject.requirements(version)
    if linked := [item.name for item in requirements if item.url]:
        message = f"It takes {some(linked)} from a URL, which pip may build from source."
        return _failed("a dependency is a URL", "dependencies", message, "Use an index."), None
    installer = Installer(subject.path, work, toolchain, python=version, pip_args=options.pip_args)
    try:
        wheels = installer.resolve() if requirements else installer.alone()
        python = installer.install(wheels)
    except UnresolvedError as error:
        fix = "Depend on versions that have wheels, or tell pip where they are."
        return _failed(
            "pip cannot install its dependencies", "dependencies", error.message, fix
        ), None
    except CheckError as error:
        return _failed("it does not install", "install", error.message, "Run `tfci audit`."), None

    optional = [] if options.imports else subject.extensions
    trial = run_trial(
        [python],
        work,
        imports=imports,
        code=options.code,
        optional=optional,
        timeout=options.timeout,
    )
    if not trial.started:
        raise MachineError(f"The locked Python does not run here: {trial.failure}")
    refused, extra = trial.notes["refused"], trial.notes["extra"]
    fix = "Correct the cause, or name the modules that must import."
    if trial.failure:
        return _failed("it does not import", "import", trial.failure, fix), None
    # A library that is meant for ctypes may be named like a module.
    broken = [text for text in refused if "does not define module export function" not in text]
    if broken and not extra and not trial.notes["loaded"]:
        return _failed("no extension module imports", "import", "\n".join(broken[:10]), fix), None
    more = f" and {len(extra)} more of its extension modules" if extra else ""
    check = Check(
        name="import",
        status="partial" if refused else "passed",
        summary=f"imported {some(imports) or 'nothing'}{more}"
        + (", and ran the code" if options.code else "")
        + (f"; {len(refused)} would not import" if refused else ""),
        findings=[problem("import", text, fix, severity="warning") for text in refused],
    )
    return check, Session(
        subject=subject,
        options=options,
        toolchain=toolchain,
        installer=installer,
        work=work,
        requirements=requirements,
        wheels=wheels,
        python=python,
        imports=imports + extra,
        glibc=trial.glibc,
    )


def _failed(summary: str, rule: str, message: str, fix: str) -> Check:
    findings = [problem(rule, message, fix)]
    return Check(name="import", status="failed", summary=summary, findings=findings)
