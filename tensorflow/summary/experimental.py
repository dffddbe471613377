"""The default step, and the scope of a summary."""

from tensorflow.python.summary.writers import get_step, set_step, summary_scope

__all__ = ["get_step", "set_step", "summary_scope"]
