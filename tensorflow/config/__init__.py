"""Settings of the runtime."""

from tensorflow.config import experimental, optimizer, threading
from tensorflow.python.distribute.connect import (
    experimental_connect_to_cluster,
    experimental_connect_to_host,
)
from tensorflow.python.eager.function import functions_run_eagerly, run_functions_eagerly
from tensorflow.python.framework.devices import (
    LogicalDevice,
    PhysicalDevice,
    get_soft_device_placement,
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_soft_device_placement,
    set_visible_devices,
)

__all__ = [
    "LogicalDevice",
    "PhysicalDevice",
    "experimental",
    "experimental_connect_to_cluster",
    "experimental_connect_to_host",
    "functions_run_eagerly",
    "get_soft_device_placement",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "optimizer",
    "run_functions_eagerly",
    "set_soft_device_placement",
    "set_visible_devices",
    "threading",
]
