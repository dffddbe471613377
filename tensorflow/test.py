"""A base class for tests, and what they ask about the build and the machine."""

from tensorflow.python.framework import devices as _devices
from tensorflow.python.framework.devices import is_built_with_cuda
from tensorflow.python.util.testing import TestCase, main

__all__ = [
    "TestCase",
    "gpu_device_name",
    "is_built_with_cuda",
    "is_built_with_gpu_support",
    "is_built_with_rocm",
    "is_built_with_xla",
    "main",
]


def is_built_with_gpu_support() -> bool:
    """Returns whether this build has GPU kernels, be there a GPU or not."""
    return is_built_with_cuda()


def is_built_with_rocm() -> bool:
    """Returns False: there is no ROCm build."""
    return False


def is_built_with_xla() -> bool:
    """Returns False: there is no XLA build."""
    return False


def gpu_device_name() -> str:
    """Returns the name of the GPU for `tf.device`, or an empty string if there is none."""
    return next((device.name for device in _devices.list_logical_devices("GPU")), "")
