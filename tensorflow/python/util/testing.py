"""`tf.test.TestCase`, a `unittest.TestCase` that compares tensors."""

from __future__ import annotations

import random
import tempfile
import unittest
from typing import Any

import numpy as np

from tensorflow.python import _native
from tensorflow.python.client.session import Session
from tensorflow.python.framework import default_session, nest, random_seed, scopes
from tensorflow.python.util.assertions import Assertions, value_of

_SEED = 87654321  # TensorFlow's, so that a test draws the same numbers on both.


class TestCase(Assertions):
    """A test case with assertions on tensors and arrays. Run it with `tf.test.main` or pytest."""

    _temp_dir: str | None = None

    def setUp(self) -> None:
        """Starts with an empty default graph, and with fixed seeds in Python, NumPy and here."""
        super().setUp()
        scopes.reset_default_graph()
        random.seed(_SEED)
        np.random.seed(_SEED)
        random_seed.set_seed(_SEED)
        self.addCleanup(random_seed.set_seed, None)

    def evaluate(self, tensors: Any) -> Any:
        """Returns a nest with an array for each tensor or variable. In a graph it runs a session."""
        if not _native.is_tracing():
            return nest.map_leaves(value_of, tensors)
        if (session := default_session.get_default_session()) is not None:
            return session.run(tensors)
        with Session() as session:
            return session.run(tensors)

    def get_temp_dir(self) -> str:
        """Returns a folder of this test's own, which is removed after it."""
        if self._temp_dir is None:
            folder = tempfile.TemporaryDirectory()
            self.addCleanup(folder.cleanup)
            self._temp_dir = folder.name
        return self._temp_dir


def main(argv: list[str] | None = None) -> None:
    """Runs the tests of the program, and exits with their status."""
    unittest.main(argv=argv)
