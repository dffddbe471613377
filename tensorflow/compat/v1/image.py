"""The names of `tf.image`, but for those that meant something else in TensorFlow 1."""

from typing import Any as _Any

from tensorflow import image as _image


def __getattr__(name: str) -> _Any:
    if name in ("resize", "ResizeMethod"):
        raise AttributeError(
            f"tf.compat.v1.image.{name} is not supported. tf.image.resize places pixels otherwise; "
            "tf.raw_ops.ResizeBilinear and its kin give TensorFlow 1's results."
        )
    if name not in _image.__all__:
        raise AttributeError(f"module 'tensorflow.compat.v1.image' has no attribute {name!r}.")
    return getattr(_image, name)
