"""Exception classes."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.errors": """
            AbortedError AlreadyExistsError CancelledError DataLossError DeadlineExceededError
            FailedPreconditionError InternalError InvalidArgumentError NotFoundError OpError
            OutOfRangeError PermissionDeniedError ResourceExhaustedError UnauthenticatedError
            UnavailableError UnimplementedError UnknownError
        """,
    },
)
