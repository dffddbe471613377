"""Complex numbers: making them, their arithmetic, and moving them about."""

import tensorflow as tf

m = tf.math


def operands():
    return {"z": tf.constant([[1 + 2j, -0.5j, 3], [-2 + 0j, 0.25 - 1j, 0]], tf.complex64)}


def parts(z):
    """Gradients are taken of real results."""
    return m.real(z), m.imag(z)


def assigned(z):
    variable = tf.Variable(z)
    variable.assign_add(z * 2j)
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(abs(variable * variable + 1))
    return variable, tape.gradient(loss, variable)


def loop(z):
    return tf.while_loop(lambda i, _: i < 2, lambda i, w: (i + 1, w * z + 1j), (0, z))[1]


_FUNCTIONS = """-Z; Z * Z + Z; Z - 1j; 2 / Z; Z / Z[::-1]; Z * Z[0]; tf.exp(Z); m.log(Z); tf.sqrt(Z)
tf.square(Z); m.reciprocal(Z); m.conj(Z); abs(Z); tf.abs(Z); m.angle(Z); tf.add_n([Z, Z * Z])
tf.reduce_sum(Z * Z, 0); tf.reduce_mean(Z, 1); tf.transpose(Z, conjugate=True); tf.linalg.adjoint(Z)
tf.cast(Z, tf.complex64); tf.cast(Z, tf.float64); tf.concat([Z, Z[:1]], 0); tf.where(b, Z, 1j)
m.reduce_variance(Z, 1); tf.function(loop)(Z)""".replace("\n", "; ").split("; ")

GRADIENTS = [
    *(f"parts({x.replace('Z', 'tf.complex(d, d[:, ::-1] / 2)')})" for x in _FUNCTIONS),
    "parts(tf.cast(f, tf.complex64) * 1j)",
    "parts(tf.complex(f, row))",
]

VALUES = [
    *"""tf.sign(z); z == z[::-1]; z != 0; tf.where(z); tf.zeros_like(z); tf.ones([2], tf.complex128)
tf.cast(z, tf.int32); tf.cast(b, tf.complex64); tf.bitcast(z, tf.float32); tf.bitcast(z, tf.int64)
tf.bitcast(f[:, :2], tf.complex64); tf.bitcast(f, tf.complex128); tf.gather(z, [1, 1])
tf.pad(z, [[1, 0], [0, 1]]); tf.eye(2, dtype=tf.complex64); tf.constant(1j); tf.constant([2.5j, 1.0])
tf.constant(np.complex64(1j)); tf.constant(2, tf.complex64); m.real(f); m.imag(i); m.conj(f)
m.angle(f); tf.complex(f, d); tf.complex(i, i); tf.io.serialize_tensor(z); m.count_nonzero(z)
tf.io.parse_tensor(tf.io.serialize_tensor(z), tf.complex64); tf.reduce_sum(z[:0], 0)""".replace(
        "\n", "; "
    ).split("; "),
]

PROGRAMS = [
    "assigned(z)",
    "tf.constant([1, 2.5j])",
    "tf.constant([1.0, 2.5j])",
    "repr(z[0, 0]), str(z[0])",
    "list(tf.data.Dataset.from_tensor_slices(z).map(m.conj).batch(2))",
    "tf.make_ndarray(tf.make_tensor_proto(1 + 2j, shape=[2]))",
    "[(t.real_dtype, t.is_complex, t.is_floating, t.is_numeric, t.size) for t in (z.dtype, tf.complex128)]",
    "tf.complex64.max",
    "tf.as_dtype(np.complex128)",
]
