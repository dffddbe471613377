"""Linear algebra."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.linalg": """
            adjoint band_part cholesky cholesky_solve cross det diag diag_part eigh eigvalsh einsum
            eye global_norm inv l2_normalize logdet lstsq matmul matrix_rank matrix_transpose matvec
            normalize pinv qr set_diag slogdet solve svd tensordot trace transpose=matrix_transpose
            triangular_solve
        """,
        "tensorflow.python.v1.reductions": "norm",
    },
)
