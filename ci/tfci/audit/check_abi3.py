"""The rule that holds an abi3 wheel to the stable ABI of the oldest Python that it claims."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tfci.audit.member import WINDOWS, Code
from tfci.audit.modules import module_name
from tfci.audit.rules import finding, some
from tfci.audit.usage import Usage
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding

_CPYTHON = re.compile(r"cp3([0-9]{1,2})")
_NEWEST_MINOR = 30


def check_abi3(wheel: Wheel, usage: Usage) -> Iterator[Finding]:
    oldest = _oldest_minor(wheel)
    if oldest is None:
        return
    # A module whose name ties it to one Python may use all of that Python's API.
    tied = {
        c for c in usage.modules if (n := module_name(c.path)) and n.abi[:4] not in ("", "abi3")
    }
    judged = usage.with_libraries(code for code in usage.modules if code not in tied)
    provided = {name for code in usage.own for name in code.python_exports}
    for code in usage.own:
        if code not in judged:
            continue
        used = sorted(code.python_imports - provided)
        stable = _stable_abi() if used else {}
        if outside := [name for name in used if name not in stable]:
            is_unsure = _has_unseen_libraries(code, usage)
            unless = ", unless a dependency's library defines them" if is_unsure else ""
            yield finding(
                "abi3",
                code.path,
                f"It uses {some(outside)}, which the stable ABI lacks, so another Python than the "
                f"one it was built with may refuse it or crash{unless}.",
                f"Compile it with Py_LIMITED_API={_hex(oldest)}, or build a wheel for each Python.",
                severity="warning" if is_unsure else usage.severity(code),
            )
        if newer := [name for name in used if stable.get(name, 0) > oldest]:
            newer.sort(key=lambda name: -stable[name])
            listed = some(f"{name} (3.{stable[name]})" for name in newer)
            yield finding(
                "abi3",
                code.path,
                f"It uses {listed}, which the stable ABI of Python 3.{oldest} lacks, so the import "
                "may fail there.",
                f"Tag the wheel cp3{stable[newer[0]]}-abi3, or compile it with "
                f"Py_LIMITED_API={_hex(oldest)}.",
                severity=usage.severity(code),
            )


def _has_unseen_libraries(code: Code, usage: Usage) -> bool:
    """Other libraries name symbols as Python does, but only Windows says where each comes from."""
    return code.system != WINDOWS and any(
        usage.is_excluded(name) or usage.may_get_from_dependency(name, code)
        for name in code.library_names
        if name not in usage.by_name
    )


def _oldest_minor(wheel: Wheel) -> int | None:
    """Return the N of the oldest Python 3.N that would install the wheel as an abi3 wheel."""
    tags = (tag for tag in wheel.tags if tag.abi.startswith("abi3"))
    minors = [int(match[1]) for tag in tags if (match := _CPYTHON.fullmatch(tag.interpreter))]
    if not minors:
        return None
    try:
        allowed = SpecifierSet(wheel.metadata.get("requires_python", ""))
    except InvalidSpecifier:
        return min(minors)
    for minor in range(min(minors), _NEWEST_MINOR):
        if f"3.{minor}.0" in allowed or f"3.{minor}.99" in allowed:
            return minor
    return min(minors)


def _hex(minor: int) -> str:
    return f"0x03{minor:02x}0000"


@functools.cache
def _stable_abi() -> dict[str, int]:
    """Return the N of the Python 3.N in which each symbol joined the stable ABI."""
    import abi3info  # Slow to import, and few wheels need it.

    return {
        item.symbol.name: item.added.minor
        for table in (abi3info.FUNCTIONS, abi3info.DATAS)
        for item in table.values()
    }
