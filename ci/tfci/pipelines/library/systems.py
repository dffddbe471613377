"""How each operating system names, describes, links and loads a shared library."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tfci.base.errors import CheckError
from tfci.base.findings import Finding
from tfci.base.process import capture
from tfci.engine.command import Command, Ref, Word
from tfci.pipelines.library import symbols
from tfci.pipelines.machine import ndk_tools
from tfci.runner.layout import Layout

LIBRARY_DIR = Ref("library folder")
PROGRAM = Ref("program")
ADD = "Add it to the archive's target."
_WINDOWS_OWN = re.compile(
    r"(api-ms-win-.*|kernel32|ntdll|ucrtbase|msvcrt|vcruntime140.*|advapi32|bcrypt|crypt32|ole32"
    r"|shell32|shlwapi|user32|ws2_32)\.dll"
)


def _fault(library: Path, message: str, fix: str) -> Finding:
    return Finding(rule="library", path=str(library), message=message, fix=fix)


def _locked_tool(layout: Layout, name: str) -> Path:
    folder = layout.toolchain.prefix(layout.for_target("cc")) / "bin"
    return folder / f"{layout.target.triple}-{name}"


@dataclass(frozen=True)
class System:
    """Linux, of which the others override what differs."""

    pattern = re.compile(r"(lib.+\.so)(\.[0-9]+)*")
    example = "lib/libNAME.so.1"
    program = "program"
    cannot_run = ""
    """Why no program for this system can run on the host, if so."""

    def is_library(self, path: Path) -> bool:
        return bool(self.pattern.fullmatch(path.name))

    def read(self, path: Path) -> symbols.Symbols:
        return symbols.read(path)

    def check_names(self, root: Path, library: Path) -> Iterator[Finding]:
        """The linker looks for libNAME.so, and a program then for the SONAME that it found there."""
        soname = self.read(root / library).soname
        match = self.pattern.fullmatch(soname)
        if not match or not match[2]:
            found = f"Its SONAME {soname} has no version." if soname else "It has no SONAME."
            yield _fault(library, found, "Link it with -Wl,-soname,libNAME.so.1.")
            return
        for name, who in ((soname, "loader"), (match[1], "linker")):
            path = root / library.with_name(name)
            if not path.exists() or not path.samefile(root / library):
                yield _fault(library, f"The {who} needs {name} beside it, as a link to it.", ADD)

    def compiler(self, layout: Layout) -> list[Word]:
        search = LIBRARY_DIR.within("-Wl,-rpath-link={}")
        if "cc" not in layout.groups:
            return ["cc", search]
        # conda-forge's own specs would let the program load the compiler's libraries.
        return [_locked_tool(layout, "gcc"), "-specs=builtin.specs", search]

    def start(self, layout: Layout, cwd: Path) -> Command:
        emulator = [layout.emulation.launcher] if layout.emulation else []
        search = LIBRARY_DIR.within("LD_LIBRARY_PATH={}")
        return Command(["env", search, "LD_BIND_NOW=1", *emulator, PROGRAM], cwd=cwd)


class Android(System):
    cannot_run = "a program for Android cannot run here"

    def compiler(self, layout: Layout) -> list[Word]:
        abi = (
            "aarch64-linux-android"
            if layout.target.machine == "aarch64"
            else "armv7a-linux-androideabi"
        )
        level = layout.settings.platform.android_api_level
        return [ndk_tools(layout) / "clang", f"--target={abi}{level}"]


class Macos(System):
    pattern = re.compile(r"lib[^.]+(\.[0-9]+)*\.dylib")
    example = "lib/libNAME.1.dylib"

    def read(self, path: Path) -> symbols.Symbols:
        found = symbols.Symbols()
        listing = capture(["nm", "-gP", str(path)], what=f"Reading {path.name}", error=CheckError)
        for name, kind in re.findall(r"^_(\S+) (\w)", listing, re.MULTILINE):
            if kind == "U":
                found.imports.add(name)
            else:
                found.add(name, is_code=kind == "T")
        return found

    def check_names(self, root: Path, library: Path) -> Iterator[Finding]:
        name = f"{library.name.partition('.')[0]}.dylib"
        if not (root / library.with_name(name)).exists():
            yield _fault(library, f"The linker needs {name} beside it, as a link to it.", ADD)

    def compiler(self, layout: Layout) -> list[Word]:
        return ["cc"]

    def start(self, layout: Layout, cwd: Path) -> Command:
        return Command(["env", LIBRARY_DIR.within("DYLD_LIBRARY_PATH={}"), PROGRAM], cwd=cwd)


@dataclass(frozen=True)
class Windows(System):
    example = "lib/NAME.dll, with its import library lib/NAME.lib"
    program = "program.exe"

    objdump: Path

    def is_library(self, path: Path) -> bool:
        """A DLL with no import library is only one that the library needs."""
        return path.suffix == ".dll" and path.with_suffix(".lib").is_file()

    def read(self, path: Path) -> symbols.Symbols:
        argv = [str(self.objdump), "--private-headers", "--section-headers", str(path)]
        hint = "Pack the outputs of windows_dll."
        text = capture(argv, what=f"Reading {path.name}", hint=hint, error=CheckError)
        found = symbols.Symbols(needs=re.findall(r"^\tDLL Name: (\S+)", text, re.MULTILINE))
        found.imports = {*re.findall(r"^\t[0-9a-f]+ +<none> +[0-9a-f]+ +(\S+)", text, re.MULTILINE)}
        base = re.search(r"^ImageBase\s+(\w+)", text, re.MULTILINE)
        code = [
            range(int(start, 16), int(start, 16) + int(size, 16))
            for size, start in re.findall(
                r"^ +\d+ \S+ +(\w+) +(\w+) .*\n.*CODE", text, re.MULTILINE
            )
        ]
        addresses = dict(
            re.findall(r"^\t\[ *(\d+)\] \+base\[ *\d+\] +(\w+) Export RVA", text, re.MULTILINE)
        )
        table = text.partition("[Ordinal/Name Pointer] Table")[2].partition("\n\n")[0]
        for index, name in re.findall(r"^\t\[ *(\d+)\].* (\S+)$", table, re.MULTILINE):
            address = int(base[1] if base else "0", 16) + int(addresses.get(index, "0"), 16)
            found.add(name, is_code=any(address in section for section in code))
        return found

    def check_names(self, root: Path, library: Path) -> Iterator[Finding]:
        """Wine might find a DLL that a user's Windows lacks."""
        beside = {path.name.lower(): path for path in (root / library).parent.glob("*.dll")}
        for path in beside.values():
            for name in self.read(path).needs:
                if name.lower() not in beside and not _WINDOWS_OWN.fullmatch(name.lower()):
                    message = f"It needs {name}, which is neither beside it nor part of Windows."
                    yield _fault(path.relative_to(root), message, ADD)

    def compiler(self, layout: Layout) -> list[Word]:
        return [_locked_tool(layout, "gcc")]

    def start(self, layout: Layout, cwd: Path) -> Command:
        env = {
            "WINEPREFIX": str(layout.work / "wine"),
            "WINEDEBUG": "-all,err+module",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=",
            "DISPLAY": "",
        }
        # Windows looks for DLLs in the working folder too. Wine's server must not outlive the step.
        script = (
            'cd "$1" && wine "$2"; status=$?; wineserver --kill; wineserver --wait; exit $status'
        )
        argv: list[Word] = ["sh", "-c", script, "wine", LIBRARY_DIR, PROGRAM]
        return Command(argv, cwd=cwd, env=env, on_host=True)


def system_for(layout: Layout) -> System:
    if layout.target.system == "windows":
        return Windows(_locked_tool(layout, "objdump"))
    return {"android": Android, "macos": Macos}.get(layout.target.system, System)()
