"""tf.compat.v1. Arguments are positional where their order is not that of TensorFlow 2."""

import numpy as np

import tensorflow as tf

v1 = tf.compat.v1


def operands():
    def wave(*shape):
        return tf.constant(np.sin(np.arange(np.prod(shape)) * 1.7).reshape(shape), tf.float32)

    return {
        "images": wave(2, 4, 6, 2),
        "lines": wave(2, 5, 2),
        "kernel": wave(2, 2, 2, 2),
        "point": wave(1, 1, 4, 3),
        "even": wave(3, 2),
        "odd": wave(2, 2) + 5,
        "shares": tf.constant([[0.25, 0.25, 0.5], [0.5, 0.0, 0.5]]),
    }


def in_graph(build):
    with tf.Graph().as_default(), v1.Session() as session:
        fetches = build()
        session.run([v1.global_variables_initializer(), v1.local_variables_initializer()])
        return session.run(fetches)


def built(build):
    with tf.Graph().as_default():
        return build()


def seeded(draw):
    tf.random.set_seed(3)
    try:
        return draw()
    finally:
        tf.random.set_seed(None)


def parts(sparse):
    return [sparse.indices, sparse.values, sparse.dense_shape]


def example():
    features = {"feature": {"x": {"int64_list": {"value": [1, 2]}}}}
    return tf.train.Example(features=features).SerializeToString()


def scope_names():
    found = []
    for arguments in ("a",), (None, "b"), ("c", "d"), (None,):
        with v1.name_scope("outer"), v1.name_scope(*arguments) as scope:
            found.append(scope)
    return found


def default_names():
    found = []
    for reuse in None, True:
        with v1.variable_scope("model", reuse=reuse):
            for _ in range(2):
                with v1.variable_scope(None, "layer"):
                    found.append(v1.get_variable("w", [1]).name)
    return found


def scope_defaults():
    options = {"dtype": tf.float64, "regularizer": tf.nn.l2_loss}
    with v1.variable_scope("a/b", None, None, v1.constant_initializer(3), **options) as scope:
        with v1.variable_scope("c"):
            w = v1.get_variable("w", [2])
        assert (scope.name, w.name) == ("a/b", "a/b/c/w:0")
    return [w, v1.get_collection(v1.GraphKeys.REGULARIZATION_LOSSES)]


def collections():
    v1.Variable(1.0, False, collections=[v1.GraphKeys.LOCAL_VARIABLES], name="local")
    v1.Variable(1.0, True, collections=["mine"], name="own")
    v1.get_variable("got", [], None, None, None, False, ["mine", v1.GraphKeys.GLOBAL_VARIABLES])
    kinds = v1.global_variables, v1.local_variables, v1.trainable_variables
    return [[v.name for v in found] for found in [*(f() for f in kinds), v1.get_collection("mine")]]


