"""The file `checkpoint`, which lists the saves in its folder."""

from __future__ import annotations

import os
from typing import Any

from google.protobuf import text_format

from tensorflow.core.protobuf import checkpoint_state_pb2
from tensorflow.python.checkpoint import bundle
from tensorflow.python.io import files, paths

Path = str | bytes | os.PathLike[str]
_NAME = "checkpoint"


def _folder_of(prefix: str) -> str:
    """With its last slash, which the root of a URI needs."""
    return prefix.removesuffix(os.path.basename(prefix))


def write(prefixes: list[str]) -> None:
    """The last is the latest. The names are relative, so the folder can be moved."""
    folder = _folder_of(prefixes[-1])
    names = [os.path.basename(p) if _folder_of(p) == folder else p for p in prefixes]
    state = checkpoint_state_pb2.CheckpointState(
        model_checkpoint_path=names[-1], all_model_checkpoint_paths=names
    )
    files.write_atomically(paths.join(folder, _NAME), [text_format.MessageToString(state).encode()])


def get_checkpoint_state(checkpoint_dir: Path, latest_filename: str | None = None) -> Any:
    """Returns the folder's list of checkpoints as a CheckpointState, or None if it has none."""
    folder = os.fsdecode(checkpoint_dir)
    path = paths.join(folder, latest_filename or _NAME)
    if not paths.exists(path):
        return None
    state = checkpoint_state_pb2.CheckpointState()
    try:
        text_format.Parse(files.read(path).decode("utf-8-sig"), state)
    except (text_format.ParseError, UnicodeDecodeError) as error:
        raise bundle.damaged(path, error) from None
    if not state.model_checkpoint_path:
        raise bundle.damaged(path, "it names no checkpoint")

    def resolve(name: str) -> str:
        return name if "://" in name else paths.join(folder, name)

    state.model_checkpoint_path = resolve(state.model_checkpoint_path)
    state.all_model_checkpoint_paths[:] = list(map(resolve, state.all_model_checkpoint_paths))
    return state


def latest_checkpoint(checkpoint_dir: Path, latest_filename: str | None = None) -> str | None:
    """Returns the prefix of the folder's latest checkpoint, or None."""
    state = get_checkpoint_state(checkpoint_dir, latest_filename)
    prefix: str | None = state.model_checkpoint_path if state is not None else None
    return prefix if prefix is not None and bundle.exists(prefix) else None
