"""Devices and placement."""

from tensorflow.python.framework.devices import device

__all__ = ["device"]
