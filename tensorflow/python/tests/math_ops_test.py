"""Properties of the broadcasts, reductions, Einsum and decompositions, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tensorflow as tf

la = tf.linalg


def numbers(shape):
    return np.random.default_rng(0).integers(-9, 10, shape).astype(np.float64)


@given(
    st.lists(
        st.tuples(st.sampled_from([1, 2, 3, 9, 17, 31]), st.booleans()), min_size=3, max_size=4
    )
)
def test_broadcasts_and_reductions_over_any_axes(axes):
    x = numbers([size for size, _ in axes])
    chosen = tuple(i for i, (_, is_chosen) in enumerate(axes) if is_chosen)
    total = tf.reduce_sum(x, chosen, keepdims=True)
    np.testing.assert_array_equal(total, x.sum(chosen, keepdims=True))
    np.testing.assert_array_equal(total - x, total.numpy() - x)
    np.testing.assert_array_equal(tf.less(x, total), x < total.numpy())


@given(
    st.lists(st.text("abcde", max_size=4), min_size=1, max_size=4),
    st.randoms(use_true_random=False),
)
def test_einsum(subscripts, random):
    sizes = dict(zip("abcde", (1, 2, 3, 3, 4), strict=True))
    labels = sorted(set("".join(subscripts)))
    output = "".join(random.sample(labels, random.randint(0, len(labels))))
    operands = [numbers([sizes[label] for label in subscript]) for subscript in subscripts]
    equation = f"{','.join(subscripts)}->{output}"
    np.testing.assert_array_equal(tf.einsum(equation, *operands), np.einsum(equation, *operands))


@given(st.integers(0, 40), st.integers(0, 40), st.booleans())
def test_factors_are_orthonormal_and_give_the_matrix_back(rows, columns, full):
    a, k = numbers((2, rows, columns)), min(rows, columns)
    (q, r), (s, u, v) = la.qr(a, full), la.svd(a, full)
    gram = a @ a.transpose(0, 2, 1)
    e, w = la.eigh(gram)
    for x in q, u, v, w:
        np.testing.assert_allclose(la.adjoint(x) @ x - np.eye(x.shape[-1]), 0, atol=1e-12)
    np.testing.assert_allclose(q @ la.band_part(r, 0, -1), a, atol=1e-11)
    np.testing.assert_allclose(u[..., :k] @ la.diag(s) @ la.adjoint(v[..., :k]), a, atol=1e-11)
    np.testing.assert_allclose(w @ la.diag(e) @ la.adjoint(w), gram, atol=1e-9)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("size", [2, 70])
def test_a_number_that_is_not_finite_spoils_only_its_matrix_and_prints_nothing(bad, size, capfd):
    a = np.stack([np.eye(size) + 0.5] * 2)
    a[0, 1, 0] = bad
    results = [
        la.svd(a)[0],
        *la.eigh(a),
        *la.qr(a),
        la.lstsq(a, a),
        la.inv(a),
        la.det(a),
        la.cholesky(a),
    ]
    for result in results:
        assert bad == np.inf or np.isnan(result[0]).any()
        assert np.isfinite(result[1]).all()
    assert capfd.readouterr() == ("", "")


def test_sums_in_place_and_segments_across_threads():
    x = numbers((3000, 40))
    ids = np.arange(3000) % 7 - 1
    np.testing.assert_array_equal(tf.function(lambda v: tf.add_n([v, v, -v, v]))(x), 2 * x)
    np.testing.assert_array_equal(
        tf.math.unsorted_segment_sum(x, ids, 7), [x[ids == i].sum(0) for i in range(7)]
    )


def test_arithmetic_on_partly_known_sizes_keeps_them_known():
    shapes = []

    @tf.function
    def trace(x):
        sizes = tf.cast(tf.shape(x[x[:, 0, 0] > 0]), tf.int64)
        shapes.extend(
            [tf.zeros((sizes * 3 + 1) // 2 - 1).shape, tf.zeros([tf.reduce_prod(sizes[1:])]).shape]
        )

    trace(tf.ones([2, 3, 4]))
    assert [shape.as_list() for shape in shapes] == [[None, 4, 5], [12]]
