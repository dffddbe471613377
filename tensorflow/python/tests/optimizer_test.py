"""Each pass, by the graph that runs with and without it."""

import numpy as np
import pytest

import tensorflow as tf

v1 = tf.compat.v1
OFF = 2  # RewriterConfig.OFF
RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


def numbers(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def fed(*shape, known=None):
    x = v1.placeholder(tf.float32, known or shape)
    return x, {x: numbers(*shape)}


def run(fetches, feeds=None, **options):
    """Returns the values, and the nodes that ran, constants and feeds aside."""
    config = v1.ConfigProto(graph_options={"rewrite_options": {"min_graph_nodes": -1, **options}})
    metadata = v1.RunMetadata()
    with v1.Session(config=config) as session:
        session.run(v1.global_variables_initializer())
        values = session.run(fetches, feeds, v1.RunOptions(output_partition_graphs=True), metadata)
    nodes = metadata.partition_graphs[0].node
    return values, [n for n in nodes if n.op not in ("Const", "Placeholder", "_Arg")]


def ops(fetch, feeds=None, **options):
    """The ops that run, after a check that they give what the graph as written gives."""
    value, nodes = run(fetch, feeds, **options)
    expected, _ = run(fetch, feeds, disable_meta_optimizer=True)
    np.testing.assert_allclose(value, expected, rtol=1e-4, atol=1e-5, strict=True)
    return [
        "+".join([node.op, *(op.decode() for op in node.attr["fused_ops"].list.s)])
        if "fused_ops" in node.attr
        else node.op
        for node in nodes
    ]


def test_constants_are_folded():
    x, feeds = fed(3)
    y = x * tf.exp(tf.constant([1.0, 2.0, 3.0]) + 1)
    assert ops(y, feeds) == ["Mul"]
    assert ops(y, feeds, constant_folding=OFF) == ["AddV2", "Exp", "Mul"]


def test_a_large_result_is_not_folded():
    assert ops(tf.fill([100], 1.5)) == []
    assert ops(tf.fill([100_000], 1.5)) == ["Fill"]


def test_an_op_that_fails_does_so_in_the_run_and_under_its_name():
    bad = tf.raw_ops.FloorDiv(x=tf.constant(1), y=tf.constant(0), name="culprit")
    with pytest.raises(tf.errors.InvalidArgumentError, match="culprit"):
        run(bad + 1)


def test_a_fed_constant_is_not_folded():
    factor, shape = tf.constant(1.0), tf.constant([2, 3])
    y = tf.raw_ops.Shape(input=tf.reshape(tf.ones([6]) * factor, shape)), tf.ones([2]) * factor
    values, _ = run(y, {factor: 5.0, shape: [3, 2]})
    assert [value.tolist() for value in values] == [[3, 2], [5, 5]]


def test_one_output_can_be_fed_and_another_computed():
    first, second = tf.unstack(tf.constant([1.0, 2.0]))
    assert run([first + second, first], {first: 10.0})[0] == [12, 10]


def test_known_sizes_are_folded():
    x, feeds = fed(2, 3, known=[None, 3])
    y = x * tf.cast(tf.shape(x)[1], tf.float32)
    assert ops(y, feeds) == ["Mul"]
    assert "Shape" in ops(y, feeds, shape_optimization=OFF)
    assert "Shape" in ops(tf.shape(x)[0], feeds)


def test_a_folded_shape_still_has_its_tensor_computed():
    index = v1.placeholder(tf.int32, [])
    size = tf.raw_ops.Size(input=tf.gather(tf.constant([1.0, 2.0]), index))
    with pytest.raises(tf.errors.InvalidArgumentError):
        run(size + 1, {index: 7})


def test_common_subexpressions_run_once():
    x, feeds = fed(3)
    y = tf.sin(x * 2.0) - tf.sin(2.0 * x)
    assert ops(y, feeds) == ["Mul", "Sin", "Sub"]
    assert len(ops(y, feeds, common_subgraph_elimination=OFF)) == 5
    assert len(ops(tf.nn.leaky_relu(x, 0.1) - tf.nn.leaky_relu(x, 0.3), feeds)) == 3


def test_random_numbers_and_variables_are_neither_merged_nor_folded():
    a, b = (tf.raw_ops.RandomUniform(shape=[8], dtype=tf.float32) for _ in range(2))
    values, nodes = run([a, b])
    assert len(nodes) == 2
    assert not np.array_equal(*values)
    first, second = tf.Variable(1.0), tf.Variable(1.0)
    with tf.control_dependencies([first.assign_add(1.0)]):
        difference = first.read_value() - second.read_value()
    assert run(difference)[0] == 1


@pytest.mark.parametrize(
    ("compute", "expected"),
    [
        (lambda x: (1.0 * x - 0.0) / tf.ones([3]), []),
        (lambda x: tf.negative(-x), []),
        (lambda x: tf.sin(x) + -x, ["Sin", "Sub"]),
        (lambda x: x**2.0, ["Square"]),
        (lambda x: tf.transpose(tf.transpose(x, [1, 0]), [1, 0]), []),
        (lambda x: tf.reshape(tf.reshape(x, [6]), [3, -1]), ["Reshape"]),
        (lambda x: tf.matmul(tf.transpose(x, [1, 0]), x), ["MatMul"]),
    ],
)
def test_arithmetic_is_simplified(compute, expected):
    x, feeds = fed(2, 3)
    assert ops(compute(x), feeds) == expected
    assert ops(compute(x), feeds, arithmetic_optimization=OFF) != expected


def test_arithmetic_keeps_nan_signed_zeros_broadcasting_and_errors():
    x = v1.placeholder(tf.float32, [None])
    values, _ = run([x * 0.0, x - x, 1 / (x + 0.0), x * tf.ones([1, 1])], {x: [np.inf, -0.0]})
    expected = [[np.nan, 0], [np.nan, 0], [0, np.inf], [[np.inf, 0]]]
    for value, wanted in zip(values, expected, strict=True):
        np.testing.assert_array_equal(value, np.float32(wanted), strict=True)
    assert run(x * tf.ones([3]), {x: [2.0]})[0].tolist() == [2, 2, 2]
    with pytest.raises(tf.errors.InvalidArgumentError):
        run(x * tf.ones([3]), {x: [1.0, 2.0]})


def test_nodes_that_only_pass_values_on_are_pruned():
    x, feeds = fed(3)
    y = tf.sin(tf.stop_gradient(tf.identity(x)))
    assert ops(y, feeds) == ["Sin"]
    assert ops(y, feeds, disable_model_pruning=True) == ["Identity", "StopGradient", "Sin"]


def test_control_edges_that_say_nothing_are_dropped():
    x, feeds = fed(3)
    first = tf.sin(x)
    with tf.control_dependencies([tf.group(first)]):
        y = tf.cos(first)
    assert [(n.op, len(n.input)) for n in run(y, feeds)[1]] == [("Sin", 1), ("Cos", 1)]
    assert ops(y, feeds, dependency_optimization=OFF) == ["Sin", "NoOp", "Cos"]


@pytest.mark.parametrize("count", [1, 9])
def test_effects_keep_their_order_when_the_nodes_between_them_go(count):
    variables = [tf.Variable(0.0) for _ in range(count)]
    with tf.control_dependencies([tf.group(*(v.assign_add(1.0) for v in variables))]):
        link = tf.identity(tf.constant(2.0)) * 3.0
    with tf.control_dependencies([link]):
        total = tf.add_n([v.read_value() for v in variables])
    assert run(total)[0] == count
    assert sum(node.op == "AssignAddVariableOp" for node in run(link)[1]) == count


def test_a_device_that_does_not_exist_is_still_an_error():
    with tf.device("/job:elsewhere"):
        y = tf.identity(tf.constant(1.0) + 1.0)
    with pytest.raises(tf.errors.InvalidArgumentError, match="elsewhere"):
        run(y)


def test_functions_are_inlined():
    x, feeds = fed(3)
    y = tf.function(lambda a, b: tf.sin(a) * tf.exp(b))(x, tf.constant(2.0)) - tf.sin(x)
    assert ops(y, feeds) == ["Sin", "Mul", "Sub"]
    assert "PartitionedCall" in ops(y, feeds, function_optimization=OFF)


def test_an_inlined_function_keeps_its_effects_and_checks():
    v = tf.Variable(1.0)

    @tf.function(input_signature=[tf.TensorSpec([2])])
    def double(x):
        v.assign(v * 2)
        return x

    x = v1.placeholder(tf.float32)
    with tf.control_dependencies([double(double(x))]):
        y = v.read_value()
    value, nodes = run(y, {x: [1, 2]})
    assert value == 4
    assert not any("Call" in node.op for node in nodes)
    with pytest.raises(tf.errors.InvalidArgumentError):
        run(y, {x: [1, 2, 3]})


@pytest.mark.parametrize(("folding", "expected"), [(0, False), (OFF, True)])
def test_the_bodies_of_loops_are_optimized_with_the_sessions_options(folding, expected):
    def body(i, x):
        return i + 1, x * tf.exp(tf.constant(1.0))

    _, y = tf.while_loop(lambda i, _: i < 2, body, [0, 1.0])
    config = v1.ConfigProto(graph_options={"rewrite_options": {"constant_folding": folding}})
    metadata = v1.RunMetadata()
    with v1.Session(config=config) as session:
        value = session.run(y, None, v1.RunOptions(trace_level="FULL_TRACE"), metadata)
    assert value == pytest.approx(np.e**2)
    assert ("= Exp(" in str(metadata.step_stats)) == expected


def convolve(x, padding="SAME"):
    return tf.nn.conv2d(x, numbers(3, 3, 4, 4), 1, padding)


def test_padding_and_batch_norm_are_folded_and_the_rest_is_fused():
    x, feeds = fed(2, 5, 5, 4, known=[None, 5, 5, 4])
    y = convolve(tf.pad(x, [[0, 0], [0, 2], [1, 1], [0, 0]]), "VALID")
    y = tf.nn.relu6((tf.nn.bias_add(y, numbers(4)) - numbers(4)) * numbers(1, 1, 4) + x)
    assert ops(y, feeds) == ["_FusedConv2D+BiasAdd+Add+Relu6"]
    assert len(ops(y, feeds, remapping=OFF)) == 7


@pytest.mark.parametrize("training", [False, True])
def test_fused_batch_norm_is_folded_for_inference_only(training):
    x, feeds = fed(2, 5, 5, 2)
    y = tf.raw_ops.FusedBatchNormV3(
        x=tf.nn.depthwise_conv2d(x, numbers(3, 3, 2, 2), [1, 1, 1, 1], "SAME"),
        scale=numbers(4),
        offset=numbers(4),
        mean=numbers(4),
        variance=numbers(4) ** 2,
        is_training=training,
    )[0]
    folded = ["_FusedDepthwiseConv2dNative+BiasAdd"]
    assert ops(y, feeds) == (["DepthwiseConv2dNative", "FusedBatchNormV3"] if training else folded)


def test_a_product_is_fused_with_a_bias_that_varies():
    (x, feeds), (bias, more) = fed(2, 3), fed(4)
    y = tf.nn.leaky_relu(tf.matmul(x, numbers(3, 4)) + bias, 0.3)
    assert ops(y, feeds | more) == ["_FusedMatMul+BiasAdd+LeakyRelu"]


def test_a_value_that_is_fetched_is_not_fused_away():
    x, feeds = fed(2, 3)
    biased = tf.matmul(x, numbers(3, 4)) + numbers(4)
    assert ops([biased, tf.nn.relu(biased)], feeds) == ["_FusedMatMul+BiasAdd", "Relu"]


def test_a_sum_that_may_broadcast_is_not_fused():
    (x, feeds), (other, more) = fed(1, 3, known=[None, 3]), fed(5, 4, known=[None, 4])
    assert ops(tf.matmul(x, numbers(3, 4)) + other, feeds | more) == ["MatMul", "AddV2"]


def test_small_graphs_are_left_alone():
    y = tf.constant(1.0) + tf.constant(2.0)
    assert [ops(y, min_graph_nodes=n) for n in (0, 3, 4)] == [["AddV2"], [], ["AddV2"]]


def test_a_long_chain_needs_no_deep_stack():
    x = y = v1.placeholder(tf.float32, [])
    for _ in range(10_000):
        y = tf.raw_ops.Identity(input=tf.raw_ops.Neg(x=y))
    assert run(y, {x: 3.0}) == (3, [])