VALUES = [
    "v1.argmax(f, 1, 'name')",
    "v1.argmin(f, None, None, 1, tf.int32)",
    "v1.argmax(f, 1, dimension=1)",
    *(
        f"v1.reduce_{kind}({x}, {arguments})"
        for kind, x in [
            *((k, "f") for k in ["sum", "mean", "prod", "max", "min", "logsumexp"]),
            ("all", "b"),
        ]
        for arguments in ("", "None, None, None, 1, True", "0, True", "0, True, keep_dims=True")
    ),
    "v1.reduce_any(b, reduction_indices=[0])",
    "v1.count_nonzero(input=i, reduction_indices=1, keep_dims=True)",
    "v1.bincount([1, 1, 3], None, 5, None, tf.int64)",
    "v1.confusion_matrix([0, 1], [1, 1], 3, tf.float32, 'name', [0.5, 2])",
    "v1.norm(f, 1, 1, None, None, True)",
    "v1.convert_to_tensor([1, 2], None, 'name', tf.float32)",
    "v1.constant([1, 2], None, [2, 1], 'name', True)",
    "v1.constant([1, 2], tf.float32, [2], 'name', True)",
    "v1.constant(7, shape=[2, 2])",
    "v1.constant(['a', 'b'], shape=[2, 1])",
    "[v1.zeros_like(tensor=f, optimize=False), v1.ones_like(f, tf.int32, None, False)]",
    "[v1.shape(f, 'name', tf.int64), v1.size(f, 'name', tf.int64)]",
    "v1.expand_dims(f, dim=1)",
    "v1.expand_dims(f)",
    "v1.squeeze(f[None, :, None], squeeze_dims=[0])",
    "v1.transpose(f, [1, 0], 'name')",
    "v1.where(b)",
    "v1.where([True, False], i, -i)",
    "v1.where([True, False], [[1, 2], [3, 4]], [[0, 0], [0, 0]])",
    "v1.where(True, i, -i)",
    "v1.where([True, False, True], i, -i)",
    "v1.where(b, i, 0)",
    "v1.where(b, i)",
    "v1.where_v2([True, False, True], i, 0)",
    "v1.gather(f, [1, 0], None, 'name', 1)",
    "v1.gather_nd(f, [[1], [0]], 'name', 1)",
    "v1.boolean_mask(f, [True, False, True], 'name', 1)",
    "v1.pad(f, [[1, 0], [0, 1]], 'CONSTANT', 'name', 7)",
    "v1.reverse_sequence(f, [2, 3], seq_dim=1, batch_dim=0)",
    "v1.space_to_batch(images, [[0, 0], [1, 1]], 2)",
    "v1.batch_to_space(tf.tile(images, [2, 1, 1, 1]), [[0, 1], [1, 1]], 2)",
    "v1.batch_to_space_nd(images, [2], [[0, 1]])",
    "v1.space_to_depth(images, 2, 'name')",
    "v1.depth_to_space(point, 2, 'name')",
    "v1.depth_to_space(tf.tile(images, [1, 1, 1, 2]), 2, 'name', 'NHWC')",
    "[v1.nn.softmax(f, dim=0), v1.nn.log_softmax(f, None, None, 0)]",
    "v1.nn.crelu(f, 'name', 0)",
    "v1.nn.in_top_k(f, [2, 1], 1)",
    "v1.nn.moments(f, [0], None, 'name')",
    "v1.nn.moments(f, [1], keep_dims=True)",
    "v1.nn.dropout(f, 1.0)",
    "v1.nn.dropout(f)",
    "v1.nn.dropout(f, 0.5, rate=0.5)",
    "v1.nn.dropout(f, 0.0)",
    "v1.nn.embedding_lookup([even, odd], [[4, 1], [3, 0]], 'div')",
    "v1.nn.embedding_lookup([even, odd], [5])",
    "v1.nn.embedding_lookup([even, odd], [1], 'other')",
    "v1.nn.embedding_lookup(even, [2, 1], 'mod', None, True, 0.5)",
    "v1.nn.softmax_cross_entropy_with_logits(labels=shares, logits=f, dim=0)",
    "v1.nn.softmax_cross_entropy_with_logits(labels=shares, logits=f, axis=0)",
    "v1.nn.sparse_softmax_cross_entropy_with_logits(labels=[0, 2], logits=f)",
    "v1.nn.sparse_softmax_cross_entropy_with_logits(logits=f)",
    "v1.nn.weighted_cross_entropy_with_logits(targets=shares, logits=f, pos_weight=2.0)",
    "v1.nn.conv1d(lines, kernel[0], 2, 'SAME', False, 'NWC')",
    "v1.nn.conv2d(images, kernel, [1, 1, 1, 1], 'VALID', False, 'NHWC', [1, 2, 2, 1])",
    "v1.nn.conv2d(images, filters=kernel, strides=2, padding='SAME')",
    "v1.nn.conv2d_transpose(images, kernel, [2, 8, 12, 2], 2, 'SAME', 'NHWC', 'name')",
    "v1.nn.convolution(images, kernel, 'SAME', [2, 2])",
    "v1.nn.convolution(images, kernel, 'VALID', None, [2, 2])",
    "v1.nn.depthwise_conv2d(images, kernel, [1, 1, 1, 1], 'VALID', [2, 2])",
    "v1.nn.separable_conv2d(images, kernel, point, [1, 1, 1, 1], 'SAME', [2, 2])",
    "[v1.nn.max_pool(value=images, ksize=2, strides=2, padding='SAME')]",
    "[v1.nn.avg_pool(images, 2, 1, 'VALID'), v1.nn.avg_pool_v2(lines, 2, 1, 'VALID')]",
    "v1.nn.pool(images, [2, 2], 'MAX', 'SAME', None, [2, 2])",
    *(
        f"v1.image.resize(images, [3, 9], {method}, {corners})"
        for method in (0, 1, 2, 3, "'nearest'")
        for corners in (False, True)
    ),
    "v1.image.resize_images(i[..., None], [2, 3])",
    "v1.image.resize(images[0], [8, 9], preserve_aspect_ratio=True)",
    "v1.image.resize(images, [3, 3], 'lanczos3')",
    "v1.image.crop_and_resize(images, [[0, 0, 2.0, 1]], box_ind=[1], crop_size=[2, 3])",
    "v1.decode_csv(['1,NA'], [0, 5], ',', True, 'name', 'NA')",
    "v1.decode_raw(bytes=b'ab', out_type=tf.uint8)",
    "v1.parse_example([example()], {'x': v1.FixedLenFeature([2], tf.int64)}, 'name', ['a'])['x']",
    "v1.parse_single_example(example(), {'x': v1.FixedLenFeature([2], tf.int64)}, 'name')['x']",
    "v1.string_to_number(string_tensor='1.5')",
    "[v1.strings.length('é', 'name', 'UTF8_CHAR'), v1.strings.substr('éa', 1, 1, 'n', 'UTF8_CHAR')]",
    "parts(v1.strings.split(['a b', 'c']))",
    "parts(v1.strings.split(source='a,b,c', sep=',', maxsplit=1))",
    "[v1.zeros_initializer(tf.int32)([2]), v1.ones_initializer()([2], tf.float64)]",
    "v1.constant_initializer(1)([2])",
    "v1.constant_initializer([1, 2], tf.int32, True)([2, 1])",
    "v1.verify_tensor_all_finite(t=f, msg='message')",
    "v1.debugging.assert_all_finite(special, 'message')",
]

