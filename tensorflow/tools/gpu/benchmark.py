"""Times the GPU kernels, beside PyTorch's where that is installed. check_wheel.py runs it."""

from __future__ import annotations

import functools
import importlib
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import tensorflow as tf
from tensorflow.python import commands


class Case(NamedTuple):
    shapes: list[tuple[int, ...]]
    ours: Callable[..., Any]
    theirs: Callable[..., Any]


def cases(side: int, torch: Any) -> dict[str, Case]:
    functional = torch and torch.nn.functional
    square, images = (side, side), (16, side // 32, side // 32, 64)
    rows = np.random.default_rng(0).integers(0, side, side)
    return {
        "small add": Case([(8,), (8,)], tf.add, lambda x, y: x + y),
        "add": Case([square, square], tf.add, lambda x, y: x + y),
        "add a row": Case([square, (side,)], tf.add, lambda x, y: x + y),
        "tanh": Case([square], tf.tanh, lambda x: x.tanh()),
        "sum": Case([square], tf.reduce_sum, lambda x: x.sum()),
        "sum rows": Case([square], lambda x: tf.reduce_sum(x, 1), lambda x: x.sum(1)),
        "sum columns": Case([square], lambda x: tf.reduce_sum(x, 0), lambda x: x.sum(0)),
        "softmax": Case([square], tf.nn.softmax, lambda x: x.softmax(1)),
        "transpose": Case([square], tf.transpose, lambda x: x.T.contiguous()),
        "gather": Case([square], lambda x: tf.gather(x, rows), lambda x: x[rows]),
        "max pool": Case(
            [images],
            lambda x: tf.nn.max_pool2d(x, 2, 2, "VALID"),
            lambda x: functional.max_pool2d(x.permute(0, 3, 1, 2), 2),
        ),
        "argmax": Case([(side * side,)], tf.argmax, lambda x: x.argmax()),
        "concat": Case(
            [square, square], lambda x, y: tf.concat([x, y], 1), lambda *both: torch.cat(both, 1)
        ),
        "pad": Case(
            [square],
            lambda x: tf.pad(x, [[1, 1], [1, 1]]),
            lambda x: functional.pad(x, (1, 1, 1, 1)),
        ),
        "normal": Case([square], lambda x: tf.random.normal(x.shape), lambda x: x.normal_()),
        "conv 3x3": Case(
            [images, (3, 3, 64, 64)],
            lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"),
            lambda x, w: functional.conv2d(x.permute(0, 3, 1, 2), w.permute(3, 2, 0, 1), padding=1),
        ),
        "batch norm": Case(
            [images, (64,)],
            lambda x, v: tf.raw_ops.FusedBatchNormV3(x=x, scale=v, offset=v, mean=v, variance=v),
            lambda x, v: functional.batch_norm(x.permute(0, 3, 1, 2), None, None, v, v, True),
        ),
        "matmul": Case([square, square], tf.matmul, lambda x, y: x @ y),
    }


def microseconds(call: Callable[[], object], wait: Callable[[], object], repeats: int) -> float:
    """Return the best of five rounds, of which the first is also the warm-up."""
    rounds = []
    for _ in range(5):
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        wait()
        rounds.append((time.perf_counter() - start) / repeats * 1e6)
    return min(rounds)


def main(side: int = 4096, repeats: int = 30) -> None:
    if not tf.config.list_physical_devices("GPU"):
        sys.exit("Not run: there is no GPU.")
    try:
        torch: Any = importlib.import_module("torch")
        torch = torch if torch.cuda.is_available() else None
    except ImportError:
        torch = None
    if torch:
        torch.backends.cudnn.allow_tf32 = False  # Both sides keep all bits of float32.
    peer = f"PyTorch {torch.__version__}" if torch else "PyTorch: not run"
    print(f"Microseconds a call, float32, {side} x {side}\n{'':<12}{'this':>10}{peer:>24}")
    tf.config.set_soft_device_placement(False)
    rng = np.random.default_rng(0)
    for name, case in cases(side, torch).items():
        arrays = [rng.standard_normal(shape, np.float32) for shape in case.shapes]
        with tf.device("/GPU:0"):
            call = functools.partial(case.ours, *map(tf.identity, arrays))
            ours = microseconds(call, commands.synchronize, repeats)
        line = f"{name:<12}{ours:>10.1f}"
        if torch:
            call = functools.partial(case.theirs, *(torch.from_numpy(a).cuda() for a in arrays))
            line += f"{microseconds(call, torch.cuda.synchronize, repeats):>24.1f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
