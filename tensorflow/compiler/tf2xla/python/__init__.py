"""See `xla`."""
