"""An argument that has changed gets a new trace, and one that has not keeps its own."""

import copy
import dataclasses
import operator
import types

import numpy as np
import pytest

import tensorflow as tf


class Config:
    def __init__(self):
        self.scale, self.inner, self.sizes = 2.0, types.SimpleNamespace(scale=2.0), [2.0]
        self.array, self.tensor = np.array([2.0], np.float32), tf.constant(2.0)
        self.unread = 0

    @property
    def computed(self):
        return self.scale

    def method(self):
        return self.scale

    def __getitem__(self, index):
        return self.sizes[index]

    def __call__(self):
        return self.scale


class Scaler:
    def __init__(self, config):
        self.factor = scale_of(config)


def scale_of(config):
    return config.scale


def rescale(config):
    config.scale = 5.0


@pytest.mark.parametrize("autograph", [True, False])
@pytest.mark.parametrize(
    ("read", "change"),
    [
        (lambda c: c.scale, rescale),
        (lambda c: c.computed, rescale),
        (lambda c: c.method(), rescale),
        (lambda c: c(), rescale),
        (lambda c: scale_of(c), rescale),
        (lambda c: Scaler(c).factor, rescale),
        (lambda c: copy.copy(c).scale, rescale),
        (lambda c: operator.attrgetter("scale")(c), rescale),
        (lambda c: vars(c)["scale"], rescale),
        (lambda c: c.__dict__["scale"], rescale),
        (lambda c: tf.function(lambda inner: inner.scale)(c), rescale),
        (lambda c: tf.function(lambda: c.scale)(), rescale),
        (lambda c: c.inner.scale, lambda c: rescale(c.inner)),
        (lambda c: c.sizes[0], lambda c: c.sizes.insert(0, 5.0)),
        (lambda c: c[0], lambda c: c.sizes.insert(0, 5.0)),
        (lambda c: c.array[0], lambda c: c.array.fill(5.0)),
        (lambda c: c.tensor, lambda c: setattr(c, "tensor", tf.constant(5.0))),
        (lambda c: getattr(c, "late", 2.0), lambda c: setattr(c, "late", 5.0)),
        (lambda c: 5.0 if hasattr(c, "late") else 2.0, lambda c: setattr(c, "late", None)),
    ],
)
def test_a_change_in_an_object_shows(read, change, autograph):
    function, config = tf.function(read, autograph=autograph), Config()
    assert function(config) == function(config) == 2
    assert function.experimental_get_tracing_count() == 1
    change(config)
    assert function(config) == 5


def test_a_change_in_a_container_shows():
    total = tf.function(lambda items: sum(items))
    for items, add in ([1], list.append), ({1}, set.add), ({1: None}, dict.setdefault):
        assert total(items) == 1
        add(items, 2)
        assert total(items) == 3


def test_what_the_trace_does_not_read_or_changes_itself_costs_no_trace():
    @tf.function
    def scale(config):
        config.calls += 1
        return config.scale

    config = Config()
    config.calls = 0
    for config.unread in range(3):
        assert scale(config) == 2
    assert config.calls == scale.experimental_get_tracing_count() == 1


def test_a_model_and_an_iterator_keep_their_trace_while_they_move_on():
    @tf.function
    def step(model, batches):
        return model.weight.assign_add(next(batches))

    model, batches = tf.Module(), iter(tf.data.Dataset.range(1, 4))
    model.weight = tf.Variable(0, dtype=tf.int64)
    assert [int(step(model, batches)) for _ in range(3)] == [1, 3, 6]
    assert step.experimental_get_tracing_count() == 1


def test_a_python_iterator_is_read_in_each_call():
    first, numbers = tf.function(lambda items: next(items)), iter([1, 2])
    assert [first(numbers), first(numbers)] == [1, 2]


def test_a_dataclass_must_be_frozen():
    scale = tf.function(lambda config: config.scale)
    with pytest.raises(TypeError, match=r"Mutable cannot be an argument.*frozen dataclass"):
        scale(dataclasses.make_dataclass("Mutable", ["scale"])(2.0))
    frozen = dataclasses.make_dataclass("Frozen", ["scale"], frozen=True)
    assert [scale(frozen(2.0)), scale(frozen(5.0)), scale(frozen(2.0))] == [2, 5, 2]
    assert scale.experimental_get_tracing_count() == 2
