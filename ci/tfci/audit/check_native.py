"""Applies the rules for native code that fit the wheel's platform."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace

from tfci.audit import check_files, check_gpu, check_modules, cuda
from tfci.audit.check_abi3 import check_abi3
from tfci.audit.check_linux import check_linux, main_architecture
from tfci.audit.check_machine import check_machines, fits
from tfci.audit.check_purity import check_purity
from tfci.audit.check_tags import check_tags
from tfci.audit.macos.check import check_macos, promises
from tfci.audit.member import LINUX, MACOS, WINDOWS, Binary, Code, Member
from tfci.audit.native_rules import rules_not_for
from tfci.audit.platforms import parse_platform, require_platform
from tfci.audit.report import AuditOptions, CudaCode
from tfci.audit.rules import finding
from tfci.audit.usage import Usage, is_sample
from tfci.audit.wheel import Wheel
from tfci.audit.windows.check import CPUS, check_windows
from tfci.base.findings import Finding, errors
from tfci.base.text import one_line


@dataclass(kw_only=True)
class NativeVerdict:
    platform_tag: str
    findings: list[Finding]
    cuda: list[CudaCode]
    needs_repair: bool = False
    not_applied: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def check_native(
    wheel: Wheel,
    members: list[Member],
    options: AuditOptions,
    *,
    is_optional: Callable[[str], bool] = lambda path: False,
) -> NativeVerdict:
    """`is_optional` tells by a module's path whether the Python code only ever tries to import it."""
    binaries = [member.binary for member in members if member.binary]
    verdict = NativeVerdict(
        platform_tag=wheel.platforms[0],
        findings=[
            *check_tags(wheel),
            *check_purity(wheel, members),
            *check_gpu.check_architectures(binaries, options.cuda_architectures),
        ],
        cuda=[cuda.describe(one_line(b.path), b.gpu_targets) for b in binaries if b.gpu_targets],
    )
    audit = _Audit(wheel, members, options, is_optional, verdict)
    if "any" in wheel.platforms:
        audit.as_pure()
    elif any(map(parse_platform, wheel.platforms)):
        audit.for_linux()
    else:
        audit.for_other_systems()
    return verdict


def _spare_samples(item: Finding, usage: Usage) -> Finding:
    """A test's input may be broken on purpose, and no user loads it."""
    files = [code for code in usage.own if code.path == item.path] if is_sample(item.path) else []
    return (
        replace(item, severity="warning") if files and usage.severity(*files) == "warning" else item
    )


@dataclass
class _Audit:
    """Each public method adds the findings for one kind of wheel to `verdict`."""

    wheel: Wheel
    members: list[Member]
    options: AuditOptions
    is_optional: Callable[[str], bool]
    verdict: NativeVerdict

    def as_pure(self) -> None:
        # No tag says which platform the native files are for, so each system's rules are moot.
        usage = self._usage(self._native())
        self.verdict.findings += self._check_files("", usage)

    def for_linux(self) -> None:
        wheel, verdict = self.wheel, self.verdict
        claims = [claim for claim in map(parse_platform, wheel.platforms) if claim]
        if self.options.plat:
            claims.insert(0, require_platform(self.options.plat))
        programs = [code for code in self._native() if isinstance(code, Binary)]
        architecture = main_architecture(claims, programs)
        usage = self._usage([code for code in programs if architecture in code.cpus])
        linux = check_linux(wheel, usage, claims, architecture, self.options)
        verdict.platform_tag, verdict.notes = linux.platform_tag, linux.notes
        verdict.needs_repair = linux.needs_repair
        verdict.findings += (_spare_samples(item, usage) for item in linux.findings)
        verdict.findings += self._check_shared(LINUX, {c.architecture for c in claims}, usage)

    def for_other_systems(self) -> None:
        wheel, verdict = self.wheel, self.verdict
        if self.options.plat:
            wanted = require_platform(self.options.plat)
            message = f"The wheel is for {wheel.platforms[0]}, so it cannot earn {wanted}."
            fix = "Ask for a tag of Linux wheels only."
            verdict.findings.append(finding("platform-tag", "", message, fix))
        cpus: Collection[str]
        if promised := promises(wheel.platforms):
            system, cpus = MACOS, promised.keys()
        elif cpus := {CPUS[platform] for platform in wheel.platforms if platform in CPUS}:
            system = WINDOWS
        else:
            verdict.not_applied = rules_not_for("")
            verdict.findings += self._check_files("", self._usage([]))
            return
        own = [code for code in self._native() if any(fits(code, system, cpu) for cpu in cpus)]
        usage = self._usage(own)
        found = check_macos(promised, usage) if promised else list(check_windows(wheel, usage))
        verdict.findings += [*found, *self._check_shared(system, cpus, usage)]
        verdict.needs_repair = any(item.rule == "external-library" for item in errors(found))
        verdict.not_applied = rules_not_for(system)

    def _native(self) -> list[Code]:
        return [member.code for member in self.members if member.code]

    def _usage(self, own: list[Code]) -> Usage:
        return Usage(
            self.wheel,
            self.members,
            own,
            exclude=self.options.exclude,
            is_optional=self.is_optional,
        )

    def _check_shared(self, system: str, cpus: Collection[str], usage: Usage) -> Iterator[Finding]:
        yield from check_machines(self._native(), system, cpus)
        yield from check_modules.check_python_tag(self.wheel, usage)
        yield from check_modules.check_init_functions(self.wheel, usage)
        yield from check_abi3(self.wheel, usage)
        yield from self._check_files(system, usage)

    def _check_files(self, system: str, usage: Usage) -> Iterator[Finding]:
        yield from check_files.check_stand_ins(self.members, system, usage)
        yield from check_files.check_exec_bits(self.members, system, usage)
        yield from check_modules.check_flush_to_zero(usage)
