"""Activation functions."""

from __future__ import annotations

import math
from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.ops import array_ops, joining, math_ops
from tensorflow.python.ops.custom_gradient import attach_gradient


def relu(features: Any, name: str | None = None) -> Tensor:
    """Returns max(features, 0), element by element.

    >>> tf.nn.relu([-1.0, 2.0]).numpy()
    array([0., 2.], dtype=float32)
    """
    return apply("Relu", convert(features), name=name)


def relu6(features: Any, name: str | None = None) -> Tensor:
    """Returns the features, clipped to [0, 6]."""
    return apply("Relu6", convert(features), name=name)


def crelu(features: Any, axis: Any = -1, name: str | None = None) -> Tensor:
    """Returns the relu of the features and that of their negatives, joined along `axis`."""
    x = convert(features)
    return relu(joining.concat([x, -x], axis), name)


def leaky_relu(features: Any, alpha: float = 0.2, name: str | None = None) -> Tensor:
    """Multiplies the negative features by `alpha`. Integers become float32."""
    x = convert(features)
    if x.dtype.is_integer:
        x = math_ops.cast(x, dtypes.float32)
    return apply("LeakyRelu", x, name=name, alpha=float(alpha))


def elu(features: Any, name: str | None = None) -> Tensor:
    """Replaces each negative feature x with exp(x) - 1."""
    return apply("Elu", convert(features), name=name)


def selu(features: Any, name: str | None = None) -> Tensor:
    """Returns the scaled form of `elu` that keeps a mean of 0 and a variance of 1."""
    return apply("Selu", convert(features), name=name)


def softplus(features: Any, name: str | None = None) -> Tensor:
    """Returns log(1 + exp(features)), without overflow."""
    return apply("Softplus", convert(features), name=name)


def softsign(features: Any, name: str | None = None) -> Tensor:
    """Returns features / (1 + abs(features))."""
    return apply("Softsign", convert(features), name=name)


def silu(features: Any, beta: Any = 1.0) -> Tensor:
    """Returns features * sigmoid(beta * features), which is also called swish."""
    x = convert(features)
    if type(beta) is float and beta == 1:
        return _gated(x, x)
    logits = math_ops.cast(beta, x.dtype) * x
    return _gated(array_ops.broadcast_to(x, array_ops.shape(logits)), logits)


def _gated(x: Tensor, logits: Tensor) -> Tensor:
    """x * sigmoid(logits). The product rule would overflow in gradient * x under a scaled loss."""

    def backward(upstream: Tensor) -> list[Tensor | None]:
        gate = apply("Sigmoid", logits)
        slope = apply("SigmoidGrad", gate, x)
        if logits is x:
            return [upstream * (gate + slope), None]
        return [upstream * gate, upstream * slope]

    return attach_gradient([x * apply("Sigmoid", logits)], [x, logits], backward)[0]


def gelu(features: Any, approximate: bool = False, name: str | None = None) -> Tensor:
    """Multiplies each feature x by the chance that a standard normal value is below x.

    With `approximate`, a tanh stands in for that chance.

    >>> tf.nn.gelu([-1.0, 0.0, 1.0]).numpy().round(3)
    array([-0.159,  0.   ,  0.841], dtype=float32)
    """
    x = convert(features)
    if not x.dtype.is_floating:
        raise ValueError(f"gelu needs floating features, not {x.dtype.name}.")
    if approximate:
        cubic = x + math_ops.cast(0.044715, x.dtype) * (x * x * x)
        twice = 1.0 + apply("Tanh", math.sqrt(2 / math.pi) * cubic)
    else:
        # As in TensorFlow, the constant passes through float32 on its way to any type.
        twice = apply("Erfc", -x * math_ops.cast(math.sqrt(0.5), x.dtype))
    return math_ops.multiply(0.5 * x, twice, name)
