"""Finds the GPU for the tests. They use unittest, so that a GPU machine needs no pytest.

TF_GPU_EMULATION lists the emulation's libraries. Loaded first, they stand in for the real ones of
the same names.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import shlex
import unittest
from collections.abc import Iterator

EMULATION = [os.path.abspath(path) for path in shlex.split(os.environ.get("TF_GPU_EMULATION", ""))]
os.environ["TF_GPU_EMULATION"] = shlex.join(EMULATION)
for _library in EMULATION:
    ctypes.CDLL(_library)

import tensorflow as tf  # noqa: E402
from tensorflow.python import commands  # noqa: E402

CPU, GPU = (f"/job:localhost/replica:0/task:0/device:{kind}:0" for kind in ("CPU", "GPU"))


def why_no_gpu() -> str:
    """Return nothing if there is a GPU."""
    return commands.gpu_fault() or ""


def gpu_name() -> str:
    (gpu,) = tf.config.list_physical_devices("GPU")
    return str(tf.config.experimental.get_device_details(gpu)["device_name"])


@contextlib.contextmanager
def only_on_gpu() -> Iterator[None]:
    """Make an op that would go to the CPU raise an error."""
    tf.config.set_soft_device_placement(False)
    try:
        with tf.device("/GPU:0"):
            yield
    finally:
        tf.config.set_soft_device_placement(True)


class GpuTestCase(unittest.TestCase):
    def setUp(self) -> None:
        if why := why_no_gpu():
            assert not commands.has_broken_gpu(), f"The GPU cannot be used: {why}."
            assert not EMULATION, f"The emulation was not loaded: {why}."
            self.skipTest(f"not run: {why}")
