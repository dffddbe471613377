"""See `sparse`. The functions of `tf.linalg` are in `linalg_ops`."""
