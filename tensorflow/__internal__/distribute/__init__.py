"""How Keras's optimizers reach the strategy."""

from tensorflow.__internal__.distribute import interim
from tensorflow.python.distribute.strategy import strategy_supports_no_merge_call

__all__ = ["interim", "strategy_supports_no_merge_call"]
