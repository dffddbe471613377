"""A gRPC server for one service."""

from __future__ import annotations

import atexit
import functools
import os
from collections.abc import Callable
from typing import Any

from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from tensorflow.python.framework import errors, graph
from tensorflow.python.rpc import tls as tls_files
from tensorflow.python.rpc import transport
from tensorflow.python.rpc.threads import Threads

_MAX_CALLS = 1024  # At one time. Each has a thread.
_MAX_ERROR_BYTES = 2000  # An error travels in a header, whose size gRPC limits.

_OPTIONS = (
    *transport.OPTIONS,
    ("grpc.so_reuseport", 0),  # Or a second server on the port would get half of the calls.
    ("grpc.http2.min_ping_interval_without_data_ms", 0),
    ("grpc.http2.max_ping_strikes", 0),
)


class Server:
    """Serves a `DESCRIPTOR.services_by_name[...]` on `address` alone. Port 0 takes a free one.

    The method `GetThing` calls `handlers.get_thing(request, context)` on a thread of its own, with
    ops running eagerly. An `OpError` reaches the caller with its class. A handler that waits should
    end when its call does: see gRPC's `context.is_active` and `context.add_callback`.

    `handlers` may instead be a function `(method, request, context)` from bytes to bytes.
    """

    def __init__(
        self, address: str, service: Any, handlers: object, tls: tls_files.TLS | None = None
    ) -> None:
        grpc = transport.library()
        self.host, port = transport.split_address(address)
        tls = tls_files.resolve(tls)
        methods = {
            method.name: grpc.unary_unary_rpc_method_handler(
                functools.partial(_serve, _handler_of_bytes(handlers, method))
            )
            for method in service.methods
        }
        routes = [grpc.method_handlers_generic_handler(service.full_name, methods)]
        self._server = grpc.server(Threads(), routes, None, _OPTIONS, _MAX_CALLS)
        self._process = os.getpid()
        endpoint = f"{self.host}:{port}"
        try:
            self.port: int = (
                self._server.add_insecure_port(endpoint)
                if tls is None
                else self._server.add_secure_port(endpoint, tls_files.server_credentials(tls))
            )
        except RuntimeError:
            raise errors.UnknownError(
                None,
                None,
                f"Cannot listen on {self.host}:{port}. Check that the port is free, and that the "
                "host is this machine.",
            ) from None

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}"

    def start(self) -> None:
        """Serves until `stop`, or the end of the process."""
        self._server.start()
        atexit.register(self.stop)

    def stop(self) -> None:
        """Cancels the calls under way, and frees the port."""
        atexit.unregister(self.stop)
        if os.getpid() == self._process:
            self._server.stop(grace=None).wait()

    def join(self) -> None:
        """Waits until it has stopped."""
        self._server.wait_for_termination()


def _snake_case(name: str) -> str:
    return "".join(f"_{x.lower()}" if x.isupper() else x for x in name).lstrip("_")


def _handler_of_bytes(handlers: object, method: Any) -> Callable[[bytes, Any], bytes]:
    if callable(handlers):
        return functools.partial(handlers, method.name)
    handler = getattr(handlers, _snake_case(method.name))
    parse = GetMessageClass(method.input_type).FromString
    return lambda data, context: transport.serialize(handler(parse(data), context))


def _serve(handler: Callable[[bytes, Any], bytes], data: bytes, context: Any) -> Any:
    try:
        with graph.building(None):
            return handler(data, context)
    except errors.OpError as error:
        code, message = error.error_code, error.message
    except DecodeError as error:
        code, message = errors.InvalidArgumentError._code, f"the request is malformed: {error}"
    except Exception as error:
        translated = errors.from_python(error)
        code, message = translated.error_code, translated.message
    context.set_trailing_metadata([(transport.RAISED, "1")])
    return context.abort(
        next(status for status in transport.library().StatusCode if status.value[0] == code),
        message.encode(errors="replace")[:_MAX_ERROR_BYTES].decode(errors="ignore"),
    )
