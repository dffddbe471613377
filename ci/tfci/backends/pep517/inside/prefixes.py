"""Shows a locked group at another path, as links to its files."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

Changes = Mapping[str, "bytes | None"]
"""The new content of files in a prefix. None leaves a file or folder out."""


def mirror(prefix: Path, view: Path, *, as_it_is: tuple[str, ...] = ()) -> Path:
    """Make `view` a prefix like `prefix`, in which scripts and .pc files name `view`.

    Files whose paths start with one of `as_it_is` are not changed, which saves time.
    """
    changes = _relocated(prefix, view)
    _link(prefix, view, {name: changes[name] for name in changes if not name.startswith(as_it_is)})
    return view


def mirror_python(
    prefix: Path, view: Path, *, keep_debug: bool, of_target: Mapping[str, object]
) -> None:
    """Make `view` a Python with no packages, which compiles extensions as manylinux's does.

    `of_target` has further values for `sysconfig`, in a cross build.
    """
    settings = {**of_target, **_compiler_settings(keep_debug)}
    changes: dict[str, bytes | None] = dict(_relocated(prefix, view))
    for name, content in list(changes.items()):
        path = Path(name)
        if content and path.match("_sysconfigdata_*.py"):
            update = f"\nbuild_time_vars.update({settings!r})\n"
            changes[name] = content + update.encode()
            # Its bytecode would be used without a look at the source.
            for cached in (prefix / path.parent).glob(f"__pycache__/{path.stem}.*"):
                changes[str(cached.relative_to(prefix))] = None
            changes[str(path.parent / "site-packages")] = None
    # Python finds its prefix from the real path of its program, so that one must be a copy.
    program = (prefix / "bin" / "python3").resolve()
    changes[f"bin/{program.name}"] = None
    _link(prefix, view, changes)
    shutil.copy(program, view / "bin")


def _compiler_settings(keep_debug: bool) -> dict[str, str]:
    """conda's would add an RPATH, another linker, and the headers of all that Python depends on."""
    # Even line numbers alone would make a C++ build a tenth slower, only to be stripped.
    debug = "-g" if keep_debug else "-g0"
    optimize = f"-DNDEBUG {debug} -fwrapv -O3 -Wall"
    return {
        **dict.fromkeys(("CC", "LINKCC", "MAINCC"), "gcc"),
        **dict.fromkeys(("LDSHARED", "BLDSHARED"), "gcc -pthread -shared"),
        **dict.fromkeys(("CFLAGS", "PY_CFLAGS"), f"-Wsign-compare {optimize}"),
        **dict.fromkeys(("CPPFLAGS", "LDFLAGS", "PY_CPPFLAGS", "PY_LDFLAGS"), ""),
        **dict.fromkeys(("CONFIGURE_CFLAGS", "CONFIGURE_CPPFLAGS", "CONFIGURE_LDFLAGS"), ""),
        "CXX": "g++",
        "LDCXXSHARED": "g++ -pthread -shared",
        "OPT": optimize,
        "AR": "ar",
    }


def _relocated(prefix: Path, view: Path) -> Changes:
    old, new = os.fsencode(prefix), os.fsencode(view)
    return {name: (prefix / name).read_bytes().replace(old, new) for name in _naming(prefix)}


def _naming(prefix: Path) -> Iterator[str]:
    """Yield the text files into which the installer wrote the prefix's path."""
    for record in prefix.glob("conda-meta/*.json"):
        content = record.read_bytes()
        if b'"text"' not in content:  # Parsing them all is slow.
            continue
        for file in json.loads(content)["paths_data"]["paths"]:
            if file.get("prefix_placeholder") and file.get("file_mode") == "text":
                yield file["_path"]


def _link(prefix: Path, view: Path, changes: Changes) -> None:
    """Only the folders above a changed file are real ones. All else is a link."""
    # Plain strings, as there are thousands of paths and pathlib would take most of the time.
    folders = {".", *(str(parent) for name in changes for parent in Path(name).parents)}
    for folder in sorted(folders):
        os.makedirs(view / folder, exist_ok=True)
        for source in os.scandir(prefix / folder):
            name = f"{folder}/{source.name}".removeprefix("./")
            if name in folders:
                continue
            if name not in changes:
                # A link such as python3 -> python3.11 must lead to the changed file.
                target = os.readlink(source) if source.is_symlink() else source.path
                os.symlink(target, f"{view}/{name}")
            elif (content := changes[name]) is not None:
                (view / name).write_bytes(content)
                (view / name).chmod(source.stat().st_mode)
