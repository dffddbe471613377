"""Devices that a shared library brings."""

from __future__ import annotations

import errno
import os
from typing import Any

from tensorflow.python import commands


def register_custom_device(plugin_location: Any, device_name: str) -> None:
    """Loads a shared library that exports TFE_InitCustomDevice, and gives its device this name.

    Eager ops then go to it under `tf.device(device_name)`, and when their inputs are on it. The
    name has the form "/device:MINE:0". One library may be registered under several.
    """
    if not os.path.exists(plugin_location):
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(plugin_location))
    commands.load_custom_device(os.fsencode(plugin_location), device_name)
