"""Modules, and checkpoints in TensorFlow's own format."""
