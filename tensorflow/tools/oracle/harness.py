"""Evaluates the expressions in cases/, here or in the original TensorFlow.

A file in cases/ is an area. Each of its attributes is optional:

    VALUES       expressions with no side effects
    GRADIENTS    the same, but also differentiated twice, by each floating operand that they name
    FIRST_GRADIENTS  the same, but only once, since the original's second gradient is wrong
    PROGRAMS     expressions that run only as they are: they have state, or trace by themselves
    DIFFERENCES  {expression: why its outcome must differ from the original's}
    TOLERANCES   {text: factor on the tolerance of the expressions that contain the text}
    STATIC       texts: a gradient case that contains one needs the sizes of its operands
    operands()   {name: tensor}, in addition to `common_operands`

Expressions also see the file's other globals. As a program, this pickles the outcomes of the
`tensorflow` that it finds: harness.py OUTPUT AREA...
"""

from __future__ import annotations

import functools
import pickle
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow as tf

CASES = Path(__file__).with_name("cases")
AREAS = sorted(path.stem for path in CASES.glob("*.py"))


def common_operands() -> dict[str, Any]:
    numbers = np.array([[-2.25, 0.5, 3.0], [1.75, -1.5, 4.5]])
    return {
        "f": tf.constant(numbers, tf.float32),
        "row": tf.constant([2.0, 1.25, 0.5]),
        "d": tf.constant(numbers),
        "i": tf.constant(numbers * 4, tf.int32),
        "l": tf.constant(np.abs(numbers) * 4, tf.int64),
        "b": tf.constant(numbers > 0),
        "empty": tf.zeros([0, 3]),
        "special": tf.constant([np.nan, np.inf, -np.inf, 0.0, 100.0]),
    }


def _traced(compute: Callable[[], Any]) -> Any:
    return tf.function(compute, autograph=False)()


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in _leaves(item)]
    return [value]


def _scalar_of(value: Any) -> Any:
    """A number that depends on each floating element, and on its place."""
    total = tf.zeros([], tf.float64)
    for leaf in _leaves(value):
        if leaf is not None and leaf.dtype.is_floating:
            flat = tf.cast(tf.reshape(tf.convert_to_tensor(leaf), [-1]), tf.float64)
            places = tf.cast(tf.range(tf.size(flat)), tf.float64)
            total += tf.reduce_sum(tf.sin(flat * 0.25 + places))
    return total


class Area:
    def __init__(self, name: str) -> None:
        self._file = runpy.run_path(str(CASES / f"{name}.py"))
        self.operands: dict[str, Any] = common_operands() | self._file.get("operands", dict)()
        self._once: list[str] = self._file.get("FIRST_GRADIENTS", [])
        self.values: list[str] = self._file.get("VALUES", [])
        self.gradients: list[str] = self._file.get("GRADIENTS", []) + self._once
        self.programs: list[str] = self._file.get("PROGRAMS", [])
        self.differences: dict[str, str] = self._file.get("DIFFERENCES", {})
        self.static: list[str] = self._file.get("STATIC", [])

    def tolerance(self, case: str) -> float:
        factors = self._file.get("TOLERANCES", {})
        return float(max((factors[text] for text in factors if text in case), default=1))

    def operands_of(self, case: str) -> dict[str, Any]:
        def names(code: Any) -> set[str]:
            inner = (names(item) for item in code.co_consts if hasattr(item, "co_names"))
            return set(code.co_names).union(*inner)

        return {
            name: self.operands[name] for name in sorted(names(_compile(case)) & {*self.operands})
        }

    def evaluate(self, case: str, operands: dict[str, Any], order: int = 0) -> Any:
        """The expression's value, or its gradients of that order."""
        if order == 0:
            names = {"tf": tf, "np": np, "traced": _traced}
            return eval(_compile(case), names | self._file | operands)
        sources = [x for x in operands.values() if x.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(sources)
            target = _scalar_of(self.evaluate(case, operands, order - 1))
        gradients = tape.gradient(target, sources)
        if order > 1:  # Whether a zero is None depends on how the first gradient is written.
            gradients = [
                tf.zeros_like(x) if g is None else g
                for x, g in zip(sources, gradients, strict=True)
            ]
        return [None if g is None else tf.convert_to_tensor(g) for g in gradients]

    def outcomes(self) -> dict[tuple[str, int], Any]:
        """For each expression and order of gradient."""
        tf.random.set_seed(None)  # Whatever another area left.
        cases = [*self.values, *self.gradients, *self.programs, *self.differences]
        keys = [(case, 0) for case in cases] + [
            (case, n) for case in self.gradients for n in (1, 2)
        ]
        return {
            (case, order): outcome(
                functools.partial(self.evaluate, case, self.operands_of(case), order)
            )
            for case, order in keys
            if order < 2 or case not in self._once
        }


@functools.cache
def _compile(case: str) -> Any:
    return compile(case, "<case>", "eval")


def _plain(value: Any) -> Any:
    if isinstance(value, (tf.Tensor, tf.Variable)):
        return ("tensor", value.dtype.name, *_plain(np.asarray(value.numpy()))[2:])
    if isinstance(value, (np.ndarray, np.generic)):
        kind = value.dtype.kind
        items = value.astype(np.float64) if kind == "V" else value  # bfloat16
        return (
            "array",
            "bytes" if kind in "OS" else value.dtype.name,
            list(value.shape),
            items.tolist(),
        )
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, (tf.TensorShape, tf.DType)):
        return str(value)
    return list(map(_plain, value)) if isinstance(value, (list, tuple)) else value


def outcome(compute: Callable[[], Any]) -> Any:
    """The result as plain data, or ("error", the name of the class that it raises, the message)."""
    try:
        return _plain(compute())
    except NameError:
        raise
    except Exception as error:
        return ("error", type(error).__name__, str(error)[-300:])


def is_error(result: Any) -> bool:
    return type(result) is tuple and result[0] == "error"


_TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 2e-5, "float64": 1e-11}
_TOLERANCES |= {"complex64": _TOLERANCES["float32"], "complex128": _TOLERANCES["float64"]}


def same(ours: Any, theirs: Any, factor: float = 1) -> bool:
    """Compares outcomes: types, shapes and classes of errors exactly, and floats closely."""
    if type(ours) is not type(theirs):
        return False
    if isinstance(ours, dict):
        return ours.keys() == theirs.keys() and all(same(ours[k], theirs[k], factor) for k in ours)
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(
            same(*pair, factor) for pair in zip(ours, theirs, strict=True)
        )
    if is_error(ours):
        return bool(ours[:2] == theirs[:2])
    if isinstance(ours, tuple) and ours[1] in _TOLERANCES and ours[:3] == theirs[:3]:
        tolerance = _TOLERANCES[ours[1]] * factor
        return np.allclose(ours[3], theirs[3], rtol=tolerance, atol=tolerance, equal_nan=True)
    return bool(ours == theirs)


def report(problems: list[tuple[str, Any, Any]]) -> str:
    lines = [
        f"{case}\n   got: {ours!s:.400}\n  want: {theirs!s:.400}" for case, ours, theirs in problems
    ]
    return "\n".join([f"{len(problems)} cases differ:", *lines[:60]])


if __name__ == "__main__":
    results = {name: Area(name).outcomes() for name in sys.argv[2:]}
    Path(sys.argv[1]).write_bytes(pickle.dumps(results))
