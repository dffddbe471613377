"""How Keras's optimizers update their variables."""

from tensorflow.python.distribute.strategy import maybe_merge_call

__all__ = ["maybe_merge_call"]
