"""Control flow, lists, custom gradients, variables, graphs and sessions."""

import tempfile
from pathlib import Path

import tensorflow as tf

v1 = tf.compat.v1


def function(body):
    return tf.function(body, autograph=False)


def power(x, n):
    return tf.while_loop(lambda i, y: i < n, lambda i, y: (i + 1, tf.sin(y) * x), (0, x))[1]


def nested(x):
    def body(i, y):
        return i + 1, tf.cond(i % 2 == 0, lambda: power(y, i), lambda: y * x)

    return tf.while_loop(lambda i, _: i < 3, body, (tf.constant(0), x))[1]


def doubled(start, invariants):
    arguments = lambda x: tf.size(x) < 9, lambda x: [tf.concat([x, x], 0)], [start], invariants
    return function(lambda: tf.while_loop(*arguments))()


def element_shape(shape):
    empty = tf.raw_ops.EmptyTensorList(
        element_shape=shape, max_num_elements=-1, element_dtype=tf.int32
    )
    return tf.raw_ops.TensorListElementShape(input_handle=empty, shape_type=tf.int64)


def array_of(x):
    return tf.TensorArray(x.dtype, 2).unstack(x)


@tf.custom_gradient
def softplus(x):
    e = tf.exp(x)
    return tf.math.log(1 + e), lambda dy: dy * (2 - 1 / (1 + e))


def slopes(compute, x, inside):
    """Two derivatives of control flow that reads and updates a variable."""
    w = tf.Variable(1.5)

    def run():
        with tf.GradientTape() as outer:
            with tf.GradientTape() as tape:
                tape.watch(x)
                y = compute(x, w) if inside else function(compute)(x, w)
            first = tape.gradient(y, [x, w])
        return y, first, outer.gradient(first[1], w)

    return function(run)() if inside else run(), w


def updating_loop(x, w):
    def body(i, y):
        y = tf.cond(i > 0, lambda: y * w * w, lambda: y + w)
        w.assign_add(0.25)
        return i + 1, y

    return tf.while_loop(lambda i, _: i < 3, body, (0, x))[1]


def updated(change, initial=((1.0, 2.0), (3.0, 4.0), (5.0, 6.0)), **options):
    v = tf.Variable(initial, **options)
    before = v.read_value()
    change(v)
    return before, v


def gradient_of_rows():
    v = tf.Variable([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])
    with tf.GradientTape() as tape:
        y = v.sparse_read([2, 0, 2]) ** 2
    return tf.convert_to_tensor(tape.gradient(y, v))


def jacobian(kind, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.sin(x)[:, :2] * tf.reduce_sum(x, 1, keepdims=True)
    return getattr(tape, kind)(y, x)


def printed(*values, **options):
    with tempfile.TemporaryDirectory() as folder:
        tf.print(*values, output_stream=f"file://{folder}/out", **options)
        return Path(folder, "out").read_text()


def in_session(program, **rewrites):
    config = v1.ConfigProto(graph_options={"rewrite_options": rewrites}) if rewrites else None
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        return program(session.run)


def names(_):
    x = v1.placeholder(tf.float32, [2, 2], "x")
    with tf.name_scope("scope"):
        inner = [x + x, x + x, tf.Variable(1.0), tf.constant(1, name="one")]
    with tf.name_scope("scope"):
        inner.append(x * x)
    return [t.name for t in (x, tf.matmul(x, x), tf.matmul(x, x), *inner)]


def training(run):
    x = v1.placeholder(tf.float32, [None, 2])
    scale = v1.placeholder_with_default(1.0, [])
    with v1.variable_scope("model"):
        w = v1.get_variable("w", initializer=[[0.5], [-1.0]])
    y = tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, tf.tanh(y) * w[0]), (0, x @ w))[1]
    loss = tf.reduce_mean((y - scale) ** 2)
    step = v1.train.get_or_create_global_step()
    train = v1.train.GradientDescentOptimizer(0.1).minimize(loss, step)
    ready = [run(v1.is_variable_initialized(w))]
    run(v1.global_variables_initializer())
    for _ in range(3):
        run(train, {x: [[1, 2], [3, 4]]})
    return ready, w.name, run({"w": w, "rest": (step, loss)}, {x.name: [[1, 1]], scale: 2})


def counting_cases(v, index):
    return tf.switch_case(index, [lambda: v.assign_add(1.0), lambda: v.assign_add(2.0)]) + 0


def pure_call(x):
    return function(lambda y: y * tf.sin(y))(x)


def resized(size):
    x = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    items = tf.raw_ops.TensorListFromTensor(tensor=x, element_shape=[2])
    items = tf.raw_ops.TensorListResize(input_handle=items, size=size)
    y = tf.raw_ops.TensorListStack(input_handle=items, element_shape=[2], element_dtype=x.dtype)
    return y, tf.gradients(y * y, x)


def pruned():
    def build(x):
        return tf.identity(x * tf.Variable(3.0), "middle") + 1

    whole = v1.wrap_function(build, [tf.TensorSpec([])])
    return whole(tf.constant(2.0)), whole.prune("middle:0", whole.outputs)(tf.constant(5.0))


def calls(run):
    v = tf.Variable(1.0)
    bump, square = function(lambda: v.assign_add(1.0)), function(lambda x: x * x)
    x = tf.constant(3.0)
    run(v.initializer)
    return run(bump()), run(
        [tf.gradients(square(x), x), tf.gradients(function(lambda: v * x)(), v)]
    )


ROWS = "tf.IndexedSlices(tf.constant([[2.0, 4.0], [8.0, 1.0]]), tf.constant([2, 0]))"

