"""All that checkpoints ask of a file system."""

from __future__ import annotations

import contextlib
import glob
import os
from collections.abc import Iterable, Iterator

from tensorflow.python.framework import atomic, errors


@contextlib.contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError) as error:
        raise errors.NotFoundError(None, None, str(error)) from None
    except PermissionError as error:
        raise errors.PermissionDeniedError(None, None, str(error)) from None
    except OSError as error:
        raise errors.FailedPreconditionError(None, None, str(error)) from None


def exists(path: str) -> bool:
    return os.path.exists(path)


def starting_with(prefix: str) -> list[str]:
    return glob.glob(f"{glob.escape(prefix)}*")


def read(path: str) -> bytes:
    with _translated(), open(path, "rb") as file:
        return file.read()


def remove(path: str) -> None:
    with _translated(), contextlib.suppress(FileNotFoundError):
        os.remove(path)


def write_atomically(path: str, parts: Iterable[bytes]) -> None:
    with _translated():
        atomic.write(path, parts)
