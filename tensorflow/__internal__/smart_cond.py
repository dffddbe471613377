"""A branch that is chosen while tracing, if it can be."""

from tensorflow.python.ops.control_flow_ops import smart_cond

__all__ = ["smart_cond"]
