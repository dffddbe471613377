"""Applies the rules for ELF binaries to a Linux wheel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tfci.audit import check_libraries, check_loader, check_symbols
from tfci.audit.check_external import check_external
from tfci.audit.check_platform import check_platform, earned_tag, libc_of
from tfci.audit.elf import ARCHITECTURES
from tfci.audit.linkage import Linkage
from tfci.audit.member import Binary
from tfci.audit.modules import is_module, module_name
from tfci.audit.platforms import GLIBC, MUSL, Platform, Policy, policies, policy_for
from tfci.audit.report import AuditOptions
from tfci.audit.usage import Usage
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding


@dataclass(frozen=True, kw_only=True)
class LinuxVerdict:
    platform_tag: str
    findings: list[Finding]
    needs_repair: bool
    notes: list[str]


def check_linux(
    wheel: Wheel, usage: Usage, claims: list[Platform], architecture: str, options: AuditOptions
) -> LinuxVerdict:
    """`claims` are the tags to hold the wheel to."""
    binaries = [code for code in usage.own if isinstance(code, Binary)]
    family = _family(claims, binaries)
    linkage = Linkage(binaries, exclude=options.exclude, is_musl=family == MUSL)
    # The oldest tag of a family promises the most.
    promises = sorted({c for c in claims if c.family != "linux"}, key=lambda c: c.version)
    strictest = {c.family: c for c in reversed(promises) if c.architecture == architecture}
    policy = _library_policy(strictest.get(family), family, architecture)
    earned = earned_tag(linkage, family, architecture)
    missing = check_libraries.missing_libraries(linkage, policy)

    findings: list[Finding] = []
    for claim in strictest.values():
        findings += check_platform(linkage, claim, earned=earned)
    outside = {
        name: users for name, users in missing.items() if not check_libraries.is_libpython(name)
    }
    findings += check_external(outside, usage, must_earn_tag=bool(options.plat))
    findings += check_loader.check_debug(binaries)
    findings += check_libraries.check_reach(linkage, policy, usage)
    findings += check_libraries.check_search_paths(linkage, usage)
    for binary in binaries:
        findings += _check_binary(binary, linkage, usage)

    notes = []
    if family == MUSL:
        notes.append("musl has no symbol versions, so undefined symbols were not looked for.")
        if MUSL in strictest and earned not in (str(strictest[MUSL]), f"linux_{architecture}"):
            notes.append(f"Nothing in a binary can confirm {strictest[MUSL]}.")
    else:
        findings += check_symbols.check_versions(linkage)
        if not check_symbols.can_look_up_symbols():
            notes.append("This machine has no glibc, so undefined symbols were not looked for.")
        elif all(tag.interpreter.startswith(("cp", "py")) for tag in wheel.tags):
            unsure = usage.loads_by_hand or usage.has_dependencies
            findings += check_symbols.check_undefined(linkage, others_may_provide=unsure)
    return LinuxVerdict(
        platform_tag=earned, findings=findings, needs_repair=bool(missing), notes=notes
    )


def main_architecture(claims: list[Platform], programs: list[Binary]) -> str:
    """The tag decides, unless no binary fits it."""
    counts = Counter(binary.elf.architecture for binary in programs)
    claimed = [claim.architecture for claim in claims]
    present = [name for name in claimed if counts[name]]
    known = [name for name in counts if name in ARCHITECTURES]
    return max(present or known or claimed or counts, key=lambda name: counts[name])


def _family(claims: list[Platform], binaries: list[Binary]) -> str:
    """The binaries decide, if they agree. A static program names no C library."""
    linked = {libc_of(binary) for binary in binaries} - {""}
    if len(linked) == 1:
        return linked.pop()
    return MUSL if {claim.family for claim in claims} - {"linux"} == {MUSL} else GLIBC


def _library_policy(claim: Platform | None, family: str, architecture: str) -> Policy:
    newest = policies(family, architecture) or policies(family, "x86_64")
    return (claim and policy_for(claim)) or newest[-1]


def _check_binary(binary: Binary, linkage: Linkage, usage: Usage) -> Iterator[Finding]:
    name = module_name(binary.path)
    is_opened = bool(name and name.suffix) or is_module(binary) or binary in linkage.dependencies
    yield from check_loader.check_loadable(binary, is_opened=is_opened, is_musl=linkage.is_musl)
    yield from check_loader.check_stack(binary, is_opened=binary in usage.in_python)
    yield from check_libraries.check_libpython(binary, linkage, usage)
    yield from check_libraries.check_driver(binary)
    yield from check_loader.check_runtime_exports(binary)
    yield from check_loader.check_gpu_code(binary)
