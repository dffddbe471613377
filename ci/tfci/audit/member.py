"""What the pass over a wheel keeps of each file."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field

from tfci.audit import cuda
from tfci.audit.dynamic import Dynamic
from tfci.audit.elf import Elf


@dataclass(kw_only=True, slots=True)
class Member:
    name: str
    size: int
    mode: int = 0
    """The Unix mode in the archive, or 0 where the packer stored none."""
    head: bytes = b""
    algorithm: str = "sha256"
    digest: bytes = b""
    loads_libraries: bool = False
    """Whether this is Python code that loads libraries by hand, which no ELF header shows."""
    extends_dll_path: bool = False
    """Whether this is Python code that adds a folder in which Windows looks for DLLs."""
    changes_modes: bool = False
    """Whether this is Python code that may give a file its exec bit at run time."""
    binary: Binary | None = None
    corrupt: str = ""


@dataclass(kw_only=True, eq=False)
class Binary:
    path: str
    elf: Elf
    dynamic: Dynamic = field(default_factory=Dynamic)
    gpu_targets: set[cuda.Target] = field(default_factory=set)
    gpu_fault: str = ""

    @property
    def basename(self) -> str:
        return posixpath.basename(self.path)
