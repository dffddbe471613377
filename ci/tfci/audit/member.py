"""What the pass over a wheel keeps of each file."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field

from tfci.audit import cuda
from tfci.audit.dynamic import Dynamic
from tfci.audit.elf import Elf

LINUX, MACOS, WINDOWS = "Linux", "macOS", "Windows"


@dataclass(kw_only=True, slots=True)
class Member:
    name: str
    size: int
    mode: int = 0
    """The Unix mode in the archive, or 0 where the packer stored none."""
    head: bytes = b""
    digest: bytes = b""
    """Its SHA-256."""
    loads_libraries: bool = False
    """Whether this is Python code that loads libraries by hand, which no ELF header shows."""
    loader_words: frozenset[str] = frozenset()
    """The words in the strings of such code, among which are the libraries' names."""
    extends_dll_path: bool = False
    """Whether this is Python code that adds a folder in which Windows looks for DLLs."""
    changes_modes: bool = False
    """Whether this is Python code that may give a file its exec bit at run time."""
    code: Code | None = None
    """Set for a program or a library of any system."""
    binary: Binary | None = None
    """Set for every ELF file, even an object or GPU code."""
    corrupt: str = ""


@dataclass(kw_only=True, eq=False)
class Code:
    """What the rules need to know of a program or a library, whatever its format."""

    path: str
    system: str
    """`LINUX`, `MACOS` or `WINDOWS`."""
    cpus: list[str]
    """As that system's platform tags spell them. Empty for a file that fits every processor."""
    is_program: bool = False
    library_names: list[str] = field(default_factory=list)
    """The file names, without folders, of the libraries that it needs."""
    search_path: list[str] = field(default_factory=list)
    """The folders in which it tells the loader to look for them."""
    init_functions: list[str] = field(default_factory=list)
    python_imports: set[str] = field(default_factory=set)
    """The symbols that it must get from Python, or that are named as if it did."""
    python_exports: set[str] = field(default_factory=set)
    python_dll: str = ""
    """The DLL of Python that a file for Windows is linked with, in lower case."""
    flushes_to_zero: bool = False

    @property
    def basename(self) -> str:
        return posixpath.basename(self.path)

    @property
    def library_name(self) -> str:
        """Its name as it would stand in another's `library_names`."""
        return self.basename.lower() if self.system == WINDOWS else self.basename


@dataclass(kw_only=True, eq=False)
class Binary(Code):
    """An ELF file."""

    elf: Elf
    dynamic: Dynamic = field(default_factory=Dynamic)
    gpu_targets: set[cuda.Target] = field(default_factory=set)
    gpu_fault: str = ""
