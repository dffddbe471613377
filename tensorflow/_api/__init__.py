"""The names that stand directly in `tensorflow`, by area."""
