"""Reductions, scans, segments and counts."""

import numpy as np

import tensorflow as tf

_MOMENTS = ["logsumexp", "std", "variance", "euclidean_norm"]
_SCANS = ["cumsum", "cumprod", "cumulative_logsumexp"]
_SORTED = ["sum", "mean", "prod", "max", "min"]
_UNSORTED = [*_SORTED, "sqrt_n"]


def operands():
    rng = np.random.default_rng(0)
    return {
        "rows": tf.constant([[1.0, 2], [3, 2], [0, -1], [0.5, 4], [2, 1.5]], tf.float64),
        "block": tf.constant(rng.normal(size=(40, 50, 3)), tf.float32),
    }


GRADIENTS = [
    *(f"tf.math.reduce_{op}(d, {axis})" for op in _MOMENTS for axis in ("None", "0", "[-1], True")),
    *(f"tf.math.{op}(d, {how})" for op in _SCANS for how in ("0", "1, False, True")),
    *(f"tf.math.{op}(d, -1, True, {reverse})" for op in _SCANS[:2] for reverse in (False, True)),
    *(f"tf.math.segment_{op}(rows, [0, 0, 2, 2, 3])" for op in _SORTED),
    *(f"tf.math.unsorted_segment_{op}(rows + 2, [1, 1, 0, -1, 0], 2)" for op in _UNSORTED),
    "tf.math.unsorted_segment_sum(f, [[0, 1, 3], [3, 3, 0]], 4)",
    "tf.math.bincount([2, 0, 2], row)",
]

VALUES = [
    *(f"tf.math.reduce_{op}({x})" for op in _MOMENTS for x in ("special", "empty, 0", "f, 2")),
    *(
        f"tf.reduce_{op}(block, {axis})"
        for op in ("sum", "max")
        for axis in (0, 1, 2, [0, 1], [0, 2], [1, 2])
    ),
    *(
        f"tf.reduce_{op}(tf.cast({x}, tf.{t}), 0)"
        for op in ("sum", "max", "min")
        for x in ("l", "empty")
        for t in ("int8", "uint16", "uint32", "float16")
    ),
    *(
        f"tf.math.{op}({x})"
        for op in _SCANS
        for x in ("special[::-1][:4]", "empty", "i, 1", "f, 2", "row[0]", "d, 1, True")
    ),
    *(
        f"tf.math.segment_{op}({x})"
        for op in _SORTED
        for x in ("i, [1, 1]", "f, [1, 0]", "f, [-1, 0]", "f, [0]")
    ),
    *(
        f"tf.math.unsorted_segment_{op}({x})"
        for op in _UNSORTED
        for x in ("f, [2, 2], 3", "f, [0, 3], 3", "f, [0], 1", "empty, tf.zeros([0], tf.int32), 2")
    ),
    *(
        f"tf.math.unsorted_segment_{op}(tf.cast(l, tf.{t}), [1, 1], 2)"
        for op in ("max", "min")
        for t in ("uint8", "int16", "int64", "float16", "bfloat16")
    ),
    *"""tf.math.reduce_std(i)
tf.math.reduce_euclidean_norm(i, 1)
tf.reduce_logsumexp([[-np.inf, -np.inf], [1000.0, 1000.0]], 1)
tf.argmax(block, 1, tf.int32), tf.argmin(i, 1)
tf.math.count_nonzero(b), tf.math.count_nonzero(special, 0, True, tf.int32)
tf.math.count_nonzero(["", "a"]), tf.math.zero_fraction(special)
tf.math.bincount(tf.abs(i)), tf.math.bincount([1, 5], minlength=8, dtype=tf.float32)
tf.math.bincount([1, 5], maxlength=3), tf.math.bincount(tf.zeros([0], tf.int32))
tf.math.bincount(tf.abs(i) % 4, axis=-1, binary_output=True)
tf.math.bincount(tf.abs(i) % 4, f, axis=-1)
tf.math.bincount(i)
tf.math.bincount([1], axis=1)
tf.raw_ops.Bincount(arr=tf.abs(i), size=8, weights=f)
tf.math.confusion_matrix([1, 2, 4, 2], [2, 2, 4, 2])
tf.math.confusion_matrix([1, 0, 1], [0, 0, 0], 3, row, tf.float32)
tf.math.confusion_matrix([3], [0], 3)
tf.math.confusion_matrix([-1], [0])""".splitlines(),
]

DIFFERENCES = {"tf.math.cumulative_logsumexp(special)": "The original skips a NaN."}
