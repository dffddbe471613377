"""Datasets of files. Each is a dataset of names, flattened, so it can be split by file."""

from __future__ import annotations

from typing import Any

from tensorflow.python.data.dataset import AUTOTUNE, Dataset
from tensorflow.python.data.structure import int64
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.io.file_ops import path_tensor
from tensorflow.python.io.tf_record import TFRecordOptions

_STRING = TensorSpec([], dtypes.string)


def _names(filenames: Any) -> Dataset:
    if not isinstance(filenames, Dataset):
        return Dataset.from_tensor_slices(apply("Reshape", path_tensor(filenames), convert([-1])))
    spec = filenames.element_spec
    if not isinstance(spec, TensorSpec) or not _STRING.is_compatible_with(spec):
        raise TypeError(f"A dataset of file names must have scalar strings, not {spec}.")
    return filenames


def _compression(compression_type: Any) -> Tensor:
    if not isinstance(compression_type, (Tensor, bytes)):
        compression_type = TFRecordOptions.get_compression_type_string(compression_type)
    return convert(compression_type, dtypes.string)


def _size(value: Any, name: str) -> Tensor:
    return int64(0 if value is None else value, name)


class _Files(Dataset):
    def __init__(
        self, op: str, filenames: Any, settings: list[Tensor], parallel_reads: Any, name: str | None
    ) -> None:
        def read(filename: Tensor) -> Dataset:
            return Dataset(apply(op, filename, *settings), _STRING)

        names = _names(filenames)
        if parallel_reads is None:
            items = names.flat_map(read, name=name)
        else:
            is_automatic = isinstance(parallel_reads, int) and parallel_reads == AUTOTUNE
            cycle_length = None if is_automatic else parallel_reads
            items = names.interleave(read, cycle_length, 1, parallel_reads, name=name)
        super().__init__(items._variant, _STRING)
        self._options = items._options


class TFRecordDataset(_Files):
    """The records of TFRecord files. With `num_parallel_reads`, so many files take turns.

    A damaged record raises `DataLossError`, and ends its file.
    """

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        settings = [_compression(compression_type), _size(buffer_size, "buffer_size")]
        super().__init__("TFRecordDataset", filenames, settings, num_parallel_reads, name)


class TextLineDataset(_Files):
    """The lines of text files, without line ends, carriage returns or a byte order mark."""

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        settings = [_compression(compression_type), _size(buffer_size, "buffer_size")]
        super().__init__("TextLineDataset", filenames, settings, num_parallel_reads, name)


class FixedLengthRecordDataset(_Files):
    """The records of `record_bytes` each that lie between each file's header and its footer."""

    def __init__(
        self,
        filenames: Any,
        record_bytes: Any,
        header_bytes: Any = None,
        footer_bytes: Any = None,
        buffer_size: Any = None,
        compression_type: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        settings = [
            _size(header_bytes, "header_bytes"),
            int64(record_bytes, "record_bytes"),
            _size(footer_bytes, "footer_bytes"),
            _size(buffer_size, "buffer_size"),
            _compression(compression_type),
        ]
        op = "FixedLengthRecordDatasetV2"
        super().__init__(op, filenames, settings, num_parallel_reads, name)
