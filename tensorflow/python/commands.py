"""The runtime's commands, as functions. commands.pyi has their types; see c/internal/command.h."""

import functools

from tensorflow.python import _native

for _name in _native.invoke("command_names"):
    globals()[_name] = functools.partial(_native.invoke, _name)
