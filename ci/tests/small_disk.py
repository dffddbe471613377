"""A real file system that a test can fill."""

import contextlib
import os
import subprocess

from support import missing


@contextlib.contextmanager
def small_disk(folder):
    folder.mkdir()
    mount = subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", folder], capture_output=True
    )
    if mount.returncode != 0:
        missing("cannot mount a small file system without being root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(path, *, leave=0):
    with contextlib.suppress(OSError):
        path.write_bytes(bytes(20 << 20))
    os.truncate(path, path.stat().st_size - leave)
