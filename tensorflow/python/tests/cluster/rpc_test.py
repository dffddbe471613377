"""The RPC layer, with a service of the test's own."""

import gc
import os
import socket
import sys
import threading

import pytest
from cluster_support import Authority, environment, free_addresses
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

import tensorflow as tf
from tensorflow.python.framework import errors
from tensorflow.python.rpc import transport
from tensorflow.python.rpc.client import Client, UnreachableError
from tensorflow.python.rpc.server import Server
from tensorflow.python.rpc.tls import TLS

FIELDS = [{"name": "text", "number": 1, "type": 9}, {"name": "code", "number": 2, "type": 5}]
METHODS = [{"name": x, "input_type": "Note", "output_type": "Note"} for x in ("Echo", "WaitLong")]
FILE = descriptor_pool.DescriptorPool().AddSerializedFile(
    descriptor_pb2.FileDescriptorProto(
        name="note.proto",
        syntax="proto3",
        message_type=[{"name": "Note", "field": FIELDS}],
        service=[{"name": "Notes", "method": METHODS}],
    ).SerializeToString()
)
SERVICE = FILE.services_by_name["Notes"]
Note = message_factory.GetMessageClass(FILE.message_types_by_name["Note"])


class Handlers:
    def __init__(self):
        self.waiting, self.released = threading.Semaphore(0), threading.Semaphore(0)

    def echo(self, request, context):
        if request.code:
            raise errors.from_code(request.code, request.text)
        return request

    def wait_long(self, request, context):
        context.add_callback(self.released.release)
        self.waiting.release()
        threading.Event().wait(30)


@pytest.fixture
def serve():
    servers = []

    def start(tls=None, address="127.0.0.1:0"):
        handlers = Handlers()
        servers.append(Server(address, SERVICE, handlers, tls))
        servers[-1].handlers = handlers
        servers[-1].start()
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


def echo(server, tls=None):
    return Client(server.address, SERVICE, tls).call("Echo", Note(text="hello"), 30).text


def test_every_error_keeps_its_class_and_text(serve):
    client = Client(serve().address, SERVICE)
    for code in range(1, 17):
        with pytest.raises(tf.errors.OpError) as caught:
            client.call("Echo", Note(text="größe\n%20", code=code))
        assert type(caught.value) is type(errors.from_code(code, ""))
        assert caught.value.message == "größe\n%20"
    with pytest.raises(tf.errors.NotFoundError, match=r"^é{1000}$"):
        client.call("Echo", Note(text="é" * 100_000, code=5))


def test_large_messages_pass(serve):
    note = Note(text="x" * 20_000_000)
    assert Client(f"grpc://{serve().address}", SERVICE).start("Echo", note).result() == note


def test_malformed_request_leaves_the_server_running(serve):
    server = serve()
    grpc = transport.library()
    with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as caught:
        channel.unary_unary("/Notes/Echo")(b"\xff\xff\xff")
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert echo(server) == "hello"


def test_calls_end_with_their_deadline_their_caller_or_their_server(serve):
    server = serve()
    client = Client(server.address, SERVICE, peer="the notary")
    calls = [client.start("WaitLong", Note()) for _ in range(2)]
    assert all(server.handlers.waiting.acquire(timeout=30) for _ in calls)
    calls[0].cancel()
    assert server.handlers.released.acquire(timeout=30)
    with pytest.raises(tf.errors.CancelledError):
        calls[0].result()
    with pytest.raises(tf.errors.DeadlineExceededError, match="the notary"):
        client.call("WaitLong", Note(), timeout=0.05)
    server.stop()
    with pytest.raises(tf.errors.UnavailableError, match=f"the notary at {server.address}"):
        calls[1].result()
    client.close()
    with pytest.raises(tf.errors.CancelledError):
        client.call("Echo", Note())


def test_a_server_that_comes_late_is_reached(serve):
    (address,) = free_addresses(1)
    client = Client(address, SERVICE)
    with pytest.raises(UnreachableError):
        client.call("Echo", Note())
    serve(address=address)
    assert client.call("Echo", Note(text="up")).text == "up"


