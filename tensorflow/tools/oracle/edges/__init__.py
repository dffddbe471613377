"""A seeded comparison with the original TensorFlow, of ops and gradients on edge values."""
