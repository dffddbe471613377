"""What other packages import from TensorFlow by this path."""
