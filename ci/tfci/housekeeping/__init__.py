"""Finds, measures and frees what tfci made."""
