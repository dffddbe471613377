"""The files of a SavedModel, and errors that name them."""

from __future__ import annotations

import contextlib
import os
import pathlib
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError

from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.framework import errors
from tensorflow.python.io import files, paths

BINARY_NAME = "saved_model.pb"
_TEXT_NAME = "saved_model.pbtxt"
INIT_SIGNATURE = "__saved_model_init_op"
INIT_COLLECTION = "saved_model_main_op"
SCHEMA_VERSION = 1


def variables_prefix(folder: str) -> str:
    return paths.join(folder, "variables", "variables")


def contains_saved_model(export_dir: Any) -> bool:
    """Returns whether the folder has the file that marks a SavedModel. It is not read."""
    folder = os.fsdecode(export_dir)
    return any(paths.exists(paths.join(folder, name)) for name in (BINARY_NAME, _TEXT_NAME))


class ModelFile:
    """A model's folder, and the one of its graphs that has the wanted tags."""

    def __init__(self, export_dir: Any, tags: Any) -> None:
        self.folder = os.fsdecode(export_dir)
        if not contains_saved_model(self.folder):
            raise OSError(
                f"SavedModel file does not exist at: '{self.folder}'. Pass the folder that has "
                f"{BINARY_NAME} in it."
            )
        self.path = paths.join(self.folder, BINARY_NAME)
        if not paths.exists(self.path):
            self.path = paths.join(self.folder, _TEXT_NAME)
        self.meta_graph = self._choose(self._parse().meta_graphs, tags)

    def _parse(self) -> Any:
        data = files.read(self.path)
        try:
            if self.path.endswith(_TEXT_NAME):
                return _parse_text(data)
            return saved_model_pb2.SavedModel.FromString(data)
        except (DecodeError, UnicodeDecodeError) as error:
            raise self._unreadable(error) from None

    def _unreadable(self, cause: object) -> OSError:
        return OSError(
            f"Cannot parse file '{self.path}': {cause}. It is cut short or damaged. Copy or "
            "export the model again."
        )

    def _choose(self, graphs: Any, tags: Any) -> Any:
        if not graphs:
            raise self._unreadable("it has no graph")
        offered = [sorted(graph.meta_info_def.tags) for graph in graphs]
        if tags is None:
            if len(graphs) > 1:
                raise ValueError(
                    f"'{self.path}' has several graphs. Pass `tags`: one of {offered}."
                )
            return graphs[0]
        wanted = sorted({tags} if isinstance(tags, str) else set(tags))
        if wanted not in offered:
            raise RuntimeError(f"'{self.path}' has no graph with the tags {wanted}, but {offered}.")
        return graphs[offered.index(wanted)]

    def asset_path(self, filename: str) -> str:
        name = pathlib.PureWindowsPath(filename)  # It knows both kinds of slash.
        if name.anchor or ".." in name.parts:
            raise ValueError(f"the asset {filename!r} lies outside the model's folder")
        folder = self.folder if "://" in self.folder else os.path.abspath(self.folder)
        return paths.join(folder, "assets", filename)

    @contextlib.contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """The file has no checksum, so damage shows as a name, number or type that does not fit."""
        try:
            yield
        except errors.OpError as error:
            if self.folder in error.message:
                raise
            raise errors.from_code(error.error_code, f"'{self.path}': {error.message}") from None
        except NotImplementedError as error:
            raise NotImplementedError(f"'{self.path}': {error}") from None
        except (LookupError, TypeError, ValueError, DecodeError) as error:
            if self.path in str(error):
                raise
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            message = f"'{self.path}' is damaged, or has something that is not supported: {cause}"
            raise ValueError(message) from error


def _parse_text(data: bytes) -> Any:
    from google.protobuf import text_format  # It takes a while to import.

    try:
        model = saved_model_pb2.SavedModel()
        return text_format.Parse(data.decode("utf-8-sig"), model, allow_unknown_field=True)
    except text_format.ParseError as error:
        raise DecodeError(str(error)) from None
