"""What a SavedModel holds besides variables: files, and resources such as tables."""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python import commands
from tensorflow.python.framework import dtypes, errors, scopes
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.trackable import Trackable, Tracked


class Asset(Tracked):
    """A file that `tf.saved_model.save` copies into the model. As a tensor, it is the file's path.

    In a loaded model, and in its functions, that is the path of the copy.
    """

    def __init__(self, path: Any) -> None:
        name = os.fsdecode(path.numpy() if isinstance(path, Tensor) else path)
        self._path = name if "://" in name else os.path.abspath(name)
        with building(None):
            handle = convert(os.fsencode(self._path), dtypes.string)._handle
        self._tensor = Tensor(commands.always_captured(handle))

    @property
    def asset_path(self) -> Tensor:
        """The path, as a string tensor."""
        return self._tensor

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return self._tensor


class TrackableResource(Trackable):
    """A resource that a loaded model makes anew, by `_create_resource` and then `_initialize`."""

    _resource_handle: Tensor | None = None

    def __init__(self, device: str = "") -> None:
        errors.reject_unsupported("TrackableResource", device=device or None)

    def _create_resource(self) -> Tensor:
        """Returns the handle of a new resource."""
        raise NotImplementedError("A TrackableResource needs the method `_create_resource`.")

    def _initialize(self) -> object:
        """Fills the resource."""
        return None

    @property
    def resource_handle(self) -> Tensor:
        """The handle, which is made on first use."""
        if self._resource_handle is None:
            with scopes.init_scope():
                self._resource_handle = self._create_resource()
        return self._resource_handle
