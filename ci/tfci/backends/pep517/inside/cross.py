"""Lets a build that runs on this machine compile for another processor.

The backend runs on this machine's Python, at full speed. That Python has the target's headers, and
answers questions about the platform as the target's would.
"""

from __future__ import annotations

import runpy
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import compilers, cross_site
from .folder import Folder
from .request import Cross

# Besides the numbers, which come from pyconfig.h.
_NAMING_THE_TARGET = ("EXT_SUFFIX", "SO", "SOABI", "MULTIARCH", "HOST_GNU_TYPE")

# Bytes 18 and 19 of an ELF file name its processor.
_IF_NATIVE_RUN_IT = 'cmp --silent --ignore-initial=18 --bytes=2 "$1" "$BASH" && exec "$@"'

_MESON_FILE = """\
[binaries]
c = 'cc'
cpp = 'c++'
ar = 'ar'
strip = 'strip'
cmake = 'cmake'
pkg-config = 'pkg-config'
exe_wrapper = '{emulator}'

[properties]
needs_exe_wrapper = true

[host_machine]
system = 'linux'
cpu_family = '{machine}'
cpu = '{machine}'
endian = 'little'
"""


def python_settings(cross: Cross) -> dict[str, Any]:
    """Return the values of `sysconfig` in which the target's Python differs from this machine's."""
    file = next(Path(cross.python).glob("lib/python3*/_sysconfigdata_*-linux-gnu.py"))
    values = runpy.run_path(str(file))["build_time_vars"]
    return {k: v for k, v in values.items() if k in _NAMING_THE_TARGET or isinstance(v, int)}


def set_up(folder: Folder, cross: Cross, libraries: Sequence[Path]) -> None:
    """Change a build folder that is otherwise complete. `libraries` are folders to link from."""
    headers = folder.python / "include"
    headers.unlink()
    headers.symlink_to(Path(cross.python, "include"))
    library = next(folder.python.glob("lib/python3*/os.py")).parent
    shutil.copyfile(cross_site.__file__, library / "sitecustomize.py")

    # A cross compiler ignores LIBRARY_PATH. Here the folders still come after the project's own.
    with (folder.root / "runtime" / "link.specs").open("a") as specs:
        specs.write(f"*link_libgcc:\n+ {' '.join(f'-L{path}' for path in libraries)}\n\n")
    # OpenMP's runtime lies where the repair does not look, so it counts as the build's own.
    for runtime in folder.root.glob("cc/lib/gcc/*/*/libgomp.so.1"):
        shutil.copyfile(runtime, folder.local / "lib" / runtime.name)

    uname = folder.programs / "uname"
    real = shlex.quote(str(uname.readlink()))
    uname.unlink()
    compilers.write_script(folder, uname, f'{real} "$@" | sed s/x86_64/{cross.machine}/g')

    # CMake and Meson run their probes with this, and CMake also Python, which is this machine's.
    emulator = folder.programs / "emulate"
    script = f'{_IF_NATIVE_RUN_IT}\nexec {shlex.quote(cross.emulator)} "$@"'
    compilers.write_script(folder, emulator, script)
    meson_file(folder).write_text(_MESON_FILE.format(emulator=emulator, machine=cross.machine))
    with (folder.root / "toolchain.cmake").open("a") as cmake:
        cmake.write(
            "set(CMAKE_SYSTEM_NAME Linux)\n"
            f"set(CMAKE_SYSTEM_PROCESSOR {cross.machine})\n"
            f"set(CMAKE_CROSSCOMPILING_EMULATOR {emulator})\n"
        )
    with (folder.root / "config.site").open("a") as autoconf:
        autoconf.write(f"cross_compiling=yes\nhost_alias={cross.machine}-linux-gnu\n")


def backend_variables(cross: Cross) -> dict[str, str]:
    return {
        "_PYTHON_HOST_PLATFORM": f"linux-{cross.machine}",  # This gives the wheel its tag.
        cross_site.TARGET_PYTHON: cross.python,
    }


def meson_file(folder: Folder) -> Path:
    return folder.root / "meson-cross.ini"
