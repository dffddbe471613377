"""Fourier transforms of short signals. signals.py has longer ones."""

import tensorflow as tf


def parts(z):
    return tf.math.real(z), tf.math.imag(z)


GRADIENTS = [
    "parts(tf.signal.fft(tf.complex(f[:, :2], f[:, 1:])))",
    "parts(tf.signal.ifft(tf.complex(f[:, :2], f[:, 1:])))",
    "parts(tf.signal.rfft(f[:, :2]))",
    "tf.signal.irfft(tf.complex(f[:, :2], f[:, 1:]))",
]
