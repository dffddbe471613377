"""Mirrors and turns one image or a batch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, TensorLike, convert
from tensorflow.python.image.sizes import as_images, with_rank
from tensorflow.python.ops import array_ops, control_flow_ops, random_ops
from tensorflow.python.ops.rearranging import reverse
from tensorflow.python.ops.stateless_random_ops import stateless_uniform

_ROWS, _COLUMNS = -3, -2


def flip_left_right(image: Any) -> Tensor:
    """Reverses the order of the columns."""
    return reverse(as_images(image), [_COLUMNS])


def flip_up_down(image: Any) -> Tensor:
    """Reverses the order of the rows."""
    return reverse(as_images(image), [_ROWS])


def _flip_some(image: Any, axis: int, draw: Callable[[Any], Tensor]) -> Tensor:
    """Which half of the numbers means a flip is TensorFlow's choice, so seeds give its results."""
    x = with_rank(image)
    if x.ndim == 3:
        flipped: Tensor = control_flow_ops.cond(
            draw([]) < 0.5, lambda: reverse(x, [axis]), lambda: x
        )
        return flipped
    chosen = array_ops.reshape(draw(array_ops.shape(x)[:1]), [-1, 1, 1, 1]) > 0.5
    result = array_ops.where(chosen, reverse(x, [axis]), x)
    result.set_shape(x.shape)
    return result


def random_flip_left_right(image: Any, seed: int | None = None) -> Tensor:
    """`flip_left_right` for each image with a chance of one half."""
    return _flip_some(image, _COLUMNS, lambda shape: random_ops.uniform(shape, seed=seed))


def random_flip_up_down(image: Any, seed: int | None = None) -> Tensor:
    """`flip_up_down` for each image with a chance of one half."""
    return _flip_some(image, _ROWS, lambda shape: random_ops.uniform(shape, seed=seed))


def stateless_random_flip_left_right(image: Any, seed: Any) -> Tensor:
    """`random_flip_left_right` as a function of `seed`."""
    return _flip_some(image, _COLUMNS, lambda shape: stateless_uniform(shape, seed))


def stateless_random_flip_up_down(image: Any, seed: Any) -> Tensor:
    """`random_flip_up_down` as a function of `seed`."""
    return _flip_some(image, _ROWS, lambda shape: stateless_uniform(shape, seed))


def transpose(image: Any, name: str | None = None) -> Tensor:
    """Exchanges rows and columns."""
    x = with_rank(image)
    return array_ops.transpose(
        x, [1, 0, 2] if x.ndim == 3 else [0, 2, 1, 3], name=name or "transpose"
    )


def rot90(image: Any, k: Any = 1, name: str | None = None) -> Tensor:
    """Turns counter-clockwise by `k` right angles.

    >>> tf.image.rot90([[[1], [2]], [[3], [4]]]).numpy()[..., 0].tolist()
    [[2, 4], [1, 3]]
    """
    x, count = with_rank(image), convert(k, dtypes.int32)
    if count.ndim not in (0, None):
        raise ValueError(f"`k` must be a scalar, but has shape {count.shape}.")
    turns: list[Callable[[], Tensor]] = [
        lambda: x,
        lambda: transpose(reverse(x, [_COLUMNS])),
        lambda: reverse(x, [_ROWS, _COLUMNS]),
        lambda: transpose(reverse(x, [_ROWS])),
    ]
    is_static = not isinstance(k, TensorLike)
    turned = turns[k % 4]() if is_static else control_flow_ops.switch_case(count % 4, turns)
    return array_ops.identity(convert(turned), name)
