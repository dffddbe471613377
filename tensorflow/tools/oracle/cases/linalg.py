"""Einsum, decompositions, solvers, norms and diagonals."""

import numpy as np

import tensorflow as tf

la = tf.linalg
_SHAPES = {
    "sq": (2, 3, 3),
    "tall": (2, 4, 3),
    "flat": (2, 3, 5),
    "side": (2, 3, 2),
    "one": (1, 3, 2),
}


def operands():
    rng = np.random.default_rng(3)
    arrays = {name: rng.normal(size=shape) for name, shape in _SHAPES.items()}
    arrays["sq"] += 3 * np.eye(3)
    arrays["pd"] = arrays["sq"] @ arrays["sq"].transpose(0, 2, 1)
    arrays["singular"] = np.array([[1.0, 2], [2, 4]])
    arrays["nan"] = np.array([[1.0, 2], [np.nan, 4]])
    arrays["none"] = np.zeros((2, 0, 0))
    return {name: tf.constant(array) for name, array in arrays.items()}


def unsigned(s, *vectors):
    """What of a decomposition does not depend on the signs of its vectors."""
    return [s, *(x * x for x in vectors), *(x * x[..., :1, :] for x in vectors)]


def eigh_gradient(x):
    """The original's second gradient drowns in rounding, so only the first is compared."""
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = [tf.sin(part) for part in unsigned(*la.eigh(x))]
    return tape.gradient(y, x)


_EQUATIONS = """'bij,bjk->bik', sq, side
'bji,bkj->kib', flat, tall
'...ij,...jk->...ik', sq, one
'i...j,kj->k...i', sq, d
'bii->bi', sq
'bii', sq
'bij->j', sq
'bii,bjk->k', sq, side
'ij,kl->ljik', d, d
',ij->ji', d[0, 0], d
'a...,a...->...', side, side[:, :1]
'bij,bjk,bkl,ml->im', tall, sq, sq, d""".splitlines()
_SQUARE = ["inv", "det", "slogdet", "cholesky", "logdet", "eigvalsh"]
_NORMS = ["", "1", "3, 1", "np.inf, -1, True", *(f"{o}, (2, 0)" for o in (1, 2, "np.inf", "'fro'"))]
_BANDS = ["k=1", "k=(-1, 1)", "k=(-2, -1), align='LEFT_RIGHT'"]

GRADIENTS = [
    *(f"tf.einsum({equation})" for equation in _EQUATIONS),
    *(f"la.{op}(pd)" for op in _SQUARE),
    *(f"la.{op}({x})" for op in ("qr", "pinv", "trace", "adjoint") for x in ("sq", "tall", "flat")),
    *(f"unsigned(*la.svd({x}))" for x in ("sq", "tall", "flat", "tall, True", "side, True")),
    *(f"la.solve(sq, side, {adjoint})" for adjoint in (False, True)),
    *(f"la.triangular_solve(sq, one, {how})" for how in ("", "False", "True, True", "False, True")),
    *(f"la.lstsq({x}, {penalty})" for x in ("flat, side", "side, sq") for penalty in (0.0, 0.5)),
    *(f"tf.norm(sq, {how})" for how in _NORMS),
    *(f"la.diag_part(flat, {band})" for band in _BANDS),
    *(f"la.set_diag(flat, la.diag_part(sq @ flat, {band}), {band})" for band in _BANDS),
    *"""tf.raw_ops.Einsum(inputs=[d], equation="ij->iji")
tf.tensordot(sq, d, [[0, 2], [0, 1]]), tf.tensordot(d, one[0], 1), tf.tensordot(d, d, 0)
la.matvec(sq, d), la.matvec(flat, d[0], transpose_a=True)
la.inv(sq, True), la.det(-sq), la.slogdet(-sq)[1]
la.cholesky_solve(la.cholesky(pd), side)
la.svd(flat, compute_uv=False)
la.normalize(f, axis=1)
la.cross(f, f[::-1] * row)
la.diag(f), la.diag(f, k=(0, 1), padding_value=9), la.diag(row, k=-1, num_cols=3)
la.band_part(flat, 1, 0), la.band_part(tall, -1, 1)""".splitlines(),
]

VALUES = [
    *(
        f"la.{op}({x})"
        for op in _SQUARE
        for x in ("tf.cast(pd, tf.float32)", "singular", "none", "f", "row", "i")
        if (op, x) != ("cholesky", "singular")
    ),
    # After a failure the original leaves the upper triangle as it found that memory.
    *(f"la.band_part(la.cholesky({x}), -1, 0)" for x in ("singular", "nan")),
    *(f"la.{op}(nan)" for op in ("det", "svd")),
    *"""tf.einsum("ij,kj", i, i), tf.einsum("ij,ik->jk", empty, empty), tf.einsum("ij->ji", empty)
tf.einsum("ij,jk->ik", f, f)
tf.einsum("ij->k", f)
unsigned(*la.eigh(sq)), eigh_gradient(sq), la.logdet(-sq)
tf.einsum("i->i", f)
tf.einsum("...i->i", f)
tf.einsum("ij,jk", f)
tf.tensordot(f, f, 3)
tf.tensordot(f, f, 1)
la.solve(singular, singular)
la.solve(sq, one)
la.solve(sq, tall)
la.triangular_solve(singular * 0, singular)
la.lstsq(singular, singular, fast=False), la.lstsq(flat, side, fast=False)
la.qr(tall, True), la.qr(f), la.qr(empty)
la.svd(empty, compute_uv=False)
la.matrix_rank(singular), la.matrix_rank(flat), la.matrix_rank(f, 4.0), la.pinv(singular)
la.pinv(i)
tf.norm(f, "fro")
tf.norm(f, 3, (0, 1))
tf.norm(f, axis=(1, 1))
tf.norm(empty), tf.norm(special)
la.cross(i, i[::-1])
la.diag(b), la.diag_part(b), la.band_part(i, 0, 0), la.diag(empty), la.trace(i)
la.diag(row, num_rows=2)
la.diag_part(f, k=3)
la.set_diag(f, row)
la.band_part(f, 3, 0)
la.matrix_transpose(row)""".splitlines(),
]

DIFFERENCES = {
    "la.cross(side, side)": "A wrong shape is an InvalidArgumentError here, as in every other op.",
    "tf.einsum('...ij,...jk', sq, one)": "An implicit output keeps the ellipsis, as in NumPy.",
}

TOLERANCES = {"la.": 100, "tf.norm": 10}
