"""What is kept of a Mach-O file."""

from __future__ import annotations

from dataclasses import dataclass, field

from tfci.audit.member import Code


@dataclass(kw_only=True, eq=False)
class Slice:
    """The code for one processor. A universal file has several."""

    cpu: str
    is_program: bool
    has_machine_code: bool = False
    platform: str = "macOS"
    minimum: tuple[int, int] = (0, 0)
    """The oldest version of `platform` that it was built for."""
    install_name: str = ""
    needed: list[str] = field(default_factory=list)
    """Install names. A weak library may be absent, so it is left out."""
    rpaths: list[str] = field(default_factory=list)
    is_signed: bool = False
    signature_fault: str = ""
    """Why the signature does not fit the file. It is checked on arm64 only."""
    python_imports: set[str] = field(default_factory=set)
    python_exports: set[str] = field(default_factory=set)
    flushes_to_zero: bool = False


@dataclass(kw_only=True, eq=False)
class MachO(Code):
    slices: dict[str, Slice]
    """By processor."""
