"""Arithmetic, comparisons and reductions."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.math": """
            abs acos acosh add add_n asin asinh atan atan2 atanh ceil cos cosh cumprod cumsum
            cumulative_logsumexp digamma divide divide_no_nan equal erf erfc erfinv exp expm1 floor
            floordiv floormod greater greater_equal is_finite is_inf is_nan l2_normalize lbeta less
            less_equal lgamma log log1p log_sigmoid logical_and logical_not logical_or logical_xor
            maximum minimum mod multiply multiply_no_nan negative not_equal polygamma polyval pow
            reciprocal reciprocal_no_nan reduce_euclidean_norm reduce_std reduce_variance rint round
            rsqrt scalar_mul segment_max segment_mean segment_min segment_prod segment_sum sigmoid
            sign sin sinh softplus softsign sqrt square squared_difference subtract tan tanh top_k
            truediv unsorted_segment_max unsorted_segment_mean unsorted_segment_min
            unsorted_segment_prod unsorted_segment_sqrt_n unsorted_segment_sum xdivy xlog1py xlogy
            zero_fraction zeta angle conj imag real
        """,
        "tensorflow.python.v1.layers": "in_top_k log_softmax softmax",
        "tensorflow.python.v1.reductions": """
            argmax argmin bincount confusion_matrix count_nonzero reduce_all reduce_any
            reduce_logsumexp reduce_max reduce_mean reduce_min reduce_prod reduce_sum
        """,
    },
)
