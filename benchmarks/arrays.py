"""Small eager ops, and large ones that move elements or draw them, beside the original."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable

import peer


def _set_up(expression: str) -> Callable[[], object]:
    import tensorflow as tf

    names = {
        "tf": tf,
        "a": tf.ones([4, 4]),
        "matrix": tf.ones([1024, 1024]),
        "images": tf.ones([16, 32, 32, 64]),
        "rows": tf.range(4096) * 7 % 1024,
    }
    call: Callable[[], object] = eval(f"lambda: {expression}", names)
    return call


_TARGETS = {
    "a + a": 5,
    "a * 2.0": 5,
    "tf.matmul(a, a)": 5,
    "a[1, :2]": 5,
    "tf.transpose(matrix)": 0.8,
    "tf.transpose(images, [0, 3, 1, 2])": 0.8,
    "tf.transpose(images, [0, 2, 1, 3])": 0.8,
    "tf.concat([images, images], -1)": 0.8,
    "tf.gather(matrix, rows)": 0.8,
    "tf.random.uniform([1024, 1024])": 0.8,
    "tf.random.normal([1024, 1024])": 0.8,
}

if __name__ == "__main__":
    sys.exit(
        peer.main(
            [
                peer.Workload(functools.partial(_set_up, text), target, text)
                for text, target in _TARGETS.items()
            ]
        )
    )
