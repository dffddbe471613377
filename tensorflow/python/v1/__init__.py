"""What TensorFlow 1 has in another form than TensorFlow 2. `tensorflow/compat/v1` offers it."""
