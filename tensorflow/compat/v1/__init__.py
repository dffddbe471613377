"""Graphs and sessions. Every other name is that of `tf`, with the same signature."""

import importlib as _importlib
from typing import Any as _Any

import tensorflow as _tf
from tensorflow.python.client.session import InteractiveSession, Session
from tensorflow.python.framework.default_session import get_default_session
from tensorflow.python.eager.wrap_function import wrap_function
from tensorflow.python.framework.scopes import (
    GraphKeys,
    disable_eager_execution,
    enable_eager_execution,
    executing_eagerly_outside_functions,
    get_default_graph,
    reset_default_graph,
)
from tensorflow.python.ops.v1_variables import (
    AUTO_REUSE,
    add_to_collection,
    assign,
    assign_add,
    assign_sub,
    get_collection,
    get_variable,
    get_variable_scope,
    global_variables,
    global_variables_initializer,
    is_variable_initialized,
    local_variables_initializer,
    placeholder,
    placeholder_with_default,
    trainable_variables,
    variable_scope,
    variables_initializer,
)

train = _importlib.import_module("tensorflow.compat.v1.train")
graph_util = _importlib.import_module("tensorflow.compat.v1.graph_util")
disable_v2_behavior = disable_eager_execution

__all__ = [
    "AUTO_REUSE",
    "GraphKeys",
    "InteractiveSession",
    "Session",
    "add_to_collection",
    "assign",
    "assign_add",
    "assign_sub",
    "disable_eager_execution",
    "disable_v2_behavior",
    "enable_eager_execution",
    "executing_eagerly_outside_functions",
    "get_collection",
    "get_default_graph",
    "get_default_session",
    "get_variable",
    "get_variable_scope",
    "global_variables",
    "global_variables_initializer",
    "graph_util",
    "is_variable_initialized",
    "local_variables_initializer",
    "placeholder",
    "placeholder_with_default",
    "reset_default_graph",
    "train",
    "trainable_variables",
    "variable_scope",
    "variables_initializer",
    "wrap_function",
]

# What TensorFlow 2 has moved or renamed.
_MOVED = {
    "check_numerics": "debugging.check_numerics",
    "gfile": "io.gfile",
    "log": "math.log",
    "py_func": "numpy_function",
    "random_normal": "random.normal",
    "random_uniform": "random.uniform",
    "rsqrt": "math.rsqrt",
    "set_random_seed": "random.set_seed",
    "truncated_normal": "random.truncated_normal",
}

# Protocol buffers, by their modules in tensorflow.core. They are imported on first use.
_MESSAGES = {
    "AttrValue": "framework.attr_value",
    "ConfigProto": "protobuf.config",
    "GPUOptions": "protobuf.config",
    "GraphDef": "framework.graph",
    "GraphOptions": "protobuf.config",
    "NameAttrList": "framework.attr_value",
    "NodeDef": "framework.node_def",
    "OptimizerOptions": "protobuf.config",
    "RunMetadata": "protobuf.config",
    "RunOptions": "protobuf.config",
}


def __getattr__(name: str) -> _Any:
    if name in _MESSAGES:
        return getattr(_importlib.import_module(f"tensorflow.core.{_MESSAGES[name]}_pb2"), name)
    if name == "image":
        return _importlib.import_module("tensorflow.compat.v1.image")
    found: _Any = _tf
    for part in _MOVED.get(name, name).split("."):
        found = getattr(found, part)
    return found
