"""The locale without which Bazel 7 garbles a path such as /home/josé.

Bazel keeps a path's bytes in Latin-1 strings, and starts its JVM in that locale if the machine has
it. Few do, so it is compiled here, from a definition that says no more than that.
"""

from __future__ import annotations

import contextlib
from pathlib import Path

from tfci.backends.bazel.workspace import Workspace
from tfci.base.errors import MachineError
from tfci.base.files import write_text
from tfci.base.process import capture
from tfci.runner.image import glibc_sysroot

_NAME = "en_US.ISO-8859-1"
_DEFINITION = """LC_CTYPE
END LC_CTYPE
LC_COLLATE
order_start forward
UNDEFINED
order_end
END LC_COLLATE
"""


def locale_folder(workspace: Workspace) -> Path | None:
    """Return the folder for LOCPATH, or None if the paths are plain ASCII."""
    layout = workspace.layout
    if all(str(path).isascii() for path in workspace.mounts.of(layout)):
        return None
    folder = layout.work / "locale"
    last_written = folder / _NAME / "LC_IDENTIFICATION"
    if not last_written.exists():
        rows = "".join(f"<U{code:04X}> /x{code:02x}\n" for code in range(256))
        write_text(
            folder / "map",
            f"<code_set_name> ISO-8859-1\n<escape_char> /\nCHARMAP\n{rows}END CHARMAP\n",
        )
        write_text(folder / "definition", _DEFINITION)
        sysroot = glibc_sysroot(layout.toolchain)
        loader = [sysroot / "lib64" / "ld-linux-x86-64.so.2", sysroot / "usr" / "bin" / "localedef"]
        options = [
            "--quiet",
            "--force",
            "--charmap=./map",
            "--inputfile=./definition",
            f"./{_NAME}",
        ]
        # It exits with 1 for the categories that it had to make up.
        with contextlib.suppress(MachineError):
            capture(
                [*loader, *options],
                what="localedef",
                cwd=folder,
                env={"LD_LIBRARY_PATH": str(loader[0].parent)},
            )
        if not last_written.exists():
            raise MachineError(
                "Cannot make the locale that Bazel needs for a path with letters outside ASCII.",
                hint="Move the checkout and TFCI_CACHE_DIR to paths without them.",
            )
    return folder
