"""Which manylinux or musllinux tag the binaries earn, and what stands in the way of another."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tfci.audit.linkage import Linkage
from tfci.audit.member import Binary
from tfci.audit.platforms import GLIBC, MUSL, Platform, Policy, is_loader, policies, policy_for
from tfci.audit.rules import finding, some
from tfci.base.findings import Finding, Severity

_FPECTL = frozenset({"PyFPE_jbuf", "PyFPE_dummy", "PyFPE_counter"})
# musl has no symbol versions. These functions are new in its 1.2 series.
_MUSL_1_2 = re.compile(
    r"__\w+_time64|__time64|_Fork|gettid|qsort_r|reallocarray|pthread_getname_np|statx"
    r"|tc[gs]etwinsize|p(?:read|write)v2"
)


def libc_of(binary: Binary) -> str:
    """Return `GLIBC`, `MUSL`, or "" for a binary that names no C library."""
    for name in (*binary.dynamic.needed, binary.elf.interpreter.rpartition("/")[2]):
        if name.startswith(("libc.musl-", "ld-musl-")):
            return MUSL
        if name == "libc.so.6" or is_loader(name):
            return GLIBC
    return ""


def earned_tag(linkage: Linkage, family: str, architecture: str) -> str:
    """Return the oldest tag that the binaries earn, which is `auditwheel show`'s verdict."""
    candidates = policies(family, architecture)
    if family == MUSL:
        candidates = candidates[-1:]  # Nothing in a binary proves that an older musl will do.
    outside = {name for load in linkage.loads for _, name in load.outside}
    needs_new_cpu = any(load.root.elf.x86_level > 1 for load in linkage.loads)
    if not needs_new_cpu and all(libc_of(b) in ("", family) for b in linkage.binaries):
        for policy in candidates:
            if all(map(policy.allows_library, outside)) and not any(
                next(_obstacles(binary, policy, linkage), None) for binary in linkage.binaries
            ):
                return str(policy.platform)
    return f"linux_{architecture}"


def check_platform(linkage: Linkage, claim: Platform, *, earned: str) -> Iterator[Finding]:
    policy = policy_for(claim)
    if not policy:
        known = policies(claim.family, claim.architecture)
        oldest = f"The oldest is {known[0].platform}." if known else "Use a linux_* tag."
        yield finding("platform-tag", "", f"auditwheel has no policy for {claim}.", oldest)
        return
    libc = "{} {}.{}".format("glibc" if claim.family == GLIBC else "musl", *claim.version)
    retag = f", or tag the wheel {earned}" if earned != str(claim) else ""
    for binary in linkage.binaries:
        if libc_of(binary) not in ("", claim.family):
            other = "musl" if claim.family == GLIBC else "glibc"
            yield finding(
                "platform-tag",
                binary.path,
                f"It is linked with {other}, but {claim} promises {libc}, where it does not load.",
                f"Build it against {libc}, or change the tag.",
            )
            continue
        by_severity: dict[Severity, list[str]] = {}
        for severity, obstacle in _obstacles(binary, policy, linkage):
            by_severity.setdefault(severity, []).append(obstacle)
        for severity, obstacles in by_severity.items():
            yield finding(
                "platform-tag",
                binary.path,
                f"It fails to load on some systems that take {claim}, as it needs "
                f"{'; '.join(obstacles[:12])}.",
                f"Build it against {libc}, with -static-libstdc++ for a newer C++ library{retag}.",
                severity=severity,
            )
        if binary.elf.x86_level > 1:
            yield finding(
                "platform-tag",
                binary.path,
                f"It is marked as needing x86-64-v{binary.elf.x86_level}, but {claim} promises "
                "to run on every x86-64 CPU. glibc refuses it on an older one.",
                "Build it with -march=x86-64, and choose newer instructions at run time.",
                # As in auditwheel, which lets a grafted library pass.
                severity="warning" if binary in linkage.dependencies else "error",
            )


def _obstacles(binary: Binary, policy: Policy, linkage: Linkage) -> Iterator[tuple[Severity, str]]:
    dynamic = binary.dynamic
    for need in sorted(dynamic.version_needs, key=lambda n: _numbers(n.version), reverse=True):
        if not is_loader(need.library) and not policy.allows_version(need.version):
            users = [f"{i.name}@{need.version}" for i in dynamic.imports if i.need == need]
            users.sort(key=lambda name: (len(name), name))  # Short names are the readable ones.
            # auditwheel counts a version even when the wheel itself holds the library.
            is_bundled = need.library in linkage.by_name
            severity: Severity = "warning" if is_bundled else "error"
            yield severity, f"{some(users) or need.version} from {need.library}"
    strong = {item.name for item in dynamic.imports if not item.weak and item.name}
    unversioned = {item.name for item in dynamic.imports if not item.need} & strong
    for library in dynamic.needed:
        banned = policy.banned.get(library, frozenset())
        if used := banned & (strong | {"*"}):
            yield "error", f"{some(sorted(used))} from {library}"
    if used := _FPECTL & unversioned:
        yield "error", f"{some(sorted(used))} from a Python built with fpectl"
    is_old_musl = policy.platform.family == MUSL and policy.platform.version < (1, 2)
    if is_old_musl and (newer := sorted(filter(_MUSL_1_2.fullmatch, unversioned))):
        yield "error", f"{some(newer)} from musl 1.2"


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)]
