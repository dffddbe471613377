"""Fourier transforms and spectrograms."""

from tensorflow.python.ops.signal_ops import (
    fft,
    frame,
    hamming_window,
    hann_window,
    ifft,
    irfft,
    linear_to_mel_weight_matrix,
    rfft,
    stft,
)

__all__ = [
    "fft",
    "frame",
    "hamming_window",
    "hann_window",
    "ifft",
    "irfft",
    "linear_to_mel_weight_matrix",
    "rfft",
    "stft",
]
