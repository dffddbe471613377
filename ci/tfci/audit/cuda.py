"""Lists the GPU code in a library's `.nv_fatbin` section, and says which GPUs can run it.

NVIDIA does not document the container; the tests compare this reader with `cuobjdump`.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from tfci.audit.binary import CorruptError, Source
from tfci.audit.elf import Section
from tfci.audit.report import CudaCode

SECTION = ".nv_fatbin"
_MAGIC = 0xBA55ED50
_PTX, _SASS = 1, 2
_ONE_CHIP, _ONE_FAMILY = 1 << 20, 1 << 21
_CONTAINER, _ENTRY = "<IHHQ", "<HHIQ12xI8xQ"
_CONTAINER_SIZE, _ENTRY_SIZE = 16, 48
_MAX_STEPS = 1_000_000

# The compute capabilities of each generation's desktop and server GPUs.
_GENERATIONS = {
    "Kepler": (30, 35, 37),
    "Maxwell": (50, 52),
    "Pascal": (60, 61),
    "Volta": (70,),
    "Turing": (75,),
    "Ampere": (80, 86),
    "Ada": (89,),
    "Hopper": (90,),
    "Blackwell": (100, 103, 120, 121),
}


class Target(NamedTuple):
    is_ptx: bool
    capability: int
    suffix: str
    """"a" for code that runs on one chip only, "f" for one family."""

    def __str__(self) -> str:
        return f"{'compute' if self.is_ptx else 'sm'}_{self.capability}{self.suffix}"

    def runs_on(self, capability: int) -> bool:
        if self.suffix == "a":
            return capability == self.capability
        crosses_families = self.is_ptx and not self.suffix
        same_family = capability // 10 == self.capability // 10
        return capability >= self.capability and (same_family or crosses_families)


def read_targets(source: Source, section: Section) -> set[Target]:
    source.require(section.offset, section.size, "the section")
    targets = set()
    at = container_end = section.offset
    end = section.offset + section.size
    for _ in range(_MAX_STEPS):
        if at < container_end:
            kind, _, header, payload, capability, flags = source.unpack(_ENTRY, at, "an entry")
            at += header + payload
            if header < _ENTRY_SIZE or at > container_end:
                raise CorruptError("an entry does not fit its container")
            if kind in (_PTX, _SASS):
                suffix = "a" if flags & _ONE_CHIP else "f" if flags & _ONE_FAMILY else ""
                targets.add(Target(kind == _PTX, capability, suffix))
            continue
        if at + _CONTAINER_SIZE > end:
            return targets
        magic, _, header, payload = source.unpack(_CONTAINER, at, "a container")
        if magic == 0:  # The linker pads between containers.
            at += 4
            continue
        if magic != _MAGIC or header < _CONTAINER_SIZE or at + header + payload > end:
            raise CorruptError(f"there is no known container at offset {at:#x}")
        at, container_end = at + header, at + header + payload
    raise CorruptError(f"it has more than {_MAX_STEPS:,} entries")


def describe(path: str, targets: Collection[Target]) -> CudaCode:
    sass = sorted(target for target in targets if not target.is_ptx)
    ptx = sorted(target for target in targets if target.is_ptx)
    every = {capability for members in _GENERATIONS.values() for capability in members}
    native = {c for c in every if any(target.runs_on(c) for target in sass)}
    compiled = {c for c in every - native if any(target.runs_on(c) for target in ptx)}
    return CudaCode(
        path=path,
        sass=tuple(map(str, sass)),
        ptx=tuple(map(str, ptx)),
        native=_generations(native),
        compiled_at_load=_generations(compiled),
    )


def _generations(capabilities: set[int]) -> tuple[str, ...]:
    """Name each generation, with the capabilities where only a part of it is covered."""
    names = []
    for name, members in _GENERATIONS.items():
        covered = [f"{c // 10}.{c % 10}" for c in members if c in capabilities]
        if covered:
            names.append(name if len(covered) == len(members) else f"{name} {'/'.join(covered)}")
    return tuple(names)
