"""Operations on the bits of integers."""

from tensorflow.python.framework import op_defs as _op_defs

bitwise_and = _op_defs.binary("BitwiseAnd", "bitwise_and")
bitwise_or = _op_defs.binary("BitwiseOr", "bitwise_or")
bitwise_xor = _op_defs.binary("BitwiseXor", "bitwise_xor")
invert = _op_defs.unary("Invert", "invert")
left_shift = _op_defs.binary("LeftShift", "left_shift")
right_shift = _op_defs.binary("RightShift", "right_shift")

__all__ = ["bitwise_and", "bitwise_or", "bitwise_xor", "invert", "left_shift", "right_shift"]
