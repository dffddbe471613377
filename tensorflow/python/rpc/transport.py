"""What clients and servers share: the library, addresses, and the times that they keep to.

Programs in C have the same values in core/distributed/grpc.
"""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python import commands
from tensorflow.python.framework import errors

MAX_MESSAGE_BYTES = 2**31 - 1  # As much as a protocol buffer holds.
# A peer that stops answering is given up after both of these. Its pings are answered by threads of
# gRPC's own, so neither a long call nor a busy interpreter counts as silence.
PING_SECONDS = 2
SILENCE_SECONDS = 5
# In the trailing metadata of an error that a handler raised, as opposed to gRPC's own.
RAISED = "tfci-raised"

OPTIONS = (
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.keepalive_time_ms", PING_SECONDS * 1000),
    ("grpc.keepalive_timeout_ms", SILENCE_SECONDS * 1000),
    ("grpc.http2.ping_timeout_ms", SILENCE_SECONDS * 1000),
    ("grpc.http2.max_pings_without_data", 0),
)


def library() -> Any:
    """Returns the module `grpc`."""
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")  # Or it logs each connection that ends.
    try:
        import grpc
    except ImportError:
        raise ImportError(
            "Clusters and the tf.data service need grpcio, which is the extra `grpc` of this "
            "package. Run `pip install grpcio`."
        ) from None
    return grpc


def check_protocol(argument: str, protocol: str | None) -> None:
    """None and the empty string stand for the default, which is gRPC."""
    if protocol not in (None, "", "grpc"):
        raise NotImplementedError(f'`{argument}`: {protocol!r} is not supported. Use "grpc".')


def split_address(address: str) -> tuple[str, int]:
    """Returns the host and port of "HOST:PORT" or "grpc://HOST:PORT". IPv6 keeps its brackets."""
    try:
        return commands.split_address(str(address))
    except errors.InvalidArgumentError as error:
        raise ValueError(error.message) from None


def serialize(message: Any) -> bytes:
    from google.protobuf.message import EncodeError  # A ClusterSpec needs no protocol buffers.

    try:
        return bytes(message.SerializeToString())
    except (EncodeError, ValueError):
        raise errors.ResourceExhaustedError(
            None, None, "a message between processes holds 2 GB at most. Split its tensors."
        ) from None
