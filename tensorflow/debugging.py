"""Help with finding faults."""

from tensorflow.python.framework.devices import get_log_device_placement, set_log_device_placement

__all__ = ["get_log_device_placement", "set_log_device_placement"]
