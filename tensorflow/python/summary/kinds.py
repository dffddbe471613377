"""Scalars, histograms, images and text, as the tensors that TensorBoard's dashboards read.

Each function returns whether it wrote. `description` is Markdown.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.core.framework.summary_pb2 import SummaryMetadata
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.image import color, files
from tensorflow.python.ops import array_ops, debug_ops, joining, math_ops, script_ops, string_ops
from tensorflow.python.summary import writers


def _write(
    dashboard: str, name: str, make: Callable[[], Tensor], step: Any, description: str | None
) -> Tensor:
    metadata = SummaryMetadata(
        plugin_data={"plugin_name": dashboard}, summary_description=description
    )
    with writers.summary_scope(name) as (tag, _):
        return writers.write(tag, make, step, metadata)


def scalar(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    """Logs a number, as a `float32`."""
    value = math_ops.cast(data, dtypes.float32)
    debug_ops.assert_rank(value, 0, f"The summary {name!r} must be a scalar.")
    return _write("scalars", name, lambda: value, step, description)


def _buckets(data: Any, count: Any) -> Any:
    """For each bucket, a row of its two edges and of how many numbers lie between them."""
    numbers, count = np.ravel(data), max(int(count), 0)
    rows = np.zeros([count, 3])
    if numbers.size == 0 or count == 0:
        return rows
    low, high = numbers.min(), numbers.max()
    if low == high:
        rows[:, :2], rows[-1, 2] = high, numbers.size
        return rows
    with np.errstate(all="ignore"):  # The weights of a model that diverged are logged too.
        edges = np.linspace(low, high, count + 1)
        places = np.minimum(np.floor((numbers - low) / ((high - low) / count)), count - 1)
    rows[:, 0], rows[:, 1] = edges[:-1], edges[1:]
    rows[:, 2] = np.bincount(places[np.isfinite(places)].astype(np.int64), minlength=count)
    return rows


def histogram(
    name: str, data: Any, step: Any = None, buckets: Any = None, description: str | None = None
) -> Tensor:
    """Logs how the elements spread over `buckets` equal ranges, by default 30."""

    def make() -> Tensor:
        inputs = [math_ops.cast(data, dtypes.float64), 30 if buckets is None else buckets]
        rows: Tensor = script_ops.numpy_function(_buckets, inputs, dtypes.float64)
        return rows

    return _write("histograms", name, make, step, description)


def image(
    name: str, data: Any, step: Any = None, max_outputs: Any = 3, description: str | None = None
) -> Tensor:
    """Logs the first `max_outputs` of a batch of images, as PNG. Floats are clipped to [0, 1]."""

    def make() -> Tensor:
        debug_ops.assert_rank(data, 4, f"The summary {name!r} must be a batch of images.")
        debug_ops.assert_non_negative(max_outputs, "`max_outputs` cannot be negative.")
        pixels = color.convert_image_dtype(convert(data)[:max_outputs], dtypes.uint8, saturate=True)
        width_and_height = string_ops.as_string(array_ops.shape(pixels)[2:0:-1])
        return joining.concat([width_and_height, files.encode_png(pixels)], 0)

    return _write("images", name, make, step, description)


def text(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    """Logs Markdown: a string, or a vector or matrix of them as a table."""
    debug_ops.assert_type(data, dtypes.string, f"The summary {name!r} must be text.")
    return _write("text", name, lambda: convert(data), step, description)
