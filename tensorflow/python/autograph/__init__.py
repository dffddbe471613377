"""Rewrites Python control flow, so that it works on symbolic tensors too."""
