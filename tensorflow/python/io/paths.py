"""What tf.io.gfile does to paths. Each is a str, bytes or a path object, and may be a URI."""

from __future__ import annotations

import contextlib
import errno
import os
import posixpath
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tensorflow.python import commands
from tensorflow.python.framework import errors


class FileStatistics(NamedTuple):
    """What `tf.io.gfile.stat` returns."""

    length: int
    mtime_nsec: int
    is_directory: bool


def exists(path: Any) -> bool:
    """Returns whether there is a file or a directory."""
    return commands.path_exists(os.fsencode(path))


def isdir(path: Any) -> bool:
    """Returns whether there is a directory."""
    return commands.is_directory(os.fsencode(path))


def stat(path: Any) -> FileStatistics:
    """Returns the `length`, `mtime_nsec` and `is_directory` of a path."""
    return FileStatistics(*commands.stat_path(os.fsencode(path)))


def listdir(path: Any) -> list[str]:
    """Returns the names in a directory, sorted."""
    if not isdir(path):
        raise errors.NotFoundError(None, None, f"Could not find directory {os.fsdecode(path)}")
    return [os.fsdecode(name) for name in sorted(commands.list_directory(os.fsencode(path)))]


def glob(pattern: Any) -> list[str]:
    """Returns the paths that fit a pattern, or each of several. Those of one pattern are sorted."""
    patterns = [pattern] if isinstance(pattern, (str, bytes, os.PathLike)) else pattern
    return [
        os.fsdecode(path)
        for each in patterns
        for path in sorted(commands.match_paths(os.fsencode(each)))
    ]


def mkdir(path: Any) -> None:
    """Makes a directory, unless the name is taken. Its parent must exist."""
    with contextlib.suppress(errors.AlreadyExistsError):
        commands.make_directory(os.fsencode(path))


def makedirs(path: Any) -> None:
    """Makes a directory and those above it, as far as they are missing."""
    commands.make_directories(os.fsencode(path))


def remove(path: Any) -> None:
    """Deletes a file."""
    commands.remove_file(os.fsencode(path))


def rmtree(path: Any) -> None:
    """Deletes a path and all below it. It follows no links."""
    commands.remove_tree(os.fsencode(path))


def _transfer(
    move: Callable[[bytes, bytes], None], source: Any, target: Any, overwrite: bool
) -> None:
    if not overwrite and exists(target):
        message = f"{os.fsdecode(target)} already exists. Pass overwrite=True to replace it."
        raise errors.AlreadyExistsError(None, None, message)
    move(os.fsencode(source), os.fsencode(target))


def copy(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Copies a file, also to another file system."""
    _transfer(commands.copy_file, src, dst, overwrite)


def rename(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Moves a file or a directory within its file system. Locally that is atomic."""
    _transfer(commands.rename_path, src, dst, overwrite)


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
    return sorted(commands.registered_schemes())


def register_filesystem_plugin(plugin_location: Any) -> None:
    """Loads a shared library that exports TF_InitPlugin, and registers its schemes for good."""
    if not os.path.exists(plugin_location):
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(plugin_location))
    commands.load_filesystem_plugin(os.fsencode(plugin_location))
