import numpy as np
import pytest

import tensorflow as tf

optimizer = tf.config.optimizer


@pytest.fixture(autouse=True)
def defaults():
    yield
    optimizer.set_experimental_options(dict.fromkeys(optimizer.get_experimental_options()))


def test_options_add_up():
    optimizer.set_experimental_options({"remapping": False, "layout_optimizer": False})
    optimizer.set_experimental_options({"min_graph_nodes": -1, "layout_optimizer": None})
    assert optimizer.get_experimental_options() == {
        "disable_meta_optimizer": False,
        "disable_model_pruning": False,
        "min_graph_nodes": -1,
        "remapping": False,
    }


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("constant_foldng", True, ValueError),
        ("auto_mixed_precision", True, NotImplementedError),
        ("constant_folding", "off", TypeError),
        ("min_graph_nodes", 2**40, ValueError),
    ],
)
def test_a_bad_option_changes_nothing(name, value, error):
    with pytest.raises(error, match=name):
        optimizer.set_experimental_options({"remapping": False, name: value})
    assert "remapping" not in optimizer.get_experimental_options()


@pytest.mark.parametrize(
    "options", [{"remapping": False}, {"disable_meta_optimizer": True}, {"min_graph_nodes": 100}]
)
def test_a_function_that_has_run_follows_the_options(options):
    # Folded into one bias the two constants cancel. One after the other they round the 1 away.
    function = tf.function(lambda x: tf.matmul(x, x) + 1e9 - 1e9)
    x = np.ones((1, 1), np.float32)
    assert function(x).numpy() == 1
    optimizer.set_experimental_options(options)
    assert function(x).numpy() == 0
    optimizer.set_experimental_options(dict.fromkeys(options))
    assert function(x).numpy() == 1


def test_a_session_without_a_config_follows_the_options():
    optimizer.set_experimental_options({"remapping": False})
    with tf.Graph().as_default():
        x = tf.compat.v1.placeholder(tf.float32, [1, 1])
        y = tf.matmul(x, x) + 1e9 - 1e9
        assert tf.compat.v1.Session().run(y, {x: [[1]]}) == 0
        assert tf.compat.v1.Session(config=tf.compat.v1.ConfigProto()).run(y, {x: [[1]]}) == 1
