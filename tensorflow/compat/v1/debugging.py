"""Help with finding faults."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.debugging": """
            Assert assert_type check_numerics get_log_device_placement set_log_device_placement
        """,
        "tensorflow.math": "is_finite is_inf is_nan",
        "tensorflow.python.v1.checks": """
            assert_all_finite assert_equal assert_greater assert_greater_equal assert_less
            assert_less_equal assert_near assert_negative assert_non_negative assert_non_positive
            assert_none_equal assert_positive assert_rank
        """,
    },
)
