"""Files."""

from tensorflow.io import gfile
from tensorflow.python.framework.graph_io import write_graph
from tensorflow.python.image.files import (
    decode_and_crop_jpeg,
    decode_image,
    decode_jpeg,
    decode_png,
    encode_jpeg,
    encode_png,
    extract_jpeg_shape,
    is_jpeg,
)
from tensorflow.python.io.file_ops import matching_files, read_file, write_file

__all__ = [
    "decode_and_crop_jpeg",
    "decode_image",
    "decode_jpeg",
    "decode_png",
    "encode_jpeg",
    "encode_png",
    "extract_jpeg_shape",
    "gfile",
    "is_jpeg",
    "matching_files",
    "read_file",
    "write_file",
    "write_graph",
]
