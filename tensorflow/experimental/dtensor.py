"""Keras imports this module, and uses it only in `keras.distribution`."""

from tensorflow.python.framework import absent as _absent

__getattr__ = _absent.members("tf.experimental.dtensor", "Keras trains on one device.")
