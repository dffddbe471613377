"""What an audit takes, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass, field

from tfci.base.findings import Finding


@dataclass(frozen=True, kw_only=True)
class AuditOptions:
    plat: str = ""
    """A platform tag that the contents must earn, beside those in the file's name."""
    exclude: tuple[str, ...] = ()
    """Names or shell patterns of libraries that a declared dependency provides."""
    waive: tuple[str, ...] = ()
    not_modules: tuple[str, ...] = ()
    """Shell patterns of the .py files that are data, and so need not compile or import."""
    cuda_architectures: tuple[str, ...] = ()
    """Exactly the SASS (sm_80) and PTX (compute_80) that each library with GPU code must hold."""


@dataclass(frozen=True, kw_only=True)
class CudaCode:
    """The GPU code in one library, and the GPU generations that can run it."""

    path: str
    sass: tuple[str, ...]
    ptx: tuple[str, ...]
    native: tuple[str, ...]
    compiled_at_load: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class WheelReport:
    file: str
    size: int
    platform_tag: str
    """The oldest tag that the contents earn; the file name's, where the contents cannot tell."""
    findings: list[Finding]
    needs_repair: bool = False
    """Whether a needed library is neither in the wheel, nor allowed, nor excluded."""
    cuda: list[CudaCode] = field(default_factory=list)
    not_applied: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
