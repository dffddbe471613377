"""Devices and placement."""

__all__: list[str] = []
