"""tf.data.Options."""

import copy

import pytest

import tensorflow as tf
from tensorflow.python.framework import logger

Dataset = tf.data.Dataset


def options(**settings):
    made = tf.data.Options()
    for name, value in settings.items():
        setattr(made, name, value)
    return made


def test_options_pass_down_a_pipeline_and_later_ones_win():
    first = options(deterministic=False)
    first.autotune.enabled = False
    numbers = Dataset.range(4).with_options(first)
    first.deterministic = True  # The dataset has a copy.
    pairs = Dataset.zip(Dataset.range(4), numbers.map(lambda x: -x)).batch(4)
    assert pairs.options().deterministic is False
    last = pairs.with_options(options(experimental_deterministic=True)).prefetch(1)
    assert last.options() == first == copy.deepcopy(first)
    assert [x.tolist() for x in next(last.as_numpy_iterator())] == [[0, 1, 2, 3], [0, -1, -2, -3]]
    assert Dataset.range(1).options() == tf.data.Options() != first


def test_a_wrong_option_is_named():
    with pytest.raises(AttributeError, match="`experimental_slack` is not supported"):
        options(experimental_slack=True)
    with pytest.raises(AttributeError, match="`map_fusion` is not supported"):
        options().experimental_optimization.map_fusion = True
    with pytest.raises(TypeError, match="`deterministic` must be a bool"):
        options(deterministic="yes")
    with pytest.raises(TypeError, match="not a dict"):
        Dataset.range(1).with_options({})
    with pytest.raises(ValueError, match="with_options"):
        Dataset.range(1).options().autotune.enabled = True


def test_a_limit_on_threads_is_reported(caplog):
    logger.warn_once.cache_clear()
    limited = options()
    Dataset.range(1).with_options(limited)
    assert not caplog.messages
    limited.threading.private_threadpool_size = 1
    Dataset.range(1).with_options(limited)
    assert "private_threadpool_size has no effect" in caplog.text
