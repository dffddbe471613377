"""The class by which other libraries declare tensors of their own."""


class ActsAsTensor:
    """`tf.is_tensor` holds for a subclass, which says with `__tf_tensor__` what it stands for."""

    is_tensor_like = True
