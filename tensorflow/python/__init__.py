"""The implementation. Nothing under `tensorflow.python` is public, and any of it may change."""
