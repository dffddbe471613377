"""Calls to a server, which fail with the errors of `tf.errors`."""

from __future__ import annotations

import functools
import threading
import weakref
from collections.abc import Callable
from typing import Any

from google.protobuf.message_factory import GetMessageClass

from tensorflow.python.framework import errors
from tensorflow.python.rpc import tls as tls_files
from tensorflow.python.rpc import transport

_OPTIONS = (
    *transport.OPTIONS,
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),  # Only the caller knows what is safe to do twice.
    ("grpc.use_local_subchannel_pool", 1),
    # Despite its name, this is how long an attempt to connect may take.
    ("grpc.min_reconnect_backoff_ms", transport.SILENCE_SECONDS * 1000),
)


class UnreachableError(errors.UnavailableError):
    """The server itself gave no answer. The request may have been carried out, or not."""


class _Channel:
    def __init__(self, address: str, service: Any, credentials: Any, as_bytes: bool) -> None:
        grpc, target = transport.library(), f"dns:///{address}"
        channel = (
            grpc.insecure_channel(target, _OPTIONS)
            if credentials is None
            else grpc.secure_channel(target, credentials, _OPTIONS)
        )
        self.close = channel.close
        # Set by a call that got no answer. The channel may then have failed to connect, after which
        # it refuses calls for seconds, even if the server is back.
        self.is_doubtful = False
        self.methods = {
            method.name: channel.unary_unary(
                f"/{service.full_name}/{method.name}",
                response_deserializer=(
                    None if as_bytes else GetMessageClass(method.output_type).FromString
                ),
            )
            for method in service.methods
        }


class Client:
    """Calls the methods of a service: a `DESCRIPTOR.services_by_name[...]`. Thread-safe.

    `peer` is what errors call the server, beside its address. With `as_bytes`, requests and
    replies are serialized messages.
    """

    def __init__(
        self,
        address: str,
        service: Any,
        tls: tls_files.TLS | None = None,
        peer: str = "the server",
        *,
        as_bytes: bool = False,
    ) -> None:
        self._grpc = transport.library()
        host, port = transport.split_address(address)
        self.address = f"{host}:{port}"
        self._peer = peer
        tls = tls_files.resolve(tls)
        self._credentials = None if tls is None else tls_files.channel_credentials(tls)
        self._service = service
        self._as_bytes = as_bytes
        self._lock = threading.Lock()
        self._is_closed = False
        self._current: _Channel | None = None
        self._in_use: weakref.WeakSet[_Channel] = weakref.WeakSet()

    def call(self, method: str, request: Any, timeout: float | None = None) -> Any:
        """Returns the reply. `timeout` is in seconds; a dead server ends the call without one."""
        channel = self._channel()
        return self._translated(channel, self._send, channel.methods[method], request, timeout)

    def start(self, method: str, request: Any, timeout: float | None = None) -> Call:
        """Sends the request, and does not wait."""
        channel = self._channel()
        future = self._send(channel.methods[method].future, request, timeout)
        return Call(channel, future, functools.partial(self._translated, channel, future.result))

    def close(self) -> None:
        """Cancels the calls under way. Later ones raise `CancelledError`."""
        with self._lock:
            self._is_closed = True
            channels = list(self._in_use)
        for channel in channels:
            channel.close()

    def _channel(self) -> _Channel:
        with self._lock:
            if self._is_closed:
                raise self._closed()
            if self._current is None or self._current.is_doubtful:
                self._current = _Channel(
                    self.address, self._service, self._credentials, self._as_bytes
                )
                self._in_use.add(self._current)
            return self._current

    def _closed(self) -> errors.OpError:
        message = f"the connection to {self._peer} at {self.address} is closed"
        return errors.CancelledError(None, None, message)

    def _send(self, send: Callable[..., Any], request: Any, timeout: float | None) -> Any:
        data = request if self._as_bytes else transport.serialize(request)
        try:
            return send(data, timeout)
        except ValueError:
            raise self._closed() from None

    def _translated(self, channel: _Channel, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except self._grpc.FutureCancelledError:
            raise errors.CancelledError(None, None, "the call was cancelled") from None
        except self._grpc.RpcError as error:
            code, details = error.code().value[0], error.details()
            was_raised = any(key == transport.RAISED for key, _ in error.trailing_metadata() or ())
        where = f"{self._peer} at {self.address}"
        if was_raised:
            raise errors.from_code(code, details)
        channel.is_doubtful = True
        # A server that is stopping cancels its calls.
        is_gone = code == errors.CancelledError._code and "Channel closed" not in details
        if is_gone or code == errors.UnavailableError._code:
            raise UnreachableError(
                None,
                None,
                f"{where} does not answer. Check that it runs, and that both ends use TLS or "
                f"neither does. gRPC says: {details}",
            )
        raise errors.from_code(code, f"the call to {where} failed: {details}")


class Call:
    """A call under way. `result()` waits, and returns or raises as `Client.call` does."""

    def __init__(self, channel: _Channel, future: Any, result: Callable[[], Any]) -> None:
        self._channel = channel
        self._future = future
        self.result = result

    def cancel(self) -> None:
        if self._future.cancel():
            self._channel.is_doubtful = True

    def when_done(self, callback: Callable[[], object]) -> None:
        """Calls `callback`, which must not block, from this thread or one of gRPC's."""
        self._future.add_done_callback(lambda _: callback())
