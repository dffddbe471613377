"""The graph optimizer's options for `tf.function`, and for sessions that have no config."""

from __future__ import annotations

import operator
import threading
from collections.abc import Mapping

from tensorflow.python import commands

_PASSES = (
    "constant_folding",
    "shape_optimization",
    "common_subgraph_elimination",
    "arithmetic_optimization",
    "dependency_optimization",
    "function_optimization",
    "remapping",
)
# TensorFlow has these too. Here they are always off.
_ABSENT = (
    "auto_mixed_precision",
    "auto_mixed_precision_mkl",
    "auto_mixed_precision_onednn_bfloat16",
    "auto_parallel",
    "debug_stripper",
    "implementation_selector",
    "layout_optimizer",
    "loop_optimization",
    "pin_to_host_optimization",
    "scoped_allocator_optimization",
    "use_plugin_optimizers",
)
_DEFAULTS: dict[str, int] = {"disable_model_pruning": False, "disable_meta_optimizer": False}

_lock = threading.Lock()
_options = dict(_DEFAULTS)


def get_experimental_options() -> dict[str, int]:
    """Returns the options that have been set. A pass that is not among them is on."""
    return dict(_options)


def _checked(name: str, value: int | None) -> int | None:
    known = (*_PASSES, *_DEFAULTS, "min_graph_nodes")
    if name not in known and name not in _ABSENT:
        raise ValueError(f"The optimizer has no option {name!r}; it has {', '.join(known)}.")
    if value is None:
        return _DEFAULTS.get(name)
    if name == "min_graph_nodes":
        if not -(2**31) <= operator.index(value) < 2**31:
            raise ValueError(f"min_graph_nodes must fit in 32 bits, but is {value}.")
        return operator.index(value)
    if value not in (False, True):
        raise TypeError(f"The option {name!r} must be True, False or None, not {value!r}.")
    if value and name in _ABSENT:
        raise NotImplementedError(f"The optimizer's pass {name!r} is not supported.")
    return bool(value)


def set_experimental_options(options: Mapping[str, int | None]) -> None:
    """Changes the named options; None restores a default. Traced functions follow at once.

    >>> tf.config.optimizer.set_experimental_options({"remapping": False})
    >>> tf.config.optimizer.get_experimental_options()["remapping"]
    False
    >>> tf.config.optimizer.set_experimental_options({"remapping": None})
    """
    changes = {name: _checked(name, value) for name, value in options.items()}
    with _lock:
        for name, value in changes.items():
            if value is None:
                _options.pop(name, None)
            else:
                _options[name] = value
        is_on = {name: bool(_options.get(name, True)) for name in _PASSES}
        commands.set_rewrite_options(
            not _options["disable_meta_optimizer"],
            _options.get("min_graph_nodes", 0),
            is_on["constant_folding"],
            is_on["shape_optimization"],
            is_on["common_subgraph_elimination"],
            is_on["arithmetic_optimization"],
            is_on["dependency_optimization"],
            is_on["function_optimization"],
            is_on["remapping"],
            not _options["disable_model_pruning"],
        )
