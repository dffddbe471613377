"""What Keras asks of any `tensorflow` that it finds, whatever its backend."""

from tensorflow.python.framework.nest import Composite as CompositeTensor

__all__ = ["CompositeTensor"]
