"""The rewriting of Python control flow that `tf.function` does."""

import types as _types

from tensorflow.python.autograph.entry import do_not_convert as _do_not_convert
from tensorflow.python.autograph.loops import set_loop_options as _set_loop_options

experimental = _types.SimpleNamespace(
    do_not_convert=_do_not_convert, set_loop_options=_set_loop_options
)

__all__ = ["experimental"]
