"""The rewriting of Python control flow that `tf.function` does."""

import types as _types

from tensorflow.python.autograph.conversion import do_not_convert as _do_not_convert

experimental = _types.SimpleNamespace(do_not_convert=_do_not_convert)

__all__ = ["experimental"]