def test_a_server_is_reached_at_once_after_a_call_that_was_given_up(serve):
    (address,) = free_addresses(1)
    clients = [Client(address, SERVICE) for _ in range(20)]
    for client in clients[:10]:
        call = client.start("Echo", Note())
        call.cancel()
        with pytest.raises((UnreachableError, tf.errors.CancelledError)):
            call.result()
    for client in clients[10:]:
        with pytest.raises((UnreachableError, tf.errors.DeadlineExceededError)):
            client.call("Echo", Note(), timeout=0)
    threading.Event().wait(0.1)  # Their attempts to connect go on, and fail.
    serve(address=address)
    assert [client.call("Echo", Note(text="up")).text for client in clients] == ["up"] * 20


def test_failed_connections_leave_no_descriptors_behind():
    client = Client(free_addresses(1)[0], SERVICE)

    def descriptors_after(count):
        for _ in range(count):
            with pytest.raises(UnreachableError):
                client.call("Echo", Note())
        gc.collect()
        return len(os.listdir("/dev/fd"))

    assert descriptors_after(5) + 10 > descriptors_after(100)


def test_listens_on_its_address_alone(serve):
    server = serve()
    with socket.socket() as other:  # This would fail beside a listener on every interface.
        other.bind(("127.0.0.2", server.port))
    with pytest.raises(tf.errors.UnknownError, match=f"Cannot listen on {server.address}"):
        serve(address=server.address)


@pytest.mark.parametrize(
    "address", ["", ":2222", "host", "host:", "host:65536", "a b:1", "::1:1", "[]:1", "unix:1"]
)
def test_refuses_what_is_no_address(address):
    with pytest.raises(ValueError, match="HOST:PORT"):
        transport.split_address(address)


def test_reads_addresses():
    assert transport.split_address("grpc://[::1]:80") == ("[::1]", 80)
    assert transport.split_address("[::]:0") == ("[::]", 0)
    assert transport.split_address("a-b.c_d:65535") == ("a-b.c_d", 65535)


def test_tls_needs_a_signed_certificate_at_both_ends(serve, authority, tmp_path):
    known, foreign = authority.issue("known"), Authority(tmp_path).issue("foreign")
    server = serve(authority.issue("server"))
    assert echo(server, known) == "hello"
    for tls in (None, TLS(foreign.certificate, foreign.private_key, known.authority), foreign):
        with pytest.raises(UnreachableError):
            echo(server, tls)
    for impostor in (None, authority.issue("elsewhere", host="DNS:elsewhere.invalid")):
        with pytest.raises(UnreachableError):
            echo(serve(impostor), known)
    grpc = transport.library()
    anonymous = grpc.ssl_channel_credentials(known.authority.read_bytes())
    with grpc.secure_channel(server.address, anonymous) as channel, pytest.raises(grpc.RpcError):
        channel.unary_unary("/Notes/Echo")(b"", 30)


def test_tls_from_the_environment_with_files_as_windows_saves_them(serve, authority, monkeypatch):
    tls = authority.issue("windows")
    for file in (tls.certificate, tls.private_key):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    for name, value in environment(tls).items():
        monkeypatch.setenv(name, value)
    server = serve()
    assert echo(server) == "hello"
    monkeypatch.delenv("TF_TLS_AUTHORITY")
    with pytest.raises(ValueError, match="Set TF_TLS_AUTHORITY"):
        echo(server)
    monkeypatch.undo()
    with pytest.raises(UnreachableError):
        echo(server)


def test_bad_tls_files_are_named_and_keys_never_shown(serve, authority):
    one, two = authority.issue("one"), authority.issue("two")
    key = one.private_key.read_text()
    for tls, cause in {
        TLS(one.certificate, two.private_key, one.authority): "not a TLS certificate and its key",
        TLS(one.certificate, one.private_key, one.private_key): "holds no PEM certificate",
        TLS("missing.pem", one.private_key, one.authority): "Cannot read the TLS certificate",
        TLS(one.certificate, key, one.authority): "not its contents",
    }.items():
        with pytest.raises(ValueError, match=cause) as caught:
            serve(tls)
        assert key.splitlines()[1] not in str(caught.value) + repr(tls)


def test_without_grpcio_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "grpc", None)
    with pytest.raises(ImportError, match="pip install grpcio"):
        Client("localhost:1", SERVICE)
