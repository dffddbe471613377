"""Parts of tf.nn that TensorFlow keeps under this name."""

from tensorflow.python.ops.layer_ops import stateless_dropout

__all__ = ["stateless_dropout"]