GRADIENTS = [
    "v1.where([True, False], f, f * f)",
    "v1.nn.embedding_lookup([even, odd], [[4, 1], [3, 0]])",
    "v1.nn.embedding_lookup([even, odd], [4, 1, 1], max_norm=2.0)",
]
# The original's second gradient leaves out how the first depends on the labels.
FIRST_GRADIENTS = [
    "v1.nn.softmax_cross_entropy_with_logits(labels=shares, logits=f)",
    "v1.nn.softmax_cross_entropy_with_logits_v2(shares, f)",
]

DIFFERENCES = {
    "isinstance(v1.Variable(1), v1.Variable)": "There it holds only after disable_v2_behavior.",
}

LOOPS = [
    "v1.while_loop(lambda n: n < 3, lambda n: n + 1, [0])",
    "v1.while_loop(lambda n: n < 3, lambda n: [n + 1], [0])",
    "v1.while_loop(lambda n: n < 3, lambda n: n + 1, [5])",
    "v1.while_loop(lambda n: n < 3, lambda n: n + 1, [0], return_same_structure=True)",
    "v1.while_loop(lambda n: n < 3, lambda n: n + 1, [0], None, 10, True, False, 'name', 2)",
    "v1.while_loop(lambda n, m: n < 3, lambda n, m: (n + 1, m * 2), [0, 1])",
    "v1.cond(tf.constant(True), lambda: [tf.constant(1)], lambda: [tf.constant(2)])",
    "v1.cond(tf.constant(True), lambda: [tf.constant(1)], lambda: [tf.constant(2)], True)",
    "v1.cond(tf.constant(False), fn1=lambda: tf.constant(1), fn2=lambda: tf.constant(2))",
    "v1.constant([1, 2], shape=[2, 2])",
    "v1.py_func(np.square, [tf.constant(2.0)], tf.float32, False)",
]

PROGRAMS = [
    "built(lambda: [show(v1.placeholder(tf.int32, x)) for show in (str, repr) for x in (None, [2])])",
    "v1.Print(f, [row], 'row: ')",
    *LOOPS,
    *(f"traced(lambda: {case})" for case in LOOPS),
    *(f"in_graph(lambda: {case})" for case in LOOPS),
    "seeded(lambda: v1.nn.dropout(images, 0.75))",
    "seeded(lambda: v1.nn.dropout(images, tf.constant(0.75), None, 5))",
    "seeded(lambda: v1.nn.dropout(images, rate=0.75))",
    "seeded(lambda: [v1.random_normal_initializer()([3]), v1.random_uniform_initializer()([3])])",
    "seeded(lambda: v1.random_uniform_initializer(2, 9, 4, tf.int64)([3]))",
    "seeded(lambda: v1.truncated_normal_initializer(1.0, 0.5, 4)([3]))",
    "v1.random_uniform_initializer().get_config()",
    "v1.assert_equal(i, i, [f], 3, 'message')",
    "v1.assert_less(i, i, [f], 3, 'message')",
    "v1.assert_positive(i, [f])",
    "v1.assert_near(f, f + 1, None, None, [f])",
    "v1.assert_rank(f, 1, [f], 3, 'message')",
    "scope_names()",
    "built(scope_names)",
    "built(default_names)",
    "built(collections)",
    "in_graph(scope_defaults)",
    "in_graph(lambda: v1.gradients(3 * (x := tf.constant(2.0)), x, None, 'g', False, False, None, x))",
    "isinstance(v1.Variable(1), tf.Variable)",
    "v1.Variable(1.0, False, True, None, 'named').name",
]
