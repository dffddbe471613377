"""Fourier transforms of short signals. signals.py has longer ones."""

import tensorflow as tf


def parts(z):
    return tf.math.real(z), tf.math.imag(z)


def signal(x, length):
    """The rows of x, repeated up to that length. The weights keep them from being periodic."""
    return tf.tile(x, [1, 4])[:, :length] * tf.cast(tf.range(1, length + 1), x.dtype) ** 0.5


# Powers of two, primes and products each take another way through the transform.
GRADIENTS = [
    expression.format(x=f"signal(f, {length})", y=f"signal(f[:, ::-1], {length})")
    for length in range(2, 11)
    for expression in (
        "parts(tf.signal.fft(tf.complex({x}, {y})))",
        "parts(tf.signal.ifft(tf.complex({x}, {y})))",
        "parts(tf.signal.rfft({x}))",
        "tf.signal.irfft(tf.complex({x}, {y}))",
    )
]