GRADIENTS = [
    "traced(lambda: tf.cond(f[0, 0] < 0, lambda: f * row, lambda: tf.exp(f)))",
    "traced(lambda: tf.switch_case(i[0, 1], [lambda: f, lambda: -f], lambda: f * f * row))",
    "traced(lambda: power(d, 3))",
    "traced(lambda: tf.map_fn(lambda x: x * x * row, f))",
    "traced(lambda: tf.scan(lambda a, x: tf.sin(a) * x, d, reverse=True))",
    "tf.foldl(lambda a, x: a * x, f, row)",
    "traced(lambda: array_of(f).write(0, row * row).stack())",
    "traced(lambda: array_of(f * f).gather([1, 0]))",
    "traced(lambda: tf.TensorArray(tf.float32, 2).scatter([1, 0], f * f).read(1))",
    "traced(lambda: tf.TensorArray(tf.float32, 2, infer_shape=False).split(row * row, [1, 2]).concat())",
    "softplus(f)",
    "traced(lambda: softplus(f))",
    "tf.debugging.check_numerics(f * f, 'f')",
]

PROGRAMS = [
    *(f"slopes(updating_loop, row, {inside})" for inside in (True, False)),
    "function(lambda x: tf.gradients([nested(x), power(x, 0)], x))(f)",
    "function(lambda x, y: tf.gradients(x * (z := x * x), [x, y], [x], stop_gradients=[z]))(f, d)",
    "tf.gradients(f, f)",
    "traced(lambda: tf.cond(b[0, 1], lambda: f, lambda: i))",
    "traced(lambda: tf.case([(b[0, 0], lambda: f), (b[0, 1], lambda: -f)], lambda: f * 0))",
    "traced(lambda: tf.while_loop(lambda x: True, lambda x: [x * 2], [f], maximum_iterations=3))",
    "doubled(row, None)",
    "doubled(row, [tf.TensorShape([None])])",
    "traced(lambda: tf.map_fn(lambda x: (x[0] > 0, x[1]), (f, i), fn_output_signature=(tf.bool, tf.int32)))",
    "traced(lambda: tf.TensorArray(tf.string, 0, dynamic_size=True).write(1, 'a').write(0, 'b').stack())",
    "traced(lambda: tf.TensorArray(tf.float32, 3).write(1, row).stack())",
    "traced(lambda: array_of(f).read(i[1, 2]))",
    "element_shape([2, -1])",
    "jacobian('jacobian', f)",
    "jacobian('batch_jacobian', f)",
    "traced(lambda: tf.numpy_function(np.cumsum, [row], tf.float32))",
    "function(lambda x: tf.gradients(tf.py_function(lambda y: y**3, [x], tf.float32), x))(row)",
    "traced(lambda: tf.py_function(lambda: int('x'), [], tf.int32))",
    *(
        f"updated(lambda v: v.scatter_{kind}({ROWS}))"
        for kind in ("update", "add", "sub", "mul", "div", "min", "max")
    ),
    *(
        f"updated(lambda v: v.scatter_nd_{kind}([[2, 1], [0, 0]], [7.0, 9.0]))"
        for kind in ("update", "add", "sub")
    ),
    "updated(lambda v: v.scatter_add(tf.IndexedSlices(tf.ones([1, 2]), tf.constant([3]))))",
    "updated(lambda v: v[1:, 0].assign([8.0, 9.0]))",
    "updated(lambda v: v.assign([1.0]), shape=tf.TensorShape(None))",
    "updated(lambda v: v.assign_add([200, 1]), [100, 2], dtype=tf.uint8)",
    "updated(lambda v: v.assign_sub([0.5]), [1.0], dtype=tf.float16)",
    "updated(lambda v: v.scatter_nd_update([[1]], ['c']), ['a', 'b'])",
    "tf.raw_ops.VariableShape(input=tf.Variable(f).handle)",
    "gradient_of_rows()",
    "printed('f:', f / 3, {'b': b[0]}, i[0, 0], tf.constant(['a']), 7, sep='|')",
    "printed(tf.reshape(tf.range(100), [2, 5, 10]), d[0] / 3, special, summarize=2)",
    "tf.debugging.assert_less(f, f * f)",
    "tf.debugging.assert_near(f, f + 1e-7)",
    "tf.debugging.assert_positive(f)",
    "tf.debugging.assert_rank(f, 1)",
    "tf.debugging.check_numerics(special, 'special')",
    "tf.nest.map_structure(lambda a, b: a + b, {'z': 1, 'a': (2,)}, {'a': (3,), 'z': 4})",
    "tf.nest.assert_same_structure([1], (1,))",
    "tf.function(abs, [tf.TensorSpec([None])])(f)",
    "in_session(names)",
    "in_session(training)",
    "in_session(calls)",
    "in_session(lambda run: run(v1.placeholder(tf.int32) + 1))",
    "in_session(lambda run: run(x := v1.placeholder(tf.int32, [2]), {x: [1]}))",
    "in_session(lambda run: run(tf.Variable(1)))",
    "in_session(lambda run: run([tf.no_op(), 'missing:0']))",
    "pruned()",
    "function(counting_cases)(tf.Variable(1.0), tf.constant(1))",
    "in_session(lambda run: run(tf.gradients(pure_call(x := tf.constant(2.0)), x)))",
    "in_session(lambda run: run(tf.gradients(v1.placeholder_with_default(x := tf.ones(2), [2]), x)))",
    "in_session(lambda run: run(pure_call(tf.constant(2.0))), disable_meta_optimizer=True)",
    "traced(lambda: resized(5))",
    "traced(lambda: resized(1))",
]

DIFFERENCES = {
    "function(lambda p: tf.case([(p, lambda: f), (p, lambda: -f)], exclusive=True))(b[0, 1])": (
        "Two predicates hold. The original documents an error, but takes the first branch."
    ),
}
