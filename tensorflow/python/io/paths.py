"""What tf.io.gfile does to paths. Each is a str, bytes or a path object, and may be a URI."""

from __future__ import annotations

import contextlib
import errno
import os
import posixpath
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tensorflow.python import _native
from tensorflow.python.framework import errors


class FileStatistics(NamedTuple):
    """What `tf.io.gfile.stat` returns."""

    length: int
    mtime_nsec: int
    is_directory: bool


def act(action: str, path: Any, *arguments: Any) -> Any:
    """Has the path's file system do something. See c/internal/file_commands.cc."""
    return _native.invoke("on_path", action, os.fsencode(path), *arguments)


def exists(path: Any) -> bool:
    """Returns whether there is a file or a directory."""
    return bool(act("exists", path))


def isdir(path: Any) -> bool:
    """Returns whether there is a directory."""
    return bool(act("is_directory", path))


def stat(path: Any) -> FileStatistics:
    """Returns the `length`, `mtime_nsec` and `is_directory` of a path."""
    return FileStatistics(*act("stat", path))


def listdir(path: Any) -> list[str]:
    """Returns the names in a directory, sorted."""
    if not isdir(path):
        raise errors.NotFoundError(None, None, f"Could not find directory {os.fsdecode(path)}")
    return [os.fsdecode(name) for name in sorted(act("list", path))]


def glob(pattern: Any) -> list[str]:
    """Returns the paths that fit a pattern, or each of several. Those of one pattern are sorted."""
    patterns = [pattern] if isinstance(pattern, (str, bytes, os.PathLike)) else pattern
    return [os.fsdecode(path) for each in patterns for path in sorted(act("match", each))]


def mkdir(path: Any) -> None:
    """Makes a directory, unless the name is taken. Its parent must exist."""
    with contextlib.suppress(errors.AlreadyExistsError):
        act("make_directory", path)


def makedirs(path: Any) -> None:
    """Makes a directory and those above it, as far as they are missing."""
    act("make_directories", path)


def remove(path: Any) -> None:
    """Deletes a file."""
    act("remove", path)


def rmtree(path: Any) -> None:
    """Deletes a path and all below it. It follows no links."""
    act("remove_tree", path)


def _transfer(action: str, source: Any, target: Any, overwrite: bool) -> None:
    if not overwrite and exists(target):
        message = f"{os.fsdecode(target)} already exists. Pass overwrite=True to replace it."
        raise errors.AlreadyExistsError(None, None, message)
    act(action, source, os.fsencode(target))


def copy(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Copies a file, also to another file system."""
    _transfer("copy", src, dst, overwrite)


def rename(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Moves a file or a directory within its file system. Locally that is atomic."""
    _transfer("rename", src, dst, overwrite)


def join(path: Any, *paths: Any) -> str:
    """Joins paths as `os.path.join` does, but those of a URI always with slashes.

    >>> tf.io.gfile.join("memory://bucket", "a", "b.txt")
    'memory://bucket/a/b.txt'
    """
    first, *rest = map(os.fsdecode, (path, *paths))
    scheme, mark, below = first.partition("://")
    return scheme + mark + posixpath.join(below, *rest) if mark else os.path.join(first, *rest)


def walk(
    top: Any, topdown: bool = True, onerror: Callable[[errors.OpError], object] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yields each directory with the names of its directories and its files, as `os.walk` does."""
    top = os.fsdecode(top)
    try:
        names = listdir(top)
    except errors.NotFoundError as error:
        if onerror is not None:
            onerror(error)
        return
    directories: list[str] = []
    files: list[str] = []
    for name in names:
        (directories if isdir(join(top, name)) else files).append(name)
    if topdown:
        yield top, directories, files
    for name in directories:
        yield from walk(join(top, name), topdown, onerror)
    if not topdown:
        yield top, directories, files


def get_registered_schemes() -> list[str]:
    """Returns the URI schemes that can be used. The empty one is that of local paths."""
    return sorted(_native.invoke("registered_schemes"))


def register_filesystem_plugin(plugin_location: Any) -> None:
    """Loads a shared library that exports TF_InitPlugin, and registers its schemes for good."""
    if not os.path.exists(plugin_location):
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(plugin_location))
    _native.invoke("load_filesystem_plugin", os.fsencode(plugin_location))
