"""Reads Mach-O files, and applies the rules for macOS wheels."""
