from tiny._core import add

__all__ = ["add"]
