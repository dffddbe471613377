"""tf.signal: Fourier transforms along the last axis, and spectrograms."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_to_tensor
from tensorflow.python.ops import array_ops, gathering, joining, math_ops, sequences

_COMPLEX = {dtypes.float32: dtypes.complex64, dtypes.float64: dtypes.complex128}


def fft(input: Any, name: str | None = None) -> Tensor:
    """Returns the Fourier transform of complex signals."""
    return apply("FFT", convert_to_tensor(input, dtype_hint=dtypes.complex64), name=name)


def ifft(input: Any, name: str | None = None) -> Tensor:
    """Returns the inverse of `fft`."""
    return apply("IFFT", convert_to_tensor(input, dtype_hint=dtypes.complex64), name=name)


def _size_at(x: Tensor, axis: int) -> Any:
    """A number if it is static, and otherwise a tensor."""
    known = None if x.ndim is None else x.shape[axis]
    return array_ops.shape(x)[axis] if known is None else known


def _at_least_zero(size: Any) -> Any:
    return max(size, 0) if isinstance(size, int) else math_ops.maximum(size, 0)


def _padded(x: Tensor, axis: int, count: Any, value: Any = 0) -> Tensor:
    """Appends so many values along an axis."""
    if isinstance(count, int) and count == 0:
        return x
    paddings = [[0, 0] for _ in range(array_ops.known_rank(x, "Padding a signal"))]
    paddings[axis][1] = count
    return joining.pad(x, paddings, constant_values=value)


def _length(fft_length: Any) -> Any:
    (length,) = fft_length if isinstance(fft_length, (list, tuple)) else convert(fft_length)
    return length if isinstance(length, Tensor) else int(length)


def rfft(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Returns the `n // 2 + 1` distinct frequencies of real signals, cut or padded to `[n]`.

    >>> tf.signal.rfft([1.0, 1.0, 1.0, 1.0]).numpy().real.tolist()
    [4.0, 0.0, 0.0]
    """
    x = convert_to_tensor(input_tensor, dtype_hint=dtypes.float32)
    if x.dtype not in _COMPLEX:
        raise ValueError(f"rfft needs float32 or float64, not {x.dtype.name}.")
    length = _size_at(x, -1)
    if fft_length is not None:
        length = _length(fft_length)
        x = _padded(x, -1, _at_least_zero(length - _size_at(x, -1)))
    sizes = convert([length], dtypes.int32)
    return apply("RFFT", x, sizes, name=name, Tcomplex=_COMPLEX[x.dtype]._number)


def irfft(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Returns the inverse of `rfft`. A signal of odd length needs its `fft_length`."""
    x = convert_to_tensor(input_tensor, dtype_hint=dtypes.complex64)
    if not x.dtype.is_complex:
        raise ValueError(f"irfft needs complex64 or complex128, not {x.dtype.name}.")
    length = _at_least_zero(2 * (_size_at(x, -1) - 1))
    if fft_length is not None:
        length = _length(fft_length)
        x = _padded(x, -1, _at_least_zero(length // 2 + 1 - _size_at(x, -1)))
    sizes = convert([length], dtypes.int32)
    return apply("IRFFT", x, sizes, name=name, Treal=x.dtype.real_dtype._number)


def _raised_cosine(length: Any, periodic: bool, dtype: Any, middle: float) -> Tensor:
    dtype = dtypes.as_dtype(dtype)
    if not dtype.is_floating:
        raise ValueError(f"A window must have a floating type, not {dtype.name}.")
    count = convert(length, dtypes.int32)
    # As in TensorFlow, a window of odd length is symmetric even if it is periodic.
    period = math_ops.cast(count + int(bool(periodic)) * (1 - count % 2) - 1, dtype)
    angles = (
        2 * math.pi * math_ops.cast(sequences.range(count), dtype) / math_ops.maximum(period, 1)
    )
    window = middle - (1 - middle) * apply("Cos", angles)
    return apply("SelectV2", math_ops.equal(count, 1), convert(1, dtype), window)


def hann_window(
    window_length: Any, periodic: bool = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Returns weights that rise from 0 to 1 and fall again, as a cosine does."""
    return _raised_cosine(window_length, periodic, dtype, 0.5)


def hamming_window(
    window_length: Any, periodic: bool = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Like `hann_window`, but from 0.08."""
    return _raised_cosine(window_length, periodic, dtype, 0.54)


def frame(
    signal: Any,
    frame_length: Any,
    frame_step: Any,
    pad_end: bool = False,
    pad_value: Any = 0,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    """Puts two axes in the place of one: a frame for each step, and the samples in it.

    >>> tf.signal.frame([1, 2, 3, 4, 5], 3, 2).numpy().tolist()
    [[1, 2, 3], [3, 4, 5]]
    """
    x = convert(signal)
    samples = _size_at(x, axis)
    if pad_end:
        count = -(-samples // frame_step)
        missing = frame_length + frame_step * (count - 1) - samples
        x = _padded(x, axis, _at_least_zero(missing), pad_value)
    else:
        count = _at_least_zero(1 + (samples - frame_length) // frame_step)
    places = sequences.range(count)[:, None] * frame_step + sequences.range(frame_length)
    frames: Tensor = gathering.gather(x, places, axis=axis, name=name)
    return frames


def stft(
    signals: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Callable[..., Tensor] | None = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    """Returns the `rfft` of each weighted frame, by default padded to a power of two."""
    frames = frame(signals, frame_length, frame_step, pad_end)
    if window_fn is not None:
        frames = frames * window_fn(frame_length, dtype=frames.dtype)
    if fft_length is None:
        fft_length = 1 << (array_ops.static_int(frame_length, "`frame_length`") - 1).bit_length()
    return rfft(frames, [fft_length], name)


def linear_to_mel_weight_matrix(
    num_mel_bins: int = 20,
    num_spectrogram_bins: Any = 129,
    sample_rate: Any = 8000,
    lower_edge_hertz: float = 125.0,
    upper_edge_hertz: float = 3800.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Returns the matrix that sums a spectrogram's frequencies into triangular mel bands."""
    bins = array_ops.static_int(num_spectrogram_bins, "`num_spectrogram_bins`")
    nyquist = float(sample_rate) / 2
    if num_mel_bins <= 0 or not 0 <= lower_edge_hertz < upper_edge_hertz <= nyquist:
        raise ValueError(
            "There must be at least one band, and the edges must rise from 0 to half of "
            "`sample_rate`."
        )

    def mel(hertz: Any) -> Any:
        return np.log1p(hertz / 700)  # The scale's factor would cancel out.

    places = mel(np.linspace(0, nyquist, bins))[:, None]
    edges = np.linspace(mel(lower_edge_hertz), mel(upper_edge_hertz), num_mel_bins + 2)
    weights = np.maximum(0, 1 - abs(places - edges[1:-1]) / (edges[1] - edges[0]))
    return math_ops.cast(convert(weights), dtype, name)
