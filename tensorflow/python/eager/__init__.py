"""Gradient tapes and traced functions."""
