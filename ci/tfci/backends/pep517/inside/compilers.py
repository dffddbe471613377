"""The compiler that a build finds as cc, c++, gcc and g++, and the tools that go with it."""

from __future__ import annotations

import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from .folder import Folder
from .request import TREE_IN_BINARIES, Exchange, Request

_DRIVERS = {"cc": "gcc", "gcc": "gcc", "c++": "g++", "g++": "g++"}
_RUNTIME = ("libstdc++.a", "libstdc++fs.a", "libsupc++.a", "libgcc.a", "libgcc_eh.a")

Commands = Mapping[str, Sequence[str]]


def of_image(path: str) -> Commands:
    """Return the compilers of a user's image. Only they know the libraries that it holds."""
    found = {name: shutil.which(name, path=path) for name in _DRIVERS}
    return {name: [program] for name, program in found.items() if program}


def of_lock(folder: Folder, prefix: Path, library_folders: Sequence[Path]) -> Commands:
    """Return the locked compilers, set up to make binaries that any manylinux system can load."""
    view = folder.root / "cc"
    view.symlink_to(prefix)
    (plain_specs,) = view.glob("lib/gcc/*/*/builtin.specs")
    triple = plain_specs.parts[-3]
    for program in view.glob(f"bin/{triple}-*"):
        name = program.name.removeprefix(f"{triple}-")
        if name not in _DRIVERS:
            (folder.compilers / name).symlink_to(program)

    # Whoever asks for libstdc++, by -l or by a search of the compiler's folders, gets the archive.
    runtime = folder.root / "runtime"
    runtime.mkdir()
    (runtime / "libstdc++.a").symlink_to(plain_specs.with_name("libstdc++.a"))
    (runtime / "libstdc++.so").write_text("INPUT(libstdc++.a)\n")
    (runtime / "link.specs").write_text(_specs(runtime, library_folders))
    options = [
        "-no-canonical-prefixes",
        # conda's own specs add an RPATH to the compiler's folder.
        f"-specs={plain_specs}",
        f"-specs={runtime / 'link.specs'}",
        f"-B{runtime}/",
        "-static-libgcc",
        f"-ffile-prefix-map={folder.root}=/tfci",
        f"-ffile-prefix-map={folder.tree}={TREE_IN_BINARIES}",
    ]
    return {
        name: [str(view / "bin" / f"{triple}-{driver}"), *options]
        for name, driver in _DRIVERS.items()
    }


def _specs(runtime: Path, library_folders: Sequence[Path]) -> str:
    """Linker options go in a specs file: on the command line they would make `gcc -v` link.

    See https://gcc.gnu.org/onlinedocs/gcc/Spec-Files.html.
    """
    # An exported runtime would be mixed with that of other extensions in the same process.
    hide = f"--exclude-libs={':'.join(_RUNTIME)}"
    indirect = " ".join(f"-rpath-link={path}" for path in library_folders)
    # `cc` links the runtime too, of which an archive adds only what is used.
    for_cc = "-lstdc++ %{!static:--push-state --as-needed -lm --pop-state}"
    return (
        f"*link:\n+ -L{runtime} {hide} {indirect}\n\n"
        f"%rename lib plain_lib\n\n*lib:\n{for_cc} %(plain_lib)\n\n"
    )


def cache_variables(folder: Folder, request: Request, exchange: Exchange) -> dict[str, str]:
    """Return ccache's settings for the locked compiler, or nothing if there is to be no cache."""
    if not request.ccache:
        return {}
    preprocess = folder.root / "preprocess"
    body = Path(__file__).with_name("preprocess.bash").read_text()
    write_script(folder, preprocess, f"programs={folder.programs}\n{body}")
    return {
        **request.ccache,
        "CCACHE_CONFIGPATH": "/dev/null",
        # A group's folder is named after all that is in it.
        "CCACHE_COMPILERCHECK": f"string:{Path(request.cc).name}",
        "CCACHE_NODIRECT": "1",
        "CCACHE_NOINODECACHE": "1",
        "CCACHE_PREFIX_CPP": str(preprocess),
        "CCACHE_STATSLOG": str(exchange.cache_log),
        "CCACHE_TEMPDIR": str(folder.root / "ccache"),
    }


def trim_cache(folder: Folder, request: Request) -> None:
    """ccache trims itself by a share of its files, which is none while it has only a few hundred."""
    program = folder.build_tools / "bin" / "ccache"
    env = {**request.ccache, "CCACHE_CONFIGPATH": "/dev/null"}
    said = subprocess.run([program, "--print-stats"], env=env, capture_output=True, text=True)
    counts = dict(line.split("\t") for line in said.stdout.splitlines())
    if counts and int(counts["cache_size_kibibyte"]) > int(counts["max_cache_size_kibibyte"]):
        subprocess.run([program, "--cleanup"], env=env, stdout=subprocess.DEVNULL)


def write(
    folder: Folder,
    compilers: Commands,
    *,
    includes: Sequence[Path],
    libraries: Sequence[Path],
    records: Path,
    slots: str,
    cache: Mapping[str, str],
) -> None:
    body = Path(__file__).with_name("compiler.bash").read_text()
    wait = [sys.executable, "-I", "-S", str(Path(__file__).with_name("slot.py")), slots]
    for name, command in compilers.items():
        lines = [
            f"compiler=({shlex.join(command)})",
            f"includes={':'.join(map(str, includes))}",
            f"libraries={':'.join(map(str, libraries))}",
            f"records={shlex.quote(str(records))}",
            f"in_slot=({shlex.join(wait) if slots else ''})",
            f"ccache=({folder.build_tools / 'bin' / 'ccache' if cache else ''})",
            f"ccache_variables=({shlex.join(f'{key}={value}' for key, value in cache.items())})",
            body,
        ]
        write_script(folder, folder.compilers / name, "\n".join(lines))


def write_script(folder: Folder, path: Path, text: str) -> None:
    path.write_text(f"#!{folder.programs / 'bash'}\n{text}\n")
    path.chmod(0o755)
