"""Finds out whether a gRPC cache turned Bazel away, which Bazel 8 passes over without a word.

The log is a series of `LogEntry` messages, each after its length. The fields are those of
https://github.com/bazelbuild/bazel/blob/master/src/main/protobuf/remote_execution_log.proto
"""

from __future__ import annotations

import contextlib
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

OPTION = "--remote_grpc_log="
_STATUS, _METHOD = 2, 3  # Of a LogEntry.
_CODE, _MESSAGE = 1, 2  # Of its status. The code of a success is 0, and so left out.
_HEAD = 64 << 10


def refusal(options: Sequence[str]) -> str:
    """Return why Bazel's first question to the cache failed, if it did. `options` are the build's."""
    paths = [Path(word.removeprefix(OPTION)) for word in options if word.startswith(OPTION)]
    cause = ""
    with contextlib.suppress(OSError, EOFError):
        for path in paths[-1:]:
            with path.open("rb") as file:
                log = io.BytesIO(file.read(_HEAD))
            while True:
                entry = dict(_fields(log.read(_varint(log))))
                status = dict(_fields(entry.get(_STATUS, b"")))
                if not entry.get(_METHOD, b"").endswith(b"/GetCapabilities") or _CODE not in status:
                    return ""  # It got through, if only at a later try.
                said = status.get(_MESSAGE, b"").decode(errors="replace").partition("\n")[0]
                cause = f"{said[:300]} (gRPC status {status[_CODE].decode()})".strip()
    return cause


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    """These messages hold only numbers, which come as their digits, and fields with a length."""
    stream = io.BytesIO(message)
    while stream.tell() < len(message):
        number, has_length = divmod(_varint(stream), 8)
        value = _varint(stream)
        yield number, stream.read(min(value, _HEAD)) if has_length else b"%d" % value


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 63, 7):
        byte = stream.read(1)
        if not byte:
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    raise EOFError
