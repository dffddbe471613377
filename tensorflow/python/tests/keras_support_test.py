"""What Keras needs of its backend, without Keras. tools/oracle/keras_oracle_test.py runs Keras."""

import collections
import importlib
import logging
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tensorflow as tf
from tensorflow.compiler.tf2xla.python.xla import dynamic_update_slice
from tensorflow.python.framework import logger

tracking = tf.__internal__.tracking
BOTH_WAYS = pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])


def test_tf_keras_leads_to_keras_on_first_use(tmp_path):
    program = """
        import os, sys
        import tensorflow as tf

        def refusal(code):
            try:
                exec(code, {"tf": tf})
            except (AttributeError, ImportError) as error:
                return f"{type(error).__name__}: {error}"

        assert "keras" not in sys.modules
        sys.modules["keras"] = None  # As if it were not installed.
        assert not hasattr(tf, "keras")
        print(refusal("tf.keras.Model"))
        print(refusal("from tensorflow import keras"))
        del sys.modules["keras"]
        os.environ["TF_USE_LEGACY_KERAS"] = "1"
        print(refusal("tf.keras"))
        del os.environ["TF_USE_LEGACY_KERAS"]

        from tensorflow import keras
        from tensorflow.keras.losses import NAME
        print(keras is tf.keras, keras.__name__, NAME, tf.losses.NAME)
    """
    api = tmp_path / "keras" / "_tf_keras" / "keras"
    api.mkdir(parents=True)
    for folder in api.parents[1], api.parent:
        (folder / "__init__.py").touch()
    (api / "__init__.py").write_text("from . import losses")
    (api / "losses.py").write_text("NAME = 'found'")
    paths = [str(tmp_path), str(Path(tf.__file__).absolute().parents[1]), *sys.path]
    printed = subprocess.check_output(
        [sys.executable, "-c", textwrap.dedent(program)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
        cwd=os.sep,
        text=True,
    ).splitlines()
    missing = "tf.keras needs Keras 3, which is not installed. Run `pip install 'keras>=3'`."
    assert printed == [
        f"AttributeError: {missing}",
        f"ModuleNotFoundError: {missing}",
        "ImportError: Keras 2 is not supported. Unset TF_USE_LEGACY_KERAS, and use Keras 3.",
        "True keras._tf_keras.keras found found",
    ]


def test_a_name_that_keras_only_imports_refuses_its_use():
    for module in "experimental.dtensor", "python.ops.linalg.sparse.sparse_csr_matrix_ops":
        with pytest.raises(AttributeError, match=r"\.Layout is not supported"):
            _ = importlib.import_module(f"tensorflow.{module}").Layout
    assert not isinstance(tf.distribute.get_strategy(), tf.distribute.TPUStrategy)
    with pytest.raises(NotImplementedError, match="MultiWorkerMirroredStrategy is not supported"):
        tf.distribute.MultiWorkerMirroredStrategy()


class Weight(tf.__internal__.types.Tensor, tracking.Trackable):
    """Wraps a variable as Keras does."""

    _should_act_as_resource_variable = True

    def __init__(self, value):
        self.value = tf.Variable(value)
        self.handle = self.value.handle

    def __tf_tensor__(self, dtype=None, name=None):
        return tf.convert_to_tensor(self.value, dtype)

    def __eq__(self, other):
        return self.value == other


def test_a_wrapped_variable_is_a_tensor_and_an_argument():
    weight, twice = Weight(1.0), tf.function(lambda w: tf.multiply(w, 2.0))
    assert tf.is_tensor(weight)
    assert float(twice(weight)) == 2
    weight.value.assign(3.0)
    assert (float(twice(weight)), float(twice(Weight(5.0)))) == (6, 10)


def test_a_checkpoint_follows_a_layer_but_not_what_it_leaves_out(tmp_path):
    class Shifting(list):
        pass

    class Layer(tracking.AutoTrackable):
        @tracking.no_automatic_dependency_tracking
        def __init__(self):
            self.hidden, self.order, self.later = tf.Variable(0.0), [], None

    layer = Layer()
    layer.later = layer.kernel = Weight(1.0)
    layer.order = Shifting([layer.kernel])
    layer.by_depth = collections.defaultdict(list, {0: [layer.kernel]})
    assert sorted(tf.train.TrackableView.children(layer)) == ["kernel", "later"]
    _, variable = tf.train.TrackableView(layer).descendants()
    assert variable is layer.kernel.value
    path = tf.train.Checkpoint(layer=layer).write(str(tmp_path / "saved"))

    other = Layer()
    tf.train.Checkpoint(layer=other).read(path)
    other.kernel = Weight(0.0)
    assert isinstance(other.kernel, Weight)
    assert float(other.kernel.value) == 1


def test_a_view_wraps_a_list_and_meets_it_once():
    root = tf.Module()
    root.first = root.second = [tf.Variable(1.0)]
    wrapper = tf.train.TrackableView.children(root)["first"]
    assert repr(wrapper) == f"ListWrapper({root.first!r})"
    wrapper.append(root.first)
    assert len(root.first) == 2
    assert len(tf.train.TrackableView(root).descendants()) == 3


def test_a_tensor_takes_attributes_and_tells_whether_it_is_eager():
    x = tf.ones([1])
    x._keras_mask = "mask"
    assert x._keras_mask == "mask"
    assert isinstance(x, tf.__internal__.EagerTensor)
    with tf.__internal__.FuncGraph("scratch").as_default():
        y = tf.compat.v1.placeholder(tf.float32, [None, 1]) + x
    assert y.shape.as_list() == [None, 1]
    assert not isinstance(y, tf.__internal__.EagerTensor)


def test_the_default_strategy_runs_a_step_once_with_autograph():
    strategy, total = tf.distribute.get_strategy(), tf.Variable(0.0)

    def update(strategy, amount):
        assert tf.distribute.in_cross_replica_context()
        assert tf.distribute.get_replica_context() is None
        strategy.extended.update(total, tf.Variable.assign_add, (amount,))

    def step(x):
        context = tf.distribute.get_replica_context()
        if x[0] > 0:
            context.merge_call(update, (context.all_reduce("SUM", x[0]),))
        return x

    run = tf.function(lambda x: strategy.reduce("MEAN", strategy.run(step, (x,)), axis=0))
    assert [float(run(tf.constant([first, 4.0]))) for first in (2.0, -2.0)] == [3, 1]
    assert float(total) == 2
    assert not tf.distribute.in_cross_replica_context()
    with pytest.raises(NotImplementedError, match="options"):
        strategy.run(step, options=object())


def test_jit_compile_runs_the_graph_and_says_so_once(caplog):
    logger.warn_once.cache_clear()
    compiled = tf.function(tf.square, jit_compile=True)
    with caplog.at_level(logging.WARNING):
        assert not caplog.messages
        assert (int(compiled(tf.constant(3))), float(compiled(tf.constant(2.0)))) == (9, 4)
    (message,) = caplog.messages
    assert "no XLA" in message


def test_smart_cond_traces_only_a_branch_that_may_run():
    choose = tf.__internal__.smart_cond.smart_cond
    assert int(tf.function(lambda: choose(tf.constant(True), lambda: 1, pytest.fail))()) == 1
    both = tf.function(lambda x: choose(x, lambda: 1, lambda: 2))
    assert [int(both(tf.constant(x))) for x in (True, False)] == [1, 2]


def test_branches_may_give_rows_with_indices_of_different_types():
    def rows(index, dtype):
        return lambda: tf.IndexedSlices(tf.ones([1]), tf.constant([index], dtype), tf.constant([2]))

    choose = tf.function(lambda x: tf.cond(x, rows(0, tf.int32), rows(1, tf.int64)))
    found = [tf.convert_to_tensor(choose(tf.constant(x))).numpy().tolist() for x in (True, False)]
    assert found == [[1, 0], [0, 1]]


def test_a_function_lists_and_describes_its_graphs():
    scale = tf.Variable(2.0)
    scaled = tf.function(lambda x: x * scale, input_signature=[tf.TensorSpec([None])])
    assert isinstance(scaled, tf.types.experimental.GenericFunction)
    (traced,) = scaled._list_all_concrete_functions()
    lines = traced.pretty_printed_signature().splitlines()
    assert lines[::2] == ["Input Parameters:", "Output Type:", "Captures:"]
    assert lines[1].startswith("  x: TensorSpec(shape=(None,), dtype=tf.float32")


@given(st.tuples(st.integers(-2, 5), st.integers(-2, 5)))
def test_a_block_is_moved_to_fit_and_gets_its_gradient(start):
    whole, block = tf.zeros([3, 4]), tf.Variable(tf.ones([2, 2]))
    with tf.GradientTape() as tape:
        result = dynamic_update_slice(whole, block, start)
    row, column = np.clip(start, 0, [1, 2])
    expected = np.zeros([3, 4])
    expected[row : row + 2, column : column + 2] = 1
    np.testing.assert_array_equal(result, expected)
    np.testing.assert_array_equal(tape.gradient(result, block), np.ones([2, 2]))


@BOTH_WAYS
def test_vectorized_map_repeats_a_single_row_and_passes_gradients(wrap):
    x, scale = tf.constant([[1.0, 2.0], [3.0, 4.0]]), tf.Variable([[10.0, 1.0]])

    def compute():
        with tf.GradientTape() as tape:
            found = tf.vectorized_map(lambda p: {"sum": tf.tensordot(*p, 1)}, (x, scale))
        return found["sum"], tape.gradient(found, scale)

    sums, gradient = wrap(compute)()
    assert (sums.numpy().tolist(), gradient.numpy().tolist()) == ([12, 34], [[4, 6]])


def test_stateless_dropout_depends_only_on_its_seed():
    drop = tf.nn.experimental.stateless_dropout
    first, again, other = (drop(tf.ones([200]), 0.5, [seed, 0]).numpy() for seed in (1, 1, 2))
    assert set(first) == {0, 2}
    assert first.tolist() == again.tolist() != other.tolist()


MATRICES = st.lists(st.integers(-2, 2), min_size=6, max_size=6).map(lambda x: np.reshape(x, [2, 3]))


@given(MATRICES, MATRICES)
def test_sparse_arithmetic_agrees_with_dense(a, b):
    x, y = tf.sparse.from_dense(a), tf.sparse.from_dense(b)
    for name in "add", "maximum", "minimum":
        result = getattr(tf.sparse, name)(x, y)
        assert len(result.values) == np.count_nonzero(a | b)
        np.testing.assert_array_equal(tf.sparse.to_dense(result), getattr(np, name)(a, b))
    np.testing.assert_array_equal(tf.sparse.add(b, x), a + b)


def test_sparse_arithmetic_refuses_other_shapes():
    for other in tf.sparse.eye(3), tf.eye(3):
        with pytest.raises(tf.errors.InvalidArgumentError, match="shapes must be the same"):
            tf.sparse.add(tf.sparse.eye(2), other)


@BOTH_WAYS
def test_tensors_in_a_list_are_cast_to_the_type_that_is_asked_for(wrap):
    two = tf.constant(2.0)
    assert wrap(lambda: tf.convert_to_tensor([two, 3], tf.int64))().numpy().tolist() == [2, 3]
    assert wrap(lambda: tf.reshape(tf.ones([6]), [two, 3]))().shape == [2, 3]
    with pytest.raises(tf.errors.InvalidArgumentError, match="cast it"):
        tf.constant([two, 3], tf.int64)
