"""What Keras asks of the eager runtime between epochs, and in `clear_session`."""

from __future__ import annotations


def async_wait() -> None:
    """Returns once all eager ops have been issued, which is at once: none waits in a queue."""


class Context:
    def clear_kernel_cache(self) -> None:
        """There is nothing to free, as an eager op looks up its kernel in each call."""


def context() -> Context:
    return Context()
