"""Complex numbers against NumPy, and what they refuse."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tensorflow as tf

Z = np.random.default_rng(0).normal(size=(3, 40, 2)).view(np.complex128)[..., 0]
FUNCTIONS = [
    (tf.exp, np.exp),
    (tf.math.log, np.log),
    (tf.sqrt, np.sqrt),
    (tf.abs, np.abs),
    (tf.math.angle, np.angle),
    (tf.linalg.adjoint, lambda z: z.conj().T),
    (lambda z: (z * z[0] + 1j) / (2 - z), lambda z: (z * z[0] + 1j) / (2 - z)),
    (lambda z: tf.reduce_mean(z, 0), lambda z: z.mean(0)),
    (lambda z: tf.reduce_sum(z[:, :3], 1), lambda z: z[:, :3].sum(1)),
    (tf.math.reduce_variance, np.var),
]


@pytest.mark.parametrize(("function", "reference"), FUNCTIONS)
def test_values_and_gradients(function, reference):
    assert_allclose(function(tf.constant(Z, tf.complex64)), reference(Z), rtol=1e-4)
    z = tf.constant(Z)
    with tf.GradientTape() as tape:
        tape.watch(z)
        y = tf.function(function)(z)
        loss = tf.reduce_sum(tf.math.real(y) + 2 * tf.math.imag(y))
    assert_allclose(y, reference(Z))

    def numpy_loss(x):
        return np.sum(np.real(reference(x)) + 2 * np.imag(reference(x)))

    step = np.random.default_rng(1).normal(size=(3, 40, 2)).view(np.complex128)[..., 0] * 1e-7
    change = (numpy_loss(Z + step) - numpy_loss(Z - step)) / 2
    assert_allclose(np.vdot(tape.gradient(loss, z), step).real, change, rtol=1e-4)


def test_the_optimizer_does_not_take_a_factor_for_one_by_its_real_part():
    assert tf.function(lambda z: z * (1 + 2j))(tf.constant(1j)).numpy() == -2 + 1j


def test_checkpoints_and_protos_keep_them(tmp_path):
    path = tf.train.Checkpoint(z=tf.Variable(Z)).write(str(tmp_path / "z"))
    restored = tf.Variable(np.zeros_like(Z))
    tf.train.Checkpoint(z=restored).read(path).assert_consumed()
    assert_allclose(restored, Z)
    proto = tf.make_tensor_proto([0j, 0j, 0j])
    proto.ClearField("tensor_content")
    proto.dcomplex_val.extend([1, 2, 3, 4])
    assert tf.make_ndarray(proto).tolist() == [1 + 2j, 3 + 4j, 3 + 4j]


@pytest.mark.parametrize(
    "call", [tf.sin, tf.argmax, tf.unique, tf.norm, tf.cumsum, lambda z: z < z, lambda z: z**2]
)
def test_an_op_that_lacks_them_says_so(call):
    with pytest.raises(tf.errors.UnimplementedError, match="complex128 is not supported"):
        call(tf.constant(Z[0]))


@pytest.mark.parametrize("value", [1j, [1, 1j], Z])
def test_no_conversion_drops_an_imaginary_part(value):
    with pytest.raises(TypeError, match=r"tf\.cast"):
        tf.constant(value, tf.float64)
