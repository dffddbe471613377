"""The ops, with TensorFlow's signatures."""
