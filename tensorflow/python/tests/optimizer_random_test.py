"""Seeded random graphs give the same results optimized and not."""

import contextlib
import os
import random

import numpy as np
import pytest

import tensorflow as tf

v1 = tf.compat.v1
SIDE = 3  # All axes but the batch have this size, so that a wrong axis gives wrong numbers.
PASSES = (
    "arithmetic_optimization",
    "common_subgraph_elimination",
    "constant_folding",
    "dependency_optimization",
    "function_optimization",
    "remapping",
    "shape_optimization",
)


class Builder:
    """Grows a graph whose tensors all have one rank, and one batch size or a batch of 1."""

    def __init__(self, seed):
        self.random, self.numpy = random.Random(seed), np.random.default_rng(seed)
        self.pick = self.random.choice
        self.dtype = self.pick([np.float32, np.float64])
        self.rest = [SIDE] * self.pick([1, 3])
        self.format = self.pick(["NHWC", "NHWC", "NCHW"])
        self.feeds = {}
        for batch in SIDE, self.pick([1, SIDE]):
            shape = self.pick([[batch, *self.rest], [None, *self.rest], [None, *self.rest], None])
            self.feeds[v1.placeholder(self.dtype, shape)] = self.numbers(batch, *self.rest)
        self.values = [*self.feeds, tf.constant(self.numbers(SIDE, *self.rest))]
        self.counter = tf.Variable(np.zeros((), self.dtype))
        self.last_update = []

    def numbers(self, *shape):
        return self.numpy.uniform(-1, 1, shape).astype(self.dtype)

    def earlier(self):
        return self.pick(self.values)

    def operand(self):
        shape = self.pick([[], [SIDE], [1] + [self.pick([1, SIDE]) for _ in self.rest]])
        if self.random.random() < 0.3:
            return np.full(shape, self.pick([0.0, -0.0, 1.0]), self.dtype)
        return self.numbers(*shape)

    def product(self, x):
        if len(self.rest) == 1:
            flip = self.pick([False, True])
            return tf.raw_ops.MatMul(a=x, b=self.numbers(SIDE, SIDE), transpose_b=flip)
        padding = self.pick(["SAME", "VALID"])
        if padding == "VALID":
            pads = [[0, 0], [0, 0], self.pick([[0, 2], [1, 1]]), self.pick([[2, 0], [1, 1]])]
            pads.insert(self.format.index("C"), pads.pop(1))
            x = tf.pad(x, pads)
        op, outputs = self.pick([(tf.raw_ops.Conv2D, SIDE), (tf.raw_ops.DepthwiseConv2dNative, 1)])
        weights = self.numbers(3, 3, SIDE, outputs) / 3
        return op(
            input=x, filter=weights, strides=[1] * 4, padding=padding, data_format=self.format
        )

    def normalize(self, x):
        layout = self.pick([self.format, "NHWC"])
        if len(self.rest) == 1 or self.dtype == np.float64 or self.pick([False, True]):
            return tf.raw_ops.BiasAdd(value=x, bias=self.numbers(SIDE), data_format=layout)
        statistics = {name: self.numbers(SIDE) for name in ("scale", "offset", "mean")}
        return tf.raw_ops.FusedBatchNormV3(
            x=x,
            variance=self.numbers(SIDE) + 2,
            is_training=False,
            data_format=layout,
            **statistics,
        )[0]

    def combine(self, x, other):
        op = self.pick([tf.add, tf.add, tf.subtract, tf.multiply])
        return op(*self.pick([(x, other), (other, x)]))

    def transpose(self, x):
        return tf.transpose(
            x, [0, *self.random.sample(range(1, len(self.rest) + 1), len(self.rest))]
        )

    def count(self, x):
        """The result shows whether the read came between this update and the next."""
        with tf.control_dependencies([*self.last_update, x]):
            update = self.counter.assign_add(1.0)
        with tf.control_dependencies([update]):
            link = self.pick([tf.no_op, lambda: tf.constant(1.0) + 1, lambda: tf.identity(x)])()
        with tf.control_dependencies([link]):
            count = self.counter.read_value()
        self.last_update = [tf.identity(count)]
        return x + count / 8

    def step(self, x):
        steps = [
            self.normalize,
            self.transpose,
            self.count,
            lambda x: self.combine(x, self.operand()),
            lambda x: self.combine(x, self.earlier()),
            lambda x: x / (self.operand() + 2),
            self.pick([tf.nn.relu, tf.nn.relu6, tf.nn.elu, tf.tanh, tf.sigmoid, tf.nn.leaky_relu]),
            self.pick([tf.identity, tf.stop_gradient, tf.negative]),
            lambda x: tf.reshape(tf.reshape(x, [-1]), tf.shape(x)),
            lambda x: tf.function(lambda a, b: tf.sin(a) * 1.0 - b)(x, self.earlier()),
        ]
        return self.random.choices(steps, [3, 1, 1, 5, 4, 1, 3, 3, 1, 0.5])[0](x)

    def grow(self):
        x = self.pick(self.values[-2:] + self.values)
        is_held = self.random.random() < 0.15
        with tf.control_dependencies([self.earlier()]) if is_held else contextlib.nullcontext():
            x = self.product(x) if self.random.random() < 0.7 else self.step(x)
        for _ in range(self.random.randrange(5)):
            if self.random.random() < 0.2:
                self.values.append(x)
            x = self.step(x)
        self.values.append(x)


def run(fetches, builder, options):
    metadata = v1.RunMetadata()
    config = v1.ConfigProto(graph_options={"rewrite_options": options})
    with v1.Session(config=config) as session:
        session.run(builder.counter.initializer)
        record = v1.RunOptions(output_partition_graphs=True)
        values = session.run(fetches, builder.feeds, record, metadata)
        values.append(session.run(builder.counter))
    return values, [node.op for node in metadata.partition_graphs[0].node]


@pytest.mark.parametrize("first", range(0, int(os.environ.get("RANDOM_GRAPHS", "60")), 20))
def test_the_optimizer_changes_no_result(first):
    fused = 0
    for seed in range(first, first + 20):
        with tf.Graph().as_default():
            builder = Builder(seed)
            for _ in range(8):
                builder.grow()
            fetches = [builder.values[-1], builder.values[-2], builder.earlier()]
            expected, written = run(fetches, builder, {"disable_meta_optimizer": True})
            some_off = dict.fromkeys(builder.random.sample(PASSES, 3), "OFF")
            for options in some_off, {}:
                values, optimized = run(fetches, builder, options)
                for value, wanted in zip(values, expected, strict=True):
                    limit = np.finfo(builder.dtype).eps * 200 * max(1, np.abs(wanted).max())
                    np.testing.assert_allclose(
                        value, wanted, rtol=0, atol=limit, strict=True, err_msg=f"seed {seed}"
                    )
            assert "Identity" not in optimized, f"seed {seed}: the optimizer gave up on {written}"
            fused += any(op.startswith("_Fused") for op in optimized)
    assert fused >= 8
