"""`tf.test.TestCase`, a `unittest.TestCase` that compares tensors."""

from __future__ import annotations

import tempfile
import unittest
from typing import Any

import numpy as np

from tensorflow.python.framework import nest
from tensorflow.python.framework.tensor import TensorLike, convert


def _value(leaf: Any) -> Any:
    return convert(leaf).numpy() if isinstance(leaf, TensorLike) else leaf


def _array(value: Any) -> Any:
    array = np.asarray(nest.map_leaves(_value, value))
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


class TestCase(unittest.TestCase):
    """A test case with assertions on eager tensors and arrays. Run it with unittest or pytest."""

    _temp_dir: str | None = None

    def evaluate(self, tensors: Any) -> Any:
        """Returns a nest with an array for each eager tensor or variable."""
        return nest.map_leaves(_value, tensors)

    def get_temp_dir(self) -> str:
        """Returns a folder of this test's own, which is removed after it."""
        if self._temp_dir is None:
            folder = tempfile.TemporaryDirectory()
            self.addCleanup(folder.cleanup)
            self._temp_dir = folder.name
        return self._temp_dir

    def assertAllEqual(self, a: Any, b: Any, msg: str | None = None) -> None:
        """Fails unless the shapes and elements are the same. NaN equals NaN."""
        np.testing.assert_array_equal(*self._arrays_of_one_shape(a, b, msg), err_msg=msg or "")

    def assertAllClose(
        self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: str | None = None
    ) -> None:
        """The same within `atol + rtol * abs(b)`, also for the values of two dicts."""
        if isinstance(a, dict) and isinstance(b, dict):
            if a.keys() != b.keys():
                self.fail(f"The keys {list(a)} and {list(b)} differ. {msg or ''}")
            for key in a:
                self.assertAllClose(a[key], b[key], rtol, atol, msg)
            return
        a, b = self._arrays_of_one_shape(a, b, msg)
        np.testing.assert_allclose(a, b, rtol, atol, err_msg=msg or "")

    def _arrays_of_one_shape(self, a: Any, b: Any, msg: str | None) -> tuple[Any, Any]:
        a, b = _array(a), _array(b)
        if a.shape != b.shape:
            self.fail(f"The shapes {a.shape} and {b.shape} differ. {msg or ''}")
        return a, b
