"""Reads PE files, and applies the rules for Windows wheels."""
