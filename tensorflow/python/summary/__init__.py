"""The implementation of `tf.summary`."""
