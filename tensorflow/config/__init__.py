"""Settings of the runtime."""

from tensorflow.config import threading

__all__ = ["threading"]
