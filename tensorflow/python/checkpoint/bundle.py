"""Named tensors on disk: PREFIX.index says where in PREFIX.data-* each lies, and its checksum."""

from __future__ import annotations

import math
import os
import re
import struct
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from tensorflow.core.protobuf import tensor_bundle_pb2
from tensorflow.python.checkpoint import table
from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.io import files, paths

_VERSION = 1
_HEADER_KEY = b""


def _shard_path(prefix: str, shard: int, count: int) -> str:
    return f"{prefix}.data-{shard:05}-of-{count:05}"


def _shard_paths(prefix: str) -> list[str]:
    stem = os.path.basename(prefix)
    folder = prefix.removesuffix(stem) or "."
    pattern = re.compile(re.escape(stem) + r"(\.data-\d{5}-of-\d{5})")
    names = paths.listdir(folder) if paths.isdir(folder) else []
    return [prefix + match[1] for match in map(pattern.fullmatch, names) if match]


def exists(prefix: str) -> bool:
    return paths.exists(f"{prefix}.index")


def remove(prefix: str) -> None:
    for path in f"{prefix}.index", *_shard_paths(prefix):
        files.remove_if_present(path)


def _string_checksums(texts: list[bytes]) -> tuple[bytes, int]:
    """The checksum of the lengths, as it is stored, and that of the whole."""
    lengths = b"".join(struct.pack("<I" if len(t) < 2**32 else "<Q", len(t)) for t in texts)
    of_lengths = struct.pack("<I", table.checksum(lengths))
    return of_lengths, table.checksum(b"".join([lengths, of_lengths, *texts]))


def _encode(tensor: Tensor) -> tuple[bytes, int]:
    if tensor.dtype is not dtypes.string:
        data = np.asarray(tensor).tobytes()
        return data, table.checksum(data)
    texts = np.asarray(tensor, object).ravel().tolist()
    of_lengths, checksum = _string_checksums(texts)
    return b"".join([table.varints(*map(len, texts)), of_lengths, *texts]), checksum


def _decode(data: bytes, entry: Any) -> Tensor:
    dtype, shape = dtypes.as_dtype(entry.dtype), [dim.size for dim in entry.shape.dim]
    if dtype is dtypes.string:
        reader = table.Reader(data)
        lengths = [reader.varint() for _ in range(math.prod(shape))]
        stored = reader.take(4)
        texts = [reader.take(length) for length in lengths]
        is_intact = _string_checksums(texts) == (stored, entry.crc32c)
        array = np.array(texts, object)
    else:
        is_intact = table.checksum(data) == entry.crc32c
        array = np.frombuffer(data, dtype.as_numpy_dtype)
    if not is_intact:
        raise table.DamagedError("the checksum is wrong")
    return convert(array.reshape(shape), dtype)


def write(prefix: str, tensors: Mapping[str, Tensor]) -> None:
    """The index is replaced last, and at once. Until then an earlier save stays whole."""
    # The names of data files tell the number of shards. An empty shard avoids those in use.
    count = 2 if _shard_count(prefix) == 1 else 1
    header = tensor_bundle_pb2.BundleHeaderProto(num_shards=count)
    header.version.producer = _VERSION
    index = {_HEADER_KEY: header.SerializeToString()}

    def parts() -> Iterator[bytes]:
        offset = 0
        for name, tensor in tensors.items():
            data, checksum = _encode(tensor)
            index[name.encode()] = tensor_bundle_pb2.BundleEntryProto(
                dtype=tensor.dtype.as_datatype_enum,
                shape={"dim": [{"size": size} for size in tensor.shape]},
                offset=offset,
                size=len(data),
                crc32c=checksum,
            ).SerializeToString()
            offset += len(data)
            yield data

    for shard in range(count):
        files.write_atomically(_shard_path(prefix, shard, count), () if shard else parts())
    files.write_atomically(f"{prefix}.index", [table.encode(index)])
    for path in _shard_paths(prefix):
        if not path.endswith(f"-of-{count:05}"):
            files.remove_if_present(path)


def damaged(path: str, cause: object) -> errors.DataLossError:
    message = f"The checkpoint file '{path}' is damaged: {cause}. Restore another checkpoint."
    return errors.DataLossError(None, None, message)


def parse(kind: Any, data: bytes, path: str) -> Any:
    try:
        return kind.FromString(data)
    except DecodeError as error:
        raise damaged(path, error) from None


def _read_index(prefix: str) -> tuple[Any, dict[str, Any]]:
    path = f"{prefix}.index"
    if not exists(prefix):
        message = (
            f"There is no checkpoint '{prefix}': '{path}' is missing. Pass what save() returned."
        )
        raise errors.NotFoundError(None, None, message)
    try:
        items = table.decode(files.read(path))
    except table.DamagedError as error:
        raise damaged(path, error) from None
    if _HEADER_KEY not in items:
        raise damaged(path, "it has no header")
    header = parse(tensor_bundle_pb2.BundleHeaderProto, items.pop(_HEADER_KEY), path)
    if header.version.min_consumer > _VERSION or header.endianness != 0:
        message = f"'{path}' is of a later format than version {_VERSION}, or is big-endian."
        raise errors.UnimplementedError(None, None, message)
    names = (key.decode(errors="backslashreplace") for key in items)
    return header, {
        name: parse(tensor_bundle_pb2.BundleEntryProto, value, path)
        for name, value in zip(names, items.values(), strict=True)
    }


def _shard_count(prefix: str) -> int:
    try:
        return int(_read_index(prefix)[0].num_shards)
    except errors.OpError:
        return 0


def _read_tensor(file: files.GFile, size: int, name: str, entry: Any) -> Tensor:
    try:
        if not 0 <= entry.offset <= entry.offset + entry.size <= size:
            raise table.DamagedError("a part of it reaches past its end")
        file.seek(entry.offset)
        return _decode(file.read(entry.size), entry)
    except (table.DamagedError, ValueError) as error:
        raise damaged(file.name, f"for '{name}' at offset {entry.offset}, {error}") from None


def shapes(prefix: str) -> dict[str, list[int]]:
    entries = _read_index(prefix)[1]
    return {name: [dim.size for dim in entry.shape.dim] for name, entry in entries.items()}


def unreadable(name: str, prefix: str) -> errors.UnimplementedError:
    message = (
        f"'{name}' in '{prefix}' is a variant, such as an iterator that TensorFlow saved, whose "
        "format is not supported. Restore the checkpoint without it."
    )
    return errors.UnimplementedError(None, None, message)


def read(prefix: str) -> dict[str, Tensor | None]:
    """Reads and checks all of it. A variant gives None, which is `unreadable` if it is needed."""
    header, entries = _read_index(prefix)
    tensors: dict[str, Tensor | None] = {}
    shards: dict[int, list[str]] = {}
    for name, entry in entries.items():
        dtype = dtypes.BY_NUMBER.get(entry.dtype)
        if entry.slices or dtype is None or dtype is dtypes.resource:
            message = f"'{name}' in '{prefix}' is partitioned, or of a type that is not supported."
            raise errors.UnimplementedError(None, None, message)
        if dtype is dtypes.variant:
            tensors[name] = None
        else:
            shards.setdefault(entry.shard_id, []).append(name)
    for shard, names in shards.items():
        with files.GFile(_shard_path(prefix, shard, header.num_shards), "rb") as file:
            size = file.size()
            for name in sorted(names, key=lambda name: entries[name].offset):
                tensors[name] = _read_tensor(file, size, name, entries[name])
    return tensors
