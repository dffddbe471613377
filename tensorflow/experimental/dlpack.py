"""The exchange of tensors with other libraries as DLPack capsules."""

from tensorflow.python.ops.dlpack import from_dlpack, to_dlpack

__all__ = ["from_dlpack", "to_dlpack"]
