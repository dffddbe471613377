"""Tensors, their types and shapes, and errors."""
