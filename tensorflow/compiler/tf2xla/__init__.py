"""See `python.xla`."""
