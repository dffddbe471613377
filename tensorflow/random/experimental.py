"""Random ops that TensorFlow has under this name."""

from tensorflow.python.ops.random_generator import Generator
from tensorflow.python.ops.stateless_random_ops import fold_in as stateless_fold_in
from tensorflow.python.ops.stateless_random_ops import split as stateless_split
from tensorflow.python.ops.stateless_random_ops import stateless_shuffle

__all__ = ["Generator", "stateless_fold_in", "stateless_shuffle", "stateless_split"]
