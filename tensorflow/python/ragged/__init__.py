"""Ragged tensors. They are made of dense tensors, and computed with the ops on those."""

from tensorflow.python.ragged import overloads  # noqa: F401  It gives ops their ragged forms.
