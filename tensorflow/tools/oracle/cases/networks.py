"""Activations, losses, normalization, dropout, embeddings, ranking and matrix products."""

import numpy as np

import tensorflow as tf


def operands():
    random = np.random.default_rng(6)
    values = {
        "x": random.normal(size=[3, 2, 3, 3]),
        "scale": random.normal(size=3),
        "offset": random.normal(size=3),
        "chances": random.uniform(size=[2, 3]),
        "many": random.normal(size=[3, 700]) * 4,
    }
    floats = {name: tf.constant(value, tf.float32) for name, value in values.items()}
    return floats | {"small": tf.constant([[100, -90], [70, 120]], tf.int8)}


def batch_norm(version, x, scale, offset, **attrs):
    statistics = {"mean": [0.5, -1.0, 0.0], "variance": [2.0, 0.5, 1.0]}
    op = getattr(tf.raw_ops, f"FusedBatchNorm{version}")
    return list(op(x=x, scale=scale, offset=offset, **statistics, **attrs)[:3])


def seeded(compute):
    tf.random.set_seed(3)
    return compute()


_ACTIVATIONS = (
    "relu6",
    "leaky_relu",
    "elu",
    "selu",
    "softplus",
    "softsign",
    "silu",
    "gelu",
    "crelu",
)

TOLERANCES = {"batch_norm": 10, "gelu(d)": 1e4}  # The original rounds sqrt(1/2) to float32.

GRADIENTS = [
    *(f"tf.raw_ops.{op}Grad(gradients=f * f, outputs=f / 4)" for op in ("Elu", "Selu")),
    *(f"tf.nn.{op}({x})" for op in _ACTIVATIONS for x in ("f * 1.5", "d")),
    *(
        f"batch_norm('{version}', x, scale, offset, is_training={training})[0]"
        for version in ("", "V2", "V3")
        for training in (True, False)
    ),
    *"""tf.nn.gelu(f, approximate=True)
tf.nn.swish(f, 2.0)
tf.nn.leaky_relu(f, -0.5)
batch_norm('V3', x, scale, offset, epsilon=0.1)[0]
tf.nn.bias_add(f, row)
tf.nn.bias_add(tf.transpose(x, [0, 2, 1, 3]), row, 'NCHW')
tf.nn.moments(x, [0, 1])
tf.nn.moments(d, [1], keepdims=True)
tf.nn.batch_normalization(x, *tf.nn.moments(x, [0, 1, 2]), offset, scale, 1e-3)
tf.nn.batch_normalization(f, row, row, None, None, 0.5)
tf.nn.sigmoid_cross_entropy_with_logits(chances, f - 0.5)
tf.nn.weighted_cross_entropy_with_logits(chances, f, row)
tf.nn.log_poisson_loss(chances * 4, f, True)
tf.nn.l2_loss(f)
tf.nn.embedding_lookup(f, [[1, 0], [1, 1]])
tf.nn.embedding_lookup([f, chances], [3, 0], max_norm=2.0)
tf.nn.top_k(x, 2).values
tf.nn.top_k(row).values
tf.sort(x, axis=0)
tf.raw_ops.BatchMatMul(x=x, y=x, adj_y=True)
tf.raw_ops.BatchMatMulV3(x=x, y=f, Tout=tf.float32, adj_y=True)""".splitlines(),
]

VALUES = [
    *(f"tf.nn.{op}({x})" for op in _ACTIVATIONS for x in ("many", "empty", "special", "i")),
    *(f"tf.nn.{op}(tf.cast(f, tf.float16))" for op in _ACTIVATIONS),
    *(
        f"tf.{op}({x}, {arguments})"
        for op in ("sort", "argsort")
        for x in ("many", "d", "i // 8", "tf.cast(l, tf.uint8)", "empty")
        for arguments in ("", "0, 'DESCENDING'")
    ),
    *"""batch_norm('V3', x, scale, offset)
batch_norm('V3', x, scale, offset, exponential_avg_factor=0.25)
batch_norm('V3', tf.transpose(x, [0, 3, 1, 2]), scale, offset, data_format='NCHW')
batch_norm('V3', tf.cast(x, tf.float16), scale, offset)
batch_norm('V3', x[None], scale, offset, data_format='NDHWC')
batch_norm('V3', x, scale[:2], offset)
batch_norm('V3', f, scale, offset)
tf.nn.bias_add(i, [1, 2, 3])
tf.nn.bias_add(empty, row)
tf.nn.bias_add(row, row)
tf.nn.bias_add(f, row[:1])
tf.nn.bias_add(f, row, 'CN')
tf.raw_ops.BiasAddGrad(out_backprop=i)
tf.raw_ops.BiasAddGrad(out_backprop=empty)
tf.nn.moments(tf.cast(x, tf.float16), [0])
tf.nn.sigmoid_cross_entropy_with_logits(row, f)
tf.nn.sigmoid_cross_entropy_with_logits(logits=f)
tf.nn.sigmoid_cross_entropy_with_logits(chances, f * 1000)
tf.nn.log_poisson_loss(chances, f)
(tf.nn.l2_loss(many), tf.nn.l2_loss(empty), tf.nn.l2_loss(special), tf.nn.l2_loss(d))
tf.nn.l2_normalize(f, 1)
(tf.nn.zero_fraction(i // 8), tf.nn.zero_fraction(empty))
tf.nn.embedding_lookup(f, [2])
tf.nn.embedding_lookup([], [0])
tf.nn.top_k(many, 5)
tf.math.top_k(i // 8, 3, index_type=tf.int64)
tf.nn.top_k(f, 0)
tf.nn.top_k(empty, 2)
tf.nn.top_k(special[1:], 4)
tf.nn.top_k(f, 4)
tf.nn.top_k(f, -1)
tf.nn.top_k(1.0)
tf.nn.in_top_k([2, 0], f, 1)
tf.math.in_top_k([0, 1, 5], [[1.0, 1.0], [np.nan, 1.0], [0.0, 1.0]], 1)
tf.nn.in_top_k([0], f, 1)
tf.sort([-(2**31), 2**31 - 1, 0])
tf.sort(f, direction='UP')
tf.sort(tf.cast(l, tf.uint64))
(tf.raw_ops.ReluGrad(gradients=i, features=i), tf.raw_ops.Relu6Grad(gradients=i, features=i))
tf.raw_ops.BatchMatMul(x=x, y=x[:1])
tf.raw_ops.BatchMatMulV3(x=small, y=small, Tout=tf.int32, adj_x=True)""".splitlines(),
]

PROGRAMS = """seeded(lambda: tf.nn.dropout(many, 0.3, seed=1))
seeded(lambda: [tf.nn.dropout(d, 0.0), tf.nn.dropout(d, 0.5), tf.nn.dropout(d, 0.5)])
seeded(lambda: tf.nn.dropout(x, tf.constant(0.5), [None, 1, 1, 3]))
seeded(lambda: traced(lambda: tf.nn.dropout(x, 0.5, seed=2)))
tf.nn.dropout(f, 1.0)
tf.nn.dropout(f, row)
tf.nn.dropout(i, 0.5)""".splitlines()
