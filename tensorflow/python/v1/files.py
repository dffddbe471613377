"""The functions of `tf.io.gfile`, under the older names that they and their arguments have."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tensorflow.python.io import paths


def Copy(oldpath: Any, newpath: Any, overwrite: bool = False) -> None:
    """The same as `tf.io.gfile.copy`."""
    paths.copy(oldpath, newpath, overwrite)


def DeleteRecursively(dirname: Any) -> None:
    """The same as `tf.io.gfile.rmtree`."""
    paths.rmtree(dirname)


def Exists(filename: Any) -> bool:
    """The same as `tf.io.gfile.exists`."""
    return paths.exists(filename)


def Glob(filename: Any) -> list[str]:
    """The same as `tf.io.gfile.glob`."""
    return paths.glob(filename)


def IsDirectory(dirname: Any) -> bool:
    """The same as `tf.io.gfile.isdir`."""
    return paths.isdir(dirname)


def ListDirectory(dirname: Any) -> list[str]:
    """The same as `tf.io.gfile.listdir`."""
    return paths.listdir(dirname)


def MakeDirs(dirname: Any) -> None:
    """The same as `tf.io.gfile.makedirs`."""
    paths.makedirs(dirname)


def MkDir(dirname: Any) -> None:
    """The same as `tf.io.gfile.mkdir`."""
    paths.mkdir(dirname)


def Remove(filename: Any) -> None:
    """The same as `tf.io.gfile.remove`."""
    paths.remove(filename)


def Rename(oldname: Any, newname: Any, overwrite: bool = False) -> None:
    """The same as `tf.io.gfile.rename`."""
    paths.rename(oldname, newname, overwrite)


def Stat(filename: Any) -> paths.FileStatistics:
    """The same as `tf.io.gfile.stat`."""
    return paths.stat(filename)


def Walk(top: Any, in_order: bool = True) -> Iterator[tuple[str, list[str], list[str]]]:
    """The same as `tf.io.gfile.walk`."""
    return paths.walk(top, in_order)
