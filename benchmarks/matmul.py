"""Times a float32 matrix product in the installed `tensorflow` and in NumPy, in one run.

Exits with status 1 if ours is below the target. Run it with the Python that has the wheel.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable

TARGET = 0.9
# These would hold one side to fewer threads, or to the kernels of another CPU.
OVERRIDES = ("OPENBLAS_", "GOTO_", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "TF_NUM_INTRAOP_THREADS")


def wait_until_idle() -> None:
    """NumPy's BLAS threads spin for a while after a product, and would slow the other side."""
    for _ in range(50):
        before = time.process_time()
        time.sleep(0.02)
        if time.process_time() - before < 0.002:
            return


def time_calls(product: Callable[[], object], calls: int) -> list[float]:
    wait_until_idle()
    for _ in range(3):
        product()
    seconds = []
    for _ in range(calls):
        start = time.perf_counter()
        product()
        seconds.append(time.perf_counter() - start)
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024, help="the side of the matrices")
    parser.add_argument("--rounds", type=int, default=6, help="turns for each side, of 15 calls")
    options = parser.parse_args()
    if options.size < 1 or options.rounds < 1:
        parser.error("--size and --rounds must be at least 1")

    for name in [name for name in os.environ if name.startswith(OVERRIDES)]:
        print(f"ignoring {name}={os.environ.pop(name)}")
    # Both libraries read the environment when they load.
    import numpy as np

    import tensorflow as tf

    a, b = np.random.default_rng(0).standard_normal((2, options.size, options.size), np.float32)
    x, y = tf.constant(a), tf.constant(b)
    np.testing.assert_allclose(tf.matmul(x, y).numpy(), a @ b, atol=1e-5 * options.size)

    ours, theirs = [], []
    for _ in range(options.rounds):
        ours += time_calls(lambda: tf.matmul(x, y), 15)
        theirs += time_calls(lambda: a @ b, 15)

    print(f"float32 matmul, {options.size} x {options.size}, median of {len(ours)} calls")
    for name, seconds in (
        (f"tensorflow {tf.__version__}", ours),
        (f"numpy {np.__version__}", theirs),
    ):
        median = statistics.median(seconds)
        print(f"{name:20} {median * 1e3:8.2f} ms {2 * options.size**3 / median / 1e9:8.1f} GFLOP/s")
    ratio = statistics.median(theirs) / statistics.median(ours)
    print(f"speed relative to NumPy: {ratio:.2f} (target: at least {TARGET})")
    return 0 if ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
