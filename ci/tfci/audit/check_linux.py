"""Applies the rules for ELF binaries to a Linux wheel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from tfci.audit import check_libraries, check_loader, check_modules, check_symbols
from tfci.audit.check_metadata import requirements
from tfci.audit.check_platform import check_platform, earned_tag, libc_of
from tfci.audit.elf import ARCHITECTURES
from tfci.audit.linkage import Linkage
from tfci.audit.member import Binary, Member
from tfci.audit.modules import is_module, module_name
from tfci.audit.platforms import GLIBC, MUSL, Platform, Policy, policies, policy_for
from tfci.audit.rules import finding
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding


@dataclass(frozen=True, kw_only=True)
class LinuxVerdict:
    platform_tag: str
    findings: list[Finding]
    needs_repair: bool
    notes: list[str]


def check_linux(
    wheel: Wheel, members: list[Member], claims: list[Platform], exclude: tuple[str, ...]
) -> LinuxVerdict:
    """`claims` are the tags to hold the wheel to. It is empty for a pure wheel with binaries."""
    programs = [m.binary for m in members if m.binary and m.binary.elf.is_host_code]
    architecture = _architecture(claims, programs)
    binaries = [binary for binary in programs if binary.elf.architecture == architecture]
    family = _family(claims, binaries)
    linkage = Linkage(binaries, exclude=exclude, is_musl=family == MUSL)
    # The oldest tag of a family promises the most.
    promises = sorted({c for c in claims if c.family != "linux"}, key=lambda c: c.version)
    strictest = {c.family: c for c in reversed(promises) if c.architecture == architecture}
    policy = _library_policy(strictest.get(family), family, architecture)
    earned = earned_tag(linkage, family, architecture)
    by_hand = any(member.loads_libraries for member in members)
    missing = check_libraries.missing_libraries(linkage, policy)

    findings = [*_check_machines(programs, {c.architecture for c in claims})]
    for claim in strictest.values():
        findings += check_platform(linkage, claim, earned=earned)
    findings += _check_not_libraries(members, linkage)
    findings += check_modules.check_python_tag(wheel, binaries)
    findings += check_modules.check_init_functions(linkage, loads_by_hand=by_hand)
    findings += check_libraries.check_missing(missing)
    findings += check_libraries.check_reach(linkage, policy, loads_by_hand=by_hand)
    for binary in binaries:
        findings += _check_binary(binary, linkage)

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
            unsure = by_hand or _has_dependencies(wheel)
            findings += check_symbols.check_undefined(linkage, others_may_provide=unsure)
    return LinuxVerdict(
        platform_tag=earned, findings=findings, needs_repair=bool(missing), notes=notes
    )


def _architecture(claims: list[Platform], programs: list[Binary]) -> str:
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


def _has_dependencies(wheel: Wheel) -> bool:
    """NumPy does not count: it hands out its C API as a table, never as symbols."""
    return any(
        canonicalize_name(item.name) != "numpy" and "extra" not in str(item.marker)
        for item in requirements(wheel)
    )


def _check_machines(programs: list[Binary], claimed: set[str]) -> Iterator[Finding]:
    for binary in programs:
        if wrong := sorted(claimed - {binary.elf.architecture}):
            if binary.elf.architecture == "armv7l" and wrong == ["armv6l"]:
                continue
            yield finding(
                "machine-type",
                binary.path,
                f"It is built for {binary.elf.architecture}, but the tag names {wrong[0]}.",
                f"Build it with a compiler for {wrong[0]}, leave it out, or change the tag.",
            )


def _check_not_libraries(members: list[Member], linkage: Linkage) -> Iterator[Finding]:
    unmet = linkage.needed_names - linkage.by_name.keys()
    for member in members:
        if member.corrupt:
            yield finding(
                "unloadable",
                member.name,
                f"It starts like an ELF file but was not checked, because {member.corrupt}.",
                "Build it again if it is meant to run.",
                severity="warning",
            )
        elif not (member.binary and member.binary.elf.is_host_code):
            name = module_name(member.name)
            is_opened = member.name.rpartition("/")[2] in unmet or bool(name and name.suffix)
            if is_opened or (name and not name.name.startswith("lib")):
                kind = "an ELF file, but no shared library" if member.binary else "no ELF file"
                yield finding(
                    "unloadable",
                    member.name,
                    f"It is {kind}, so the loader refuses it.",
                    "Put the Linux shared library there, not an object, a link or a placeholder.",
                    severity="error" if is_opened else "warning",
                )


def _check_binary(binary: Binary, linkage: Linkage) -> Iterator[Finding]:
    name = module_name(binary.path)
    is_opened = bool(name and name.suffix) or is_module(binary) or binary in linkage.dependencies
    yield from check_loader.check_loadable(binary, is_opened=is_opened, is_musl=linkage.is_musl)
    yield from check_loader.check_stack(binary)
    yield from check_libraries.check_links(binary, linkage)
    yield from check_libraries.check_driver(binary)
    yield from check_loader.check_debug(binary)
    yield from check_loader.check_runtime_exports(binary)
    yield from check_loader.check_gpu_code(binary)
