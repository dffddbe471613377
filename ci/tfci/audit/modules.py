"""What the file name of an extension module says (PEP 3149 and PEP 489)."""

from __future__ import annotations

import re
from typing import NamedTuple

from tfci.audit.member import Code

_FILE = re.compile(r"([^.]+)(?:\.((?:abi3|cpython|pypy|graalpy)[^.]*))?\.so")
_WINDOWS_FILE = re.compile(r"([^.]+)(?:\.(abi3|(?:cp[0-9]|pypy|graalpy)[^.]*))?\.pyd")
_CPYTHON = re.compile(r"cp(?:ython-)?([0-9]+[a-z]*)(?:-(.+))?")
_STABLE = re.compile(r"(abi3t?)(?:-(.+))?")
_PYPY = re.compile(r"(pypy[0-9]+)-(pp[0-9]+)(?:-(.+))?")


class ModuleName(NamedTuple):
    name: str
    suffix: str
    """Such as `cpython-311-x86_64-linux-gnu` or `cp311-win_amd64`; empty for a plain `.so`."""

    @property
    def abi(self) -> str:
        """The suffix as a wheel's ABI tag, or "" where it does not tell."""
        if match := _CPYTHON.fullmatch(self.suffix):
            return f"cp{match[1]}"
        if match := _PYPY.fullmatch(self.suffix):
            return f"{match[1]}_{match[2]}"
        match = _STABLE.fullmatch(self.suffix)
        return match[1] if match else ""

    @property
    def triplet(self) -> str:
        suffix = self.suffix
        match = _CPYTHON.fullmatch(suffix) or _PYPY.fullmatch(suffix) or _STABLE.fullmatch(suffix)
        return (match.groups()[-1] or "") if match else ""

    @property
    def init_functions(self) -> list[str]:
        if not self.name.isascii():
            encoded = self.name.encode("punycode").decode().replace("-", "_")
            return [f"PyInitU_{encoded}", f"PyModExportU_{encoded}"]
        prefixes = ("PyInit_", "PyModExport_", "_cffi_pypyinit_", "HPyInit_")
        return [prefix + self.name.replace("-", "_") for prefix in prefixes]


def module_name(path: str) -> ModuleName | None:
    folder, _, file = path.rpartition("/")
    match = _FILE.fullmatch(file) or _WINDOWS_FILE.fullmatch(file)
    if not match:
        return None
    name = folder.rpartition("/")[2] if match[1] == "__init__" else match[1]
    return ModuleName(name, match[2] or "")


def is_module(code: Code) -> bool:
    """Whether `import` would find an init function in this file."""
    name = module_name(code.path)
    return name is not None and not set(name.init_functions).isdisjoint(code.init_functions)


def is_named_as_module(path: str) -> bool:
    """Whether only an extension module has such a name. A plain `.so` may be any library."""
    name = module_name(path)
    return name is not None and (bool(name.suffix) or path.endswith(".pyd"))
