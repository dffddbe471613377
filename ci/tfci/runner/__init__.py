"""Runs commands with the locked toolchain, in a container or on the host."""
