"""The messages of clusters, and the values in them."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from tensorflow.core.rpc import worker_pb2 as messages
from tensorflow.python import _native, commands
from tensorflow.python.rpc import tensors

__all__ = ["SERVICE", "VERSION", "messages", "new_id", "pack", "unpack"]

SERVICE = messages.DESCRIPTOR.services_by_name["Worker"]
VERSION = 1


def new_id() -> bytes:
    return os.urandom(16)


def pack(activity: Any, name: str, value: _native.Value, parcels: Any) -> Any:
    """Adds a `Parcel` to a repeated field, and returns it."""
    reference = commands.refer_to_variable(activity, value)
    if reference is None:
        return parcels.add(name=name, tensor=tensors.encode(value))
    task, number, dtype, shape = reference
    sizes = [-1 if size is None else size for size in shape or ()]
    variable = messages.Variable(
        task=task, id=number, dtype=dtype, has_rank=shape is not None, sizes=sizes
    )
    return parcels.add(name=name, variable=variable)


def unpack(activity: Any, parcel: Any, lease: Callable[[str, bytes], object]) -> _native.Value:
    """`lease(task, holding)` gives an object that the handle of a variable will keep alive."""
    if not parcel.HasField("variable"):
        return tensors.decode(parcel.tensor)
    variable = parcel.variable
    shape = [None if size < 0 else size for size in variable.sizes] if variable.has_rank else None
    kept = lease(variable.task, variable.holding) if variable.holding else None
    return commands.resolve_variable(
        activity, variable.task, variable.id, variable.dtype, shape, kept
    )
