"""Tensors in messages: a `bytes` field holds a serialized TensorProto, which saves a copy."""

from __future__ import annotations

from tensorflow.python import _native, commands


def encode(value: _native.Value) -> bytes:
    data: bytes = commands.tensor_to_proto(value)
    return data


def decode(data: bytes) -> _native.Value:
    value: _native.Value = commands.tensor_from_proto(data)
    return value
