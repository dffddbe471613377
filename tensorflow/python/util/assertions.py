"""The assertions of `tf.test.TestCase`."""

# ruff: noqa: PT009, PT027  # This is unittest, not a test.

from __future__ import annotations

import contextlib
import re
import unittest
from collections.abc import Callable, Iterator, Mapping, Sized
from typing import Any

import numpy as np

from tensorflow.python import _native
from tensorflow.python.framework import dtypes, errors, nest
from tensorflow.python.framework.tensor import Tensor, convert, has_tensor
from tensorflow.python.ragged.ragged_tensor import RaggedTensor


def value_of(leaf: Any) -> Any:
    """The array of a tensor or variable, from the default session if it is symbolic."""
    if not has_tensor(type(leaf)):
        return leaf
    tensor = convert(leaf)
    return tensor.eval() if _native.is_symbolic(tensor._handle) else tensor.numpy()


def _array(value: Any) -> Any:
    """An array that NumPy can compare: with bytes for text, and float32 for bfloat16."""
    array = np.asarray(nest.map_leaves(value_of, value))
    if array.dtype.kind in "OSU":
        items = [x.encode() if isinstance(x, str) else x for x in array.ravel().tolist()]
        return np.array(items, object).reshape(array.shape)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def _parts(value: Any) -> dict[Any, Any] | None:
    """The parts of what is no single array, by their keys or places."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    if isinstance(value, RaggedTensor):
        return dict(enumerate(value.to_list()))
    if isinstance(value, (list, tuple)):
        if any(isinstance(item, (Mapping, RaggedTensor)) for item in value):
            return dict(enumerate(value))
        try:
            _array(value)
        except ValueError:  # Its items differ in shape.
            return dict(enumerate(value))
    return None


def _rows(value: Any) -> dict[Any, Any]:
    if isinstance(value, (list, tuple)) or _array(value).ndim:
        return dict(enumerate(value))
    return {}


class Assertions(unittest.TestCase):
    def _compare(self, check: Callable[..., None], a: Any, b: Any, msg: str | None) -> None:
        """Calls `check` with each pair of arrays in two nests, which must have the same shapes."""
        ours, theirs = _parts(a), _parts(b)
        if ours is None and theirs is None:
            a, b = _array(a), _array(b)
            if a.shape != b.shape:
                self.fail(f"The shapes {a.shape} and {b.shape} differ. {msg or ''}")
            check(a, b, err_msg=msg or "")
            return
        ours, theirs = _rows(a) if ours is None else ours, _rows(b) if theirs is None else theirs
        if ours.keys() != theirs.keys():
            self.fail(f"The keys {list(ours)} and {list(theirs)} differ. {msg or ''}")
        for key in ours:
            self._compare(check, ours[key], theirs[key], f"In [{key!r}]. {msg or ''}")

    def assertAllEqual(self, a: Any, b: Any, msg: str | None = None) -> None:
        """Fails unless the shapes and elements are the same. NaN equals NaN."""
        self._compare(np.testing.assert_array_equal, a, b, msg)

    def assertAllClose(
        self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: str | None = None
    ) -> None:
        """The same within `atol + rtol * abs(b)`, also for nests and ragged tensors."""

        def check(x: Any, y: Any, err_msg: str) -> None:
            np.testing.assert_allclose(x, y, rtol, atol, err_msg=err_msg)

        self._compare(check, a, b, msg)

    def assertAllCloseAccordingToType(
        self,
        a: Any,
        b: Any,
        rtol: float = 1e-6,
        atol: float = 1e-6,
        float_rtol: float = 1e-6,
        float_atol: float = 1e-6,
        half_rtol: float = 1e-3,
        half_atol: float = 1e-3,
        bfloat16_rtol: float = 1e-2,
        bfloat16_atol: float = 1e-2,
        msg: str | None = None,
    ) -> None:
        """`assertAllClose` with the widest of the tolerances that the two types call for."""
        by_type = {
            "float32": (float_rtol, float_atol),
            "complex64": (float_rtol, float_atol),
            "float16": (half_rtol, half_atol),
            "bfloat16": (bfloat16_rtol, bfloat16_atol),
        }
        arrays = [np.asarray(nest.map_leaves(value_of, x)) for x in (a, b)]
        for array in arrays:
            relative, absolute = by_type.get(array.dtype.name, (0, 0))
            rtol, atol = max(rtol, relative), max(atol, absolute)
        self.assertAllClose(arrays[0], arrays[1], rtol, atol, msg)

    def assertNotAllEqual(self, a: Any, b: Any, msg: str | None = None) -> None:
        with self.assertRaises(AssertionError, msg=f"All elements are equal. {msg or ''}"):
            self.assertAllEqual(a, b)

    def assertNotAllClose(
        self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: str | None = None
    ) -> None:
        with self.assertRaises(AssertionError, msg=f"All elements are close. {msg or ''}"):
            self.assertAllClose(a, b, rtol, atol)

    def assertNear(self, f1: Any, f2: Any, err: float, msg: str | None = None) -> None:
        """Fails unless two numbers are equal, or differ by `err` at most."""
        x, y = _array(f1).item(), _array(f2).item()
        if not (x == y or abs(x - y) <= err):
            self.fail(f"{x} and {y} differ by more than {err}. {msg or ''}")

    def assertArrayNear(self, farray1: Any, farray2: Any, err: float, msg: Any = None) -> None:
        self.assertAllClose(farray1, farray2, 0, err, msg)

    def _all(self, holds: Callable[..., Any], values: Any, bound: Any, relation: str) -> None:
        array, limit = _array(values), _array(bound)
        is_wrong = ~holds(array, limit)  # NaN is wrong too.
        if is_wrong.any():
            wrong = np.broadcast_to(array, is_wrong.shape)[is_wrong]
            self.fail(f"These elements are not {relation} {limit}: {wrong}")

    def assertAllGreater(self, a: Any, comparison_target: Any) -> None:
        self._all(np.greater, a, comparison_target, "above")

    def assertAllGreaterEqual(self, a: Any, comparison_target: Any) -> None:
        self._all(np.greater_equal, a, comparison_target, "at least")

    def assertAllLess(self, a: Any, comparison_target: Any) -> None:
        self._all(np.less, a, comparison_target, "below")

    def assertAllLessEqual(self, a: Any, comparison_target: Any) -> None:
        self._all(np.less_equal, a, comparison_target, "at most")

    def assertAllInRange(
        self,
        target: Any,
        lower_bound: Any,
        upper_bound: Any,
        open_lower_bound: bool = False,
        open_upper_bound: bool = False,
    ) -> None:
        above = self.assertAllGreater if open_lower_bound else self.assertAllGreaterEqual
        below = self.assertAllLess if open_upper_bound else self.assertAllLessEqual
        above(target, lower_bound)
        below(target, upper_bound)

    def assertAllInSet(self, target: Any, expected_set: Any) -> None:
        self._all(np.isin, target, list(expected_set), "among")

    def assertDTypeEqual(self, target: Any, expected_dtype: Any) -> None:
        found = np.asarray(nest.map_leaves(value_of, target)).dtype
        self.assertEqual(dtypes.as_dtype(found), dtypes.as_dtype(expected_dtype))

    def assertShapeEqual(self, input_a: Any, input_b: Any, msg: str | None = None) -> None:
        for value in input_a, input_b:
            if not isinstance(value, (Tensor, np.ndarray, np.generic)):
                raise TypeError(f"Expected a tensor or an array, not a {type(value).__name__}.")
        self.assertEqual(list(input_a.shape), list(input_b.shape), msg)

    def assertLen(self, container: Sized, expected_len: int, msg: str | None = None) -> None:
        self.assertEqual(len(container), expected_len, msg or f"The length of {container!r}")

    def assertEmpty(self, container: Sized, msg: str | None = None) -> None:
        self.assertLen(container, 0, msg)

    def assertNotEmpty(self, container: Sized, msg: str | None = None) -> None:
        self.assertTrue(len(container), msg or f"{container!r} is empty.")

    def assertBetween(self, value: Any, minv: Any, maxv: Any, msg: str | None = None) -> None:
        self.assertTrue(minv <= value <= maxv, msg or f"{value} is not from {minv} to {maxv}.")

    @contextlib.contextmanager
    def assertRaisesWithPredicateMatch(
        self, exception_type: Any, expected_err_re_or_predicate: Any
    ) -> Iterator[None]:
        """Returns a context that must raise an error which fits a pattern, or passes a function."""
        wanted = expected_err_re_or_predicate
        with self.assertRaises(exception_type) as caught:
            yield
        error = caught.exception
        if not (wanted(error) if callable(wanted) else re.search(wanted, str(error))):
            self.fail(f"The {type(error).__name__} does not fit {wanted!r}: {error}")

    def assertRaisesOpError(self, expected_err_re_or_predicate: Any) -> Any:
        """The same for a `tf.errors.OpError`."""
        return self.assertRaisesWithPredicateMatch(errors.OpError, expected_err_re_or_predicate)
