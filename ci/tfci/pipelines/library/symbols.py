"""What a shared library exports, and whether a program uses any of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tfci.audit.rules import some
from tfci.base.errors import CheckError
from tfci.base.findings import Finding

_FUNCTIONS = ("STT_FUNC", "STT_LOOS")  # The second is how pyelftools names an indirect function.
_LINKERS_OWN = frozenset({"_init", "_fini", "__bss_start", "_edata", "_end"})


@dataclass
class Symbols:
    soname: str = ""
    functions: set[str] = field(default_factory=set)
    mangled: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    needs: list[str] = field(default_factory=list)
    """The DLLs that a file for Windows imports from."""

    def add(self, name: str, *, is_code: bool) -> None:
        """Note an export."""
        kind = self.functions if is_code else self.variables
        (self.mangled if name.startswith("_Z") else kind).add(name)


def read(path: Path) -> Symbols:
    from elftools.common.exceptions import ELFError
    from elftools.elf.dynamic import DynamicSection
    from elftools.elf.elffile import ELFFile
    from elftools.elf.sections import Symbol, SymbolTableSection

    found = Symbols()

    def take(symbol: Symbol) -> None:
        # The name of a symbol version is an absolute symbol without a value.
        is_version = symbol["st_shndx"] == "SHN_ABS" and not symbol["st_value"]
        if symbol["st_info"]["bind"] == "STB_LOCAL" or is_version or symbol.name in _LINKERS_OWN:
            return
        if symbol["st_shndx"] == "SHN_UNDEF":
            found.imports.add(symbol.name)
        else:
            found.add(symbol.name, is_code=symbol["st_info"]["type"] in _FUNCTIONS)

    try:
        with path.open("rb") as stream:
            for section in ELFFile(stream).iter_sections():
                if isinstance(section, DynamicSection):
                    for tag in section.iter_tags("DT_SONAME"):
                        found.soname = vars(tag)["soname"]
                elif isinstance(section, SymbolTableSection) and section["sh_type"] == "SHT_DYNSYM":
                    for symbol in section.iter_symbols():
                        take(symbol)
    except ELFError as error:
        raise CheckError(
            f"{path.name} is not a valid ELF file: {error}.",
            hint="Pack the output of a cc_binary with linkshared = True.",
        ) from error
    return found


def functions(libraries: Mapping[Path, Symbols]) -> set[str]:
    return {name for found in libraries.values() for name in found.functions}


def check_exports(libraries: Mapping[Path, Symbols]) -> Iterator[Finding]:
    fix = "List the API under `global:` in a version script, and end it with `local: *;`."
    for library, found in libraries.items():
        faults = [
            f"It exports {what}: {some(sorted(names))}."
            for what, names in (("C++ symbols", found.mangled), ("variables", found.variables))
            if names
        ]
        if not found.functions:
            faults.append("It exports no C function.")
        for fault in faults:
            yield Finding(rule="exports", path=str(library), message=fault, fix=fix)


def check_use(program: Symbols, source: str, libraries: Mapping[Path, Symbols]) -> list[Finding]:
    if program.imports & functions(libraries):
        return []
    message = "It calls no function of the library, so its passing would prove nothing."
    return [Finding(rule="program", path=source, message=message, fix="Call the library in it.")]
