"""The tf.data service. `api` and `servers` are its public side, and import the rest on first use."""
