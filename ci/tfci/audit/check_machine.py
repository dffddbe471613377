"""The rule about programs and libraries for another system or processor than the tag's."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator

from tfci.audit.member import MACOS, WINDOWS, Code
from tfci.audit.modules import is_module
from tfci.audit.rules import finding
from tfci.audit.usage import is_sample, names_a_platform
from tfci.audit.wheel import scheme_of
from tfci.base.findings import Finding, Severity

# The processors whose programs, but not whose libraries, each one also runs.
_ALSO_RUNS = {
    (WINDOWS, "amd64"): {"x86"},
    (WINDOWS, "arm64"): {"x86", "amd64"},
    (MACOS, "arm64"): {"x86_64"},
}


def fits(code: Code, system: str, cpu: str) -> bool:
    is_old_arm = (cpu, code.cpus) == ("armv6l", ["armv7l"])  # The ELF header is the same.
    return code.system == system and (cpu in code.cpus or not code.cpus or is_old_arm)


def check_machines(native: list[Code], system: str, cpus: Collection[str]) -> Iterator[Finding]:
    reported = set()
    for cpu in sorted(cpus):
        fitting = [code for code in native if fits(code, system, cpu)]
        misfits = [code for code in native if not fits(code, system, cpu)]
        judge = _Judge(fitting, misfits, system, cpu)
        for code in misfits:
            if code not in reported and (severity := judge.severity(code)):
                reported.add(code)
                yield _misfit(code, system, cpu, severity)


class _Judge:
    def __init__(self, fitting: list[Code], misfits: list[Code], system: str, cpu: str) -> None:
        self._system, self._cpu = system, cpu
        self._anything_fits = any(code.cpus for code in fitting)
        self._names = {code.library_name for code in fitting}
        self._modules = {_module_path(code) for code in fitting if is_module(code)}
        self._needed = {name for c in fitting if c.cpus for name in c.library_names} - self._names
        self._needed_by_misfits = {name for code in misfits for name in code.library_names}

    def severity(self, code: Code) -> Severity | None:
        """Return None for a file that is there for another platform's sake."""
        # An x86 tool may bring its own copy of a DLL that the amd64 modules get from the system.
        is_for_others = names_a_platform(code.path) or code.library_name in self._needed_by_misfits
        if not is_for_others and not self._needed.isdisjoint((code.library_name, code.basename)):
            return "error"
        if not code.cpus or is_sample(code.path):
            return None
        is_ours = code.system == self._system
        if is_ours and code.is_program and self._is_emulated(code):
            return "warning" if self._system == MACOS else None  # Rosetta may not be installed.
        if is_module(code):
            is_spare = _module_path(code) in self._modules or names_a_platform(code.path)
            return None if is_spare and self._anything_fits else "error"
        if code.system == WINDOWS and code.is_program and not is_ours:
            return None  # A launcher, as in pip.
        if not self._anything_fits or scheme_of(code.path) == "scripts":
            return "error"
        if not is_ours or is_for_others or code.library_name in self._names:
            return None
        # Microsoft's own runtime for Arm has DLLs that are marked as amd64.
        return "warning" if self._system == WINDOWS else "error"

    def _is_emulated(self, code: Code) -> bool:
        return not _ALSO_RUNS.get((self._system, self._cpu), set()).isdisjoint(code.cpus)


def _module_path(code: Code) -> str:
    return posixpath.join(posixpath.dirname(code.path), code.basename.partition(".")[0])


def _misfit(code: Code, system: str, cpu: str, severity: Severity) -> Finding:
    built_for, wanted = " and ".join(code.cpus), cpu
    if code.system != system:
        built_for, wanted = f"{code.system} on {built_for}", f"{system} on {cpu}"
    harm = "it does not run there" if code.is_program else "it does not load there"
    if code.is_program and severity == "warning" and system == MACOS:
        harm = "it runs there only with Rosetta"
    return finding(
        "machine-type",
        code.path,
        f"It is built for {built_for}, but the tag promises {wanted}, and {harm}.",
        f"Build it for {wanted}, leave it out, or change the tag.",
        severity=severity,
    )
