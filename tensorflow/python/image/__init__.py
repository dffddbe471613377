"""The implementation of `tf.image`."""
