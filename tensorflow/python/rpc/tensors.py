"""Tensors in messages: a `bytes` field holds a serialized TensorProto, which saves a copy."""

from __future__ import annotations

from tensorflow.python import _native, commands


def encode(value: _native.Value) -> bytes:
    return commands.tensor_to_proto(value)


def decode(data: bytes) -> _native.Value:
    return commands.tensor_from_proto(data)
