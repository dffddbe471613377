"""All that checkpoints ask of a file system."""

from __future__ import annotations

import contextlib
import glob
import os
import uuid
from collections.abc import Iterable, Iterator

from tensorflow.python.framework import errors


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
    """Afterwards, even after a crash, the file is either as it was or complete."""
    temporary = f"{path}.tempstate{uuid.uuid4().hex}"
    with _translated():
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        try:
            with open(temporary, "wb") as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, path)
        finally:
            remove(temporary)
