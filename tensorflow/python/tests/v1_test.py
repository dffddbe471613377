"""tf.compat.v1 has TensorFlow 1's parameters and meanings. tools/oracle compares all of them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tensorflow as tf

v1 = tf.compat.v1
MATRIX = [[1.0, 2.0], [3.0, 6.0]]


def plain(value):
    return tf.nest.map_structure(lambda x: x.numpy().tolist(), value)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: v1.where([True, False], [[1, 2], [3, 4]], [[0, 0], [0, 0]]), [[1, 2], [0, 0]]),
        (lambda: v1.nn.moments(MATRIX, [0], None, "name"), ([2, 4], [1, 4])),
        (lambda: v1.nn.in_top_k(MATRIX, [1, 0], 1), [True, False]),
        (lambda: v1.reduce_sum(MATRIX, reduction_indices=1, keep_dims=True), [[3], [9]]),
        (lambda: v1.argmax(MATRIX, 1, "name"), [1, 1]),
        (lambda: v1.gather(MATRIX, [1], None, "name", 1), [[2], [6]]),
        (lambda: v1.pad([1], [[1, 0]], "CONSTANT", "name", 7), [7, 1]),
        (lambda: v1.confusion_matrix([0], [1], 2, tf.int32, "name", [5]), [[0, 5], [0, 0]]),
        (lambda: v1.nn.embedding_lookup([tf.constant([0, 2]), tf.constant([1])], [1, 2]), [1, 2]),
        (lambda: v1.nn.pool([[[1.0], [2.0]]], [2], "MAX", "SAME"), [[[2], [2]]]),
        (lambda: v1.image.resize([[[0], [6]]], [1, 4], align_corners=True)[0, :, 0], [0, 2, 4, 6]),
        (lambda: v1.strings.split(["a b", "c"]).dense_shape, [2, 2]),
        (lambda: v1.decode_csv("NA", [5], ",", True, "name", "NA"), [5]),
        (lambda: v1.cond(True, lambda: [tf.constant(1)], lambda: [tf.constant(2)]), 1),
        (lambda: v1.while_loop(lambda i: i < 3, lambda i: i + 1, [0]), 3),
        (tf.function(lambda: v1.while_loop(lambda i: i < 3, lambda i: [i + 1], [0])), 3),
        (tf.function(lambda: v1.constant([1, 2], shape=[3])), [1, 2, 2]),
    ],
)
def test_arguments_mean_what_they_did(call, expected):
    assert plain(call()) == expected


def test_dropout_takes_the_share_that_is_kept():
    kept = v1.nn.dropout(tf.ones([10_000]), 0.9, seed=1).numpy()
    assert (kept > 0).mean() == pytest.approx(0.9, abs=0.02)
    assert kept.max() == pytest.approx(1 / 0.9)


def test_no_gradient_flows_to_the_labels_of_the_older_loss():
    labels = tf.Variable([[0.5, 0.5]])
    with tf.GradientTape(persistent=True) as tape:
        older = v1.nn.softmax_cross_entropy_with_logits(labels=labels, logits=[[1.0, 2.0]])
        newer = v1.nn.softmax_cross_entropy_with_logits_v2(labels, [[1.0, 2.0]])
    assert tape.gradient(older, labels) is None
    assert tape.gradient(newer, labels) is not None


def test_initializers_have_their_older_defaults():
    assert v1.constant_initializer(1)([1]).dtype == tf.float32
    assert np.std(v1.random_normal_initializer(seed=1)([1000])) == pytest.approx(1, abs=0.1)
    assert np.mean(v1.random_uniform_initializer(seed=1)([1000])) == pytest.approx(0.5, abs=0.1)


def test_an_assertion_shows_its_data():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)too large.*12345"):
        v1.assert_less(2, 1, [tf.constant(12345)], 3, "too large")


def test_both_names_of_an_argument_are_refused_together():
    with pytest.raises(ValueError, match="`keep_prob` and `rate`"):
        v1.nn.dropout([1.0], 0.5, rate=0.5)
    with pytest.raises(ValueError, match="`axis` or `dim` is missing"):
        v1.expand_dims([1.0])


def test_scopes_number_their_default_names_and_pass_on_defaults():
    with tf.Graph().as_default():
        found = []
        for reuse in None, True:
            with v1.variable_scope("model", reuse=reuse, dtype=tf.float64):
                for _ in range(2):
                    with v1.variable_scope(None, "layer"):
                        found.append(v1.get_variable("w", [1]))
    assert [v.name for v in found] == ["model/layer/w:0", "model/layer_1/w:0"] * 2
    assert found[0] is found[2]
    assert found[0].dtype == tf.float64


def test_a_variable_joins_the_collections_that_it_is_given():
    with tf.Graph().as_default():
        local = v1.Variable(1.0, False, collections=[v1.GraphKeys.LOCAL_VARIABLES])
        assert (v1.local_variables(), v1.global_variables()) == ([local], [])
    with pytest.raises(TypeError, match="`collections=`"):
        v1.Variable(1.0, False, [v1.GraphKeys.LOCAL_VARIABLES])
    assert isinstance(local, tf.Variable)
    assert isinstance(tf.Variable(1), v1.Variable)


def test_a_cond_in_a_graph_unwraps_only_without_v2_behavior():
    def result():
        with tf.Graph().as_default():
            return v1.cond(tf.constant(True), lambda: [tf.constant(1)], lambda: [tf.constant(2)])

    assert isinstance(result(), list)
    v1.disable_v2_behavior()
    try:
        assert isinstance(result(), tf.Tensor)
    finally:
        v1.enable_v2_behavior()


def test_files_and_checkpoints_under_their_older_names(tmp_path):
    v1.gfile.MakeDirs(dirname=tmp_path / "a")
    with v1.gfile.Open(tmp_path / "a" / "one", "w") as file:
        file.write("text")
    v1.gfile.Copy(oldpath=tmp_path / "a" / "one", newpath=tmp_path / "a" / "two")
    assert v1.gfile.ListDirectory(tmp_path / "a") == ["one", "two"]
    weight = tf.Variable(2.0)
    checkpoint = v1.train.Checkpoint(weight=weight)
    path = checkpoint.save(tmp_path / "model")
    weight.assign(0)
    checkpoint.restore(path).assert_consumed()
    assert float(weight) == 2
    with pytest.raises(NotImplementedError, match="`session`"):
        checkpoint.save(tmp_path / "model", object())


@pytest.mark.parametrize("path", ["nn.gelu", "data.Iterator", "summary", "gfile.exists", "layers"])
def test_no_name_of_tensorflow_2_stands_in(path):
    with pytest.raises(AttributeError, match=f"tf.compat.v1.{path} is not supported"):
        eval(f"v1.{path}")


def test_each_way_to_import_works_and_loads_no_protocol_buffers():
    program = (
        "import sys, tensorflow.compat.v1 as tf, tensorflow.compat.v2 as tf2\n"
        "from tensorflow.compat.v1.nn import dropout\n"
        "from tensorflow.compat.v1 import math\n"
        "assert dropout is tf.nn.dropout is not tf2.nn.dropout and math.abs is tf2.abs\n"
        "assert tf.compat.v1 is tf and 'google.protobuf' not in sys.modules\n"
        "from tensorflow.compat.v1 import *\n"
    )
    paths = [str(Path(tf.__file__).parents[1]), *sys.path]
    subprocess.run([sys.executable, "-c", f"import sys; sys.path = {paths}\n{program}"], check=True)


def test_print_shows_its_data_when_its_result_is_computed(capfd):
    with tf.Graph().as_default(), v1.Session() as session:
        result = v1.Print(tf.constant(1), [tf.constant(2345)], "seen:")
        assert "2345" not in capfd.readouterr().err
        assert session.run(result) == 1
    assert "seen: 2345" in capfd.readouterr().err
