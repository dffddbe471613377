"""Bazel's command lines, and its results, which come from build events and never from its text."""
