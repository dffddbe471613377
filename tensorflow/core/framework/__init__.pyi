"""The modules NAME_pb2, which tensorflow/core/__init__.py makes on import."""

from typing import Any

def __getattr__(name: str) -> Any: ...
