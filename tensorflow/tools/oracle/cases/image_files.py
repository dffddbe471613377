"""JPEG and PNG."""

import base64
import itertools
import re
import struct
import zlib

import numpy as np

import tensorflow as tf

CMYK = base64.b64decode(
    "/9j/7gAOQWRvYmUAZAAAAAAA/9sAQwAQCwwODAoQDg0OEhEQExgoGhgWFhgxIyUdKDozPTw5Mzg3QEhcTkBEV0U3OFBt"
    "UVdfYmdoZz5NcXlwZHhcZWdj/8AAFAgACAAJBEMRAE0RAFkRAEsRAP/EABcAAQEBAQAAAAAAAAAAAAAAAAYFAgT/xAAW"
    "EAEBAQAAAAAAAAAAAAAAAAAABkL/2gAOBEMATQBZAEsAAD8Au0OndQ6ZodLFDoRERIRf/9k="
)


def photo(rows, columns, channels):
    y, x, k = np.ogrid[:rows, :columns, :channels]
    noise = np.random.default_rng(1).normal(0, 12, [rows, columns, channels])
    return np.clip(128 + 90 * np.sin(x / (3 + k) + y / 5) + noise, 0, 255).astype(np.uint8)


def operands():
    rgb = photo(37, 43, 3)
    return {
        "rgb": tf.constant(rgb),
        "gray": tf.constant(rgb[..., :1]),
        "deep": tf.constant(photo(5, 4, 4).astype(np.uint16) * 251),
        "color_jpeg": tf.io.encode_jpeg(rgb),
        "full_jpeg": tf.io.encode_jpeg(rgb, chroma_downsampling=False),
        "gray_jpeg": tf.io.encode_jpeg(rgb[..., :1]),
        "scans_jpeg": tf.io.encode_jpeg(rgb, progressive=True),
        "texts": tf.constant([["hello", "abc"], ["four", "\xff\xd8\xff"]]),
    }


_WHOLE = [(0, 0, 1, 1)]
_ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
_ADAM7 += [(1, 0, 2, 1)]


