"""File operations that survive a crash or a second tfci: hashes, atomic writes and locks."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from pathlib import Path


def sha256_file(path: Path | str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as stream:
        while block := stream.read(1 << 18):
            digest.update(block)
    return digest.hexdigest()


def hash_tree(
    folder: Path, *, follow_links: bool = True, hash_file: Callable[[str], str] = sha256_file
) -> str:
    """Return a hash of the names and contents of the files in `folder`, bytecode aside."""
    digest = hashlib.sha256()
    for parent, children, names in os.walk(folder):
        children[:] = sorted(set(children) - {"__pycache__"})
        # Plain strings, as pathlib would take longer than the hashing.
        for path in (f"{parent}/{name}" for name in sorted(names)):
            is_link = not follow_links and os.path.islink(path)
            content = f"link to {os.readlink(path)}\0" if is_link else hash_file(path)
            digest.update(os.fsencode(f"{path.removeprefix(f'{folder}/')}\0{content}"))
    return digest.hexdigest()


def fingerprint(*parts: object) -> str:
    """Return a short, stable hash of JSON-like values."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which takes its place only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str, *, executable: bool = False) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="surrogateescape")
        if executable:
            partial.chmod(0o755)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")


def copy_file(source: Path, path: Path) -> None:
    with replacing(path) as partial:
        shutil.copyfile(source, partial)


def remove_tree(path: Path) -> None:
    """Remove `path` if it exists, read-only folders included, without following links."""
    if path.is_symlink() or path.is_file():
        path.unlink()
    elif path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
        if path.exists():
            for folder, children, _ in os.walk(path):
                for child in (Path(folder), *(Path(folder, name) for name in children)):
                    if not child.is_symlink():
                        child.chmod(stat.S_IRWXU)
            shutil.rmtree(path)


@contextlib.contextmanager
def locked(
    path: Path, *, shared: bool = False, on_wait: Callable[[], None] = lambda: None
) -> Iterator[int]:
    """Hold a lock that the kernel frees if we die. `on_wait` may raise, to refuse to wait."""
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    with path.open("a") as stream:
        try:
            fcntl.flock(stream, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(stream, mode)
        yield stream.fileno()
