"""The exception classes, and the choice of one for each failure of the runtime."""

from __future__ import annotations

from typing import Any, ClassVar

from tensorflow.python import _native, commands


class OpError(Exception):
    """An op failed while it ran. `node_def` and `op` are None in errors from this library."""

    def __init__(self, node_def: Any, op: Any, message: str, error_code: int, *args: Any) -> None:
        super().__init__(node_def, op, message, error_code, *args)
        self.node_def = node_def
        self.op = op
        self.message = message
        self.error_code = error_code

    def __str__(self) -> str:
        return self.message


_BY_CODE: dict[int, type[_CodedError]] = {}


class _CodedError(OpError):
    _code: ClassVar[int]

    def __init_subclass__(cls, code: int | None = None) -> None:
        if code is not None:
            cls._code = code
            _BY_CODE[code] = cls

    def __init__(self, node_def: Any, op: Any, message: str, *args: Any) -> None:
        super().__init__(node_def, op, message, self._code)
        self.args = (node_def, op, message, *args)  # Pickling passes these to the constructor.


class CancelledError(_CodedError, code=1):
    """The work was cancelled."""


class UnknownError(_CodedError, code=2):
    """Something failed for no known reason."""


class InvalidArgumentError(_CodedError, code=3):
    """An op's inputs have the wrong types, shapes or values."""


class DeadlineExceededError(_CodedError, code=4):
    """The work took longer than it was allowed to."""


class NotFoundError(_CodedError, code=5):
    """Something that was named, such as an op, does not exist."""


class AlreadyExistsError(_CodedError, code=6):
    """What was to be created is there already."""


class PermissionDeniedError(_CodedError, code=7):
    """The caller may not do this."""


class ResourceExhaustedError(_CodedError, code=8):
    """Memory or another resource ran out."""


class FailedPreconditionError(_CodedError, code=9):
    """The state is wrong for this call, as when a variable has no value."""


class AbortedError(_CodedError, code=10):
    """Concurrent work got in the way."""


class OutOfRangeError(_CodedError, code=11):
    """A position lies past the end."""


class UnimplementedError(_CodedError, code=12):
    """This library does not support the request."""


class InternalError(_CodedError, code=13):
    """This library has a bug."""


class UnavailableError(_CodedError, code=14):
    """A service cannot be reached for now."""


class DataLossError(_CodedError, code=15):
    """Stored data is corrupt."""


class UnauthenticatedError(_CodedError, code=16):
    """The caller's credentials are missing or wrong."""


class OperatorNotAllowedInGraphError(TypeError):
    """Python needed the value of a symbolic tensor, which has none."""


class InaccessibleTensorError(ValueError):
    """A traced function used a symbolic tensor of another trace."""


_WRONG_TYPE, _OUT_OF_SCOPE, _NO_GRADIENT = 1, 2, 3  # From TFI_StatusCause.


def _from_status(code: int, cause: int, message: str) -> Exception:
    tracing = _native.is_tracing()
    if cause == _NO_GRADIENT:
        return LookupError(message)
    if cause == _OUT_OF_SCOPE:
        return InaccessibleTensorError(message) if tracing else TypeError(message)
    if tracing and code == InvalidArgumentError._code:
        return TypeError(message) if cause == _WRONG_TYPE else ValueError(message)
    return from_code(code, message)


def from_code(code: int, message: str) -> OpError:
    """The error for a status code, which gRPC numbers alike."""
    return _BY_CODE.get(code, UnknownError)(None, None, message)


_native.set_error_factory(_from_status)
# Python runs the handlers of pending signals in any function, and what they raise ends a long run.
commands.set_interrupt_check(lambda: None)


def from_python(error: Exception) -> OpError:
    """What an exception becomes when Python code that the runtime called raises it."""
    kinds: dict[Any, type[_CodedError]] = {
        (ValueError, TypeError): InvalidArgumentError,
        StopIteration: OutOfRangeError,
        MemoryError: ResourceExhaustedError,
        NotImplementedError: UnimplementedError,
    }
    kind = next((kinds[causes] for causes in kinds if isinstance(error, causes)), UnknownError)
    return kind(None, None, f"{type(error).__name__}: {error}")


def reject_unsupported(function: str, **given: object) -> None:
    """Raises an error that names the first of the arguments that is neither None nor False."""
    for argument, value in given.items():
        if value is not None and value is not False:
            raise NotImplementedError(
                f"{function}: the argument `{argument}` is not supported. Leave it out."
            )