def png(color_type, bits, *, transparent=False, interlaced=False, gamma=False):
    """A file of 5 x 7 random pixels, in any of the forms that the standard has."""
    random = np.random.default_rng(2)
    samples = random.integers(0, 2**bits, [5, 7, {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[color_type]])
    rows = b""
    for top, left, down, across in _ADAM7 if interlaced else _WHOLE:
        for row in samples[top::down, left::across]:
            digits = row.reshape(-1, 1) >> np.arange(bits)[::-1] & 1
            rows += b"\0" + np.packbits(digits).tobytes()
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 7, 5, bits, color_type, 0, 0, interlaced)]
    chunks += [b"gAMA" + struct.pack(">I", 45455)] * gamma
    if color_type == 3:
        chunks.append(b"PLTE" + random.bytes(3 * 2**bits))
    if transparent:
        chunks.append(
            b"tRNS" + (b"\0\x80" if color_type == 3 else samples[0, 0].astype(">u2").tobytes())
        )
    chunks += [b"tEXtkey\0text", b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def cut(file, fraction):
    return tf.raw_ops.Substr(input=file, pos=0, len=int(len(file.numpy()) * fraction))


def static_shape(function, **options):
    return (
        tf.function(lambda x: function(x, **options))
        .get_concrete_function(tf.TensorSpec([], tf.string))
        .structured_outputs.shape
    )


JPEGS = ["color_jpeg", "full_jpeg", "gray_jpeg", "scans_jpeg", "CMYK"]
FORMS = [(0, 1), (0, 2), (0, 4), (0, 8), (0, 16), (2, 8), (2, 16), (3, 1), (3, 4), (3, 8)]
FORMS += [(4, 8), (4, 16), (6, 8), (6, 16)]
PNGS = [f"png({kind}, {bits})" for kind, bits in FORMS]
PNGS += [f"png({kind}, {bits}, transparent=True)" for kind, bits in FORMS if kind < 4]
PNGS += [f"png({kind}, {bits}, interlaced=True)" for kind, bits in FORMS[::3]]
PNGS += ["png(2, 8, gamma=True)"]
_DECODED_PNGS = [
    f"tf.io.decode_png({file}, {channels}, tf.{dtype})"
    for file, channels, dtype in itertools.product(PNGS, [0, 1, 3, 4], ["uint8", "uint16"])
    if channels < 4 or not re.match(r"png\(\d, [124]\b(?!, transparent)", file)  # See DIFFERENCES.
]

VALUES = [
    *(
        f"tf.io.decode_jpeg({file}, {options})"
        for file in JPEGS
        for options in [
            *("0", "1", "3", "2", "4", "5", "ratio=2", "ratio=4", "ratio=8", "ratio=3"),
            *("fancy_upscaling=False", "dct_method='INTEGER_FAST'"),
            *("dct_method='INTEGER_ACCURATE'", "dct_method='FLOAT'"),
        ]
    ),
    *(
        f"tf.io.decode_and_crop_jpeg({file}, {window})"
        for file in JPEGS
        for window in [
            *("[0, 0, 37, 43]", "[1, 2, 3, 4]", "[17, 19, 20, 24]", "[16, 16, 16, 16]"),
            *("[36, 42, 1, 1]", "[3, 9, 6, 7], ratio=2", "[5, 20, 9, 9], 1", "[0, 1, 37, 43]"),
            *("[-1, 0, 2, 2]", "[0, 0, 0, 2]", "[0, 0, 2]"),
        ]
    ),
    *(f"tf.io.extract_jpeg_shape({file})" for file in [*JPEGS, "png(2, 8)", "b''"]),
    "tf.io.extract_jpeg_shape(color_jpeg, tf.int64)",
    *(f"tf.io.is_jpeg({file})" for file in ["color_jpeg", "png(2, 8)", "b''", "texts"]),
    *(
        f"tf.io.encode_jpeg({arguments})"
        for arguments in [
            *("rgb", "gray", "rgb, 'rgb', 30", "gray, 'grayscale', 100", "rgb, quality=0"),
            *("rgb, progressive=True", "rgb, optimize_size=True", "rgb, xmp_metadata='<x/>'"),
            *("rgb, chroma_downsampling=False", "rgb, density_unit='cm', x_density=7, y_density=9"),
            *("rgb, 'grayscale'", "gray, 'rgb'", "rgb, 'cmyk'", "rgb, quality=101", "rgb[0]"),
            *("rgb[..., :2]", "rgb, density_unit='mm'", "deep"),
        ]
    ),
    *_DECODED_PNGS,
    "tf.io.decode_png(png(4, 8), 2)",
    *(
        f"tf.io.decode_png(tf.io.encode_png({image}), dtype=tf.uint16)"
        for image in ["rgb, 0", "gray, 9", "deep", "deep[..., :2]", "rgb, 10", "rgb[0]", "f"]
    ),
    "tf.io.decode_png(tf.io.encode_png(tf.stack([[rgb, rgb[::-1]]]))[0, 1])",
    "tf.io.encode_png(tf.zeros([2, 2, 5], tf.uint8))",
    *(
        f"tf.io.decode_image({file}, {channels}, tf.{dtype})"
        for file in ["gray_jpeg", "color_jpeg", "png(6, 8)", "png(0, 16)"]
        for channels in [None, 3]
        for dtype in ["uint8", "uint16", "float32", "float64", "int32"]
    ),
    "tf.io.decode_png(color_jpeg)",
    "tf.io.decode_png(color_jpeg, dtype=tf.uint16)",
    "tf.io.decode_jpeg(png(6, 16), ratio=2)",
    "tf.io.decode_and_crop_jpeg(png(2, 8), [0, 0, 1, 1])",
    *(
        f"tf.io.{function}({file})"
        for function in ["decode_jpeg", "decode_png", "decode_image"]
        for file in ["b''", "b'not an image'", "texts", "png(2, 8)[:70]", "CMYK[:100]"]
    ),
    *(
        f"tf.raw_ops.Substr(input=texts, pos={pos}, len={length})"
        for pos, length in [(0, 2), (3, 9), (-2, -1), (4, 1), ([0, 1], [2, 1]), ([0, 1], 2)]
    ),
]

PROGRAMS = [
    *(f"tf.io.decode_jpeg(cut({file}, 0.7))" for file in JPEGS[:4]),
    "tf.io.decode_jpeg(cut(full_jpeg, 0.7), acceptable_fraction=0.5)",
    "tf.io.decode_jpeg(cut(full_jpeg, 0.7), acceptable_fraction=0.9)",
    "tf.io.decode_jpeg(cut(full_jpeg, 0.7), try_recover_truncated=True)[:16]",
    "tf.io.decode_jpeg(cut(full_jpeg, 0.7), try_recover_truncated=True).shape",
    "tf.io.decode_jpeg(color_jpeg + 'more bytes')",
    "tf.io.decode_png(png(2, 8)[:-12])",
    *(
        f"static_shape(tf.io.{call})"
        for call in [
            *("decode_jpeg", "decode_jpeg, channels=3", "decode_png, channels=4", "decode_image"),
            *("decode_image, channels=3", "decode_image, channels=3, expand_animations=False"),
            *("decode_and_crop_jpeg, crop_window=[1, 2, 3, 4]", "extract_jpeg_shape", "is_jpeg"),
        ]
    ),
]

DIFFERENCES = {
    "tf.io.decode_png(png(3, 4), 4)": "Added alpha is opaque. The original's is 2^bits - 1, here 15.",
}
