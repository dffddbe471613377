"""The tf.data service with lost replies, bad requests, TLS, and what it keeps in work_dir."""

import contextlib
import functools
import random
import shutil
import zlib
from pathlib import Path

import grpc
import pytest
from cluster_support import free_addresses
from data_service_support import Cluster, free_port, ints, service, start_worker, take
from google.protobuf.message_factory import GetMessageClass
from tensorflow.core.rpc import data_journal_pb2 as stored
from tensorflow.core.rpc import data_service_pb2 as wire

import tensorflow as tf
from tensorflow.python import commands
from tensorflow.python.data.service import journal, protocol
from tensorflow.python.rpc.client import Client, UnreachableError

Dataset = tf.data.Dataset
FOUR = Dataset.range(4)
SAMPLE = Path(__file__).parent / "stored" / "work_dir_v1"
PLUGIN = Path(__file__).parents[4] / "examples" / "filesystem_plugin" / "memory_plugin.so"


def framed(message):
    return commands.frame_record(message.SerializeToString())


@pytest.fixture
def start():
    with contextlib.ExitStack() as stack:
        yield lambda *args, **kw: stack.enter_context(contextlib.closing(Cluster(*args, **kw)))


@pytest.fixture
def calls(monkeypatch):
    """The methods and replies of the calls from this process."""
    seen, call = [], Client.call

    def watched(self, method, *args, **kwargs):
        reply = call(self, method, *args, **kwargs)
        seen.append((method, reply))
        return reply

    monkeypatch.setattr(Client, "call", watched)
    return seen


def test_lost_replies_neither_lose_nor_repeat_elements(start, monkeypatch):
    chance, call, lost = random.Random(0), Client.call, set()

    def lossy(self, method, *args, **kwargs):
        reply = call(self, method, *args, **kwargs)
        if method not in lost or chance.random() < 0.2:
            lost.add(method)
            raise UnreachableError(None, None, "the reply was lost")
        return reply

    monkeypatch.setattr(Client, "call", lossy)
    monkeypatch.setattr(protocol, "RETRY_SECONDS", 0.001)
    cluster = start(2)
    assert sorted(ints(cluster.read(Dataset.range(300).repeat(2)))) == sorted(2 * [*range(300)])
    assert sorted(ints(cluster.read(Dataset.range(50), "parallel_epochs"))) == sorted(
        2 * [*range(50)]
    )
    read = functools.partial(cluster.read, Dataset.counter(), "parallel_epochs", job_name="job")
    readers = [iter(read(consumer_index=i, num_consumers=2)) for i in (0, 1)]
    for step in range(40):
        assert ints(map(next, readers)) == [step // 2 * 2, step // 2 * 2 + 1]
    assert {"RegisterDataset", "JoinJob", "StartTask", "GetSplit", "GetElements"} <= lost


@pytest.mark.parametrize(
    ("compression", "zeros", "noise"),
    [(None, False, False), ("AUTO", True, False), ("SNAPPY", True, True)],
)
def test_what_is_compressed(start, calls, compression, zeros, noise):
    cluster = start(1)
    for data, deflated in ((bytes(50000), zeros), (random.Random(0).randbytes(50000), noise)):
        calls.clear()
        assert list(cluster.read(Dataset.from_tensors(data), compression=compression)) == [data]
        reply = max((x for name, x in calls if name == "GetElements"), key=lambda x: x.ByteSize())
        assert reply.is_deflated == deflated
        assert data in (zlib.decompress(reply.elements) if deflated else reply.elements)


def test_max_outstanding_requests_bounds_what_a_reader_holds(start, calls):
    iterator = iter(start(2).read(Dataset.counter(), max_outstanding_requests=3))
    for taken in range(1, 61):
        next(iterator)
        replies = [reply for name, reply in list(calls) if name == "GetElements"]
        assert taken % 20 or sum(len(protocol.unpack(reply)) for reply in replies) <= taken + 3


def test_a_worker_that_cannot_read_work_dir_gets_the_graph_by_rpc(start, calls, spawn, tmp_path):
    cluster = start(1, work_dir=tmp_path)
    assert ints(cluster.read(FOUR)) == [0, 1, 2, 3]
    assert "GetGraph" not in dict(calls)
    (graph,) = (tmp_path / "datasets").iterdir()
    dataset = cluster.read(FOUR)
    graph.write_bytes(graph.read_bytes()[:-1])
    with pytest.raises(tf.errors.DataLossError, match=graph.name):
        list(dataset)

    # For each process, this path leads to its own current directory.
    (tmp_path / "elsewhere").mkdir()
    program = f"""
os.chdir({str(tmp_path / "elsewhere")!r})
dispatcher = tf.data.experimental.service.DispatchServer(
    tf.data.experimental.service.DispatcherConfig(work_dir="/proc/self/cwd/private work dir"))
print(dispatcher.target)
dispatcher.join()
"""
    target = spawn(program).line()
    worker = start_worker(target)
    assert ints(FOUR.apply(service.distribute("parallel_epochs", target))) == [0, 1, 2, 3]
    worker.stop()
    assert "GetGraph" in dict(calls)
    assert list(tmp_path.glob("elsewhere/private work dir/datasets/*"))


def test_work_dir_may_be_on_a_plugin(start, calls):
    tf.experimental.register_filesystem_plugin(str(PLUGIN))
    port = free_port()
    cluster = start(1, port=port, work_dir="memory://bucket/work", fault_tolerant_mode=True)
    iterator = iter(cluster.read(Dataset.range(100)))
    found = take(iterator, 10)
    cluster.restart_dispatcher()
    assert found + ints(iterator) == list(range(100))
    assert tf.io.gfile.listdir("memory://bucket/work") == ["datasets", "dispatcher_journal"]
    assert "GetGraph" not in dict(calls)


def test_bad_requests_do_not_hurt_a_server(start):
    port = free_port()
    address = f"127.0.0.1:{port}"
    cluster = start(0)
    cluster.workers.append(start_worker(cluster.target, host="127.0.0.1", port=port))
    iterator = iter(cluster.read(Dataset.range(300)))
    found, chance = take(iterator, 5), random.Random(0)
    servers = {
        cluster.target.removeprefix("grpc://"): protocol.DISPATCHER,
        address: protocol.WORKER,
    }
    for where, described in servers.items():
        with grpc.insecure_channel(where, [("grpc.enable_http_proxy", 0)]) as channel:
            for method in described.methods:
                send = channel.unary_unary(f"/{described.full_name}/{method.name}")
                with pytest.raises(grpc.RpcError, match="malformed"):
                    send(b"\xff" * 20)
                empty = GetMessageClass(method.input_type)().SerializeToString()
                for data in (empty, *(chance.randbytes(size) for size in (2, 4, 100))):
                    with contextlib.suppress(grpc.RpcError):
                        send(data)
    with contextlib.closing(protocol.DispatcherClient(cluster.target, None)) as client:
        with pytest.raises(tf.errors.InvalidArgumentError, match="not an address"):
            client.call("RegisterWorker", stored.WorkerInfo(id="id", address="nowhere"))
        info = client.call("GetDataset", stored.DatasetInfo(id=register(cluster, FOUR)))
        info.id = "bad"
        for graph_def in (b"\xff\xff", b"\x22\x00"):
            info.id += "!"
            client.call("RegisterDataset", wire.DatasetGraph(info=info, graph_def=graph_def))
            with pytest.raises(tf.errors.InvalidArgumentError):
                list(service.from_dataset_id("parallel_epochs", cluster.target, info.id))
    assert found + ints(iterator) == list(range(300))


def register(cluster, dataset):
    return service.register_dataset(cluster.target, dataset).numpy().decode()


def test_tls_refuses_a_reader_and_a_worker_with_no_certificate(start, authority, monkeypatch):
    tls = authority.issue("data")
    cluster = start(1, tls=tls)
    assert ints(cluster.read(FOUR, tls=tls)) == [0, 1, 2, 3]
    monkeypatch.setattr(protocol, "PATIENCE_SECONDS", 0.1)
    with pytest.raises(tf.errors.UnavailableError, match="TLS"):
        cluster.read(FOUR)
    with pytest.raises(tf.errors.UnavailableError, match="TLS"):
        start_worker(cluster.target, dispatcher_timeout_ms=100)
    anonymous = grpc.ssl_channel_credentials(Path(tls.authority).read_bytes())
    address = cluster.target.removeprefix("grpc://")
    with grpc.secure_channel(address, anonymous, [("grpc.enable_http_proxy", 0)]) as channel:
        with pytest.raises(grpc.RpcError) as refusal:
            channel.unary_unary("/tfci.rpc.DataDispatcher/RemoveWorker")(b"")
        assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE


def test_a_worker_that_only_the_dispatcher_hears_is_an_error(start):
    cluster = start(0, worker_timeout_ms=300)
    cluster.workers.append(start_worker(cluster.target, worker_address=free_addresses(1)[0]))
    with pytest.raises(tf.errors.UnavailableError, match="worker_address"):
        list(cluster.read(FOUR))


def test_a_dispatcher_that_is_gone_or_has_forgotten_is_an_error(start, monkeypatch):
    cluster = start(1, port=free_port(), worker_timeout_ms=200_000)
    iterator = iter(cluster.read(Dataset.counter()))
    next(iterator)
    cluster.restart_dispatcher()
    with pytest.raises(tf.errors.NotFoundError, match="fault_tolerant_mode"):
        list(iterator)
    dataset = cluster.read(FOUR)
    assert ints(dataset) == [0, 1, 2, 3]  # The worker has come back by itself.
    cluster.dispatcher.stop()
    monkeypatch.setattr(protocol, "PATIENCE_SECONDS", 0.1)
    with pytest.raises(tf.errors.UnavailableError, match="dispatcher at localhost"):
        list(dataset)


def test_the_journal_stays_small_and_outlives_a_failed_write(start, tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "_SLACK_BYTES", 2000)
    port = free_port()
    cluster = start(2, port=port, work_dir=tmp_path, fault_tolerant_mode=True)
    iterator = iter(cluster.read(Dataset.range(50).repeat(4)))
    found = take(iterator, 100)
    cluster.restart_dispatcher()
    assert sorted(found + ints(iterator)) == sorted(4 * [*range(50)])
    assert (tmp_path / "dispatcher_journal").stat().st_size < 5000

    def tear(file, data):
        file._bytes.write(data[:20])
        raise tf.errors.ResourceExhaustedError(None, None, "the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(tf.io.gfile.GFile, "write", tear)
        with pytest.raises(tf.errors.ResourceExhaustedError):
            register(cluster, FOUR)
    name = register(cluster, FOUR)
    cluster.restart_dispatcher()
    assert sorted(ints(service.from_dataset_id("distributed_epoch", cluster.target, name))) == [
        0,
        1,
        2,
        3,
    ]


@pytest.fixture
def sample(tmp_path):
    """A journal whose job "job" has handed out 60 of the dataset "hundred", range(100)."""
    shutil.copytree(SAMPLE, tmp_path / "work", copy_function=shutil.copyfile)
    (tmp_path / "work").chmod(0o700)
    return tmp_path / "work" / "dispatcher_journal"


@pytest.mark.parametrize("torn", [b"", b"\x20", framed(stored.Change(lost_worker="a"))[:-1]])
def test_a_stored_journal_is_carried_on(start, sample, torn):
    sample.write_bytes(sample.read_bytes() + torn)
    cluster = start(1, work_dir=sample.parent, fault_tolerant_mode=True)
    job = service.from_dataset_id("distributed_epoch", cluster.target, "hundred", job_name="job")
    rest = iter(job)
    with pytest.raises(tf.errors.DataLossError, match="lost its worker"):  # It held the first 60.
        next(rest)
    assert ints(rest) == list(range(60, 100))


def test_other_damage_is_refused_with_its_place_and_left_as_it_is(start, sample):
    whole = sample.read_bytes()
    second = 16 + int.from_bytes(whole[:8], "little")

    def flipped(i):
        return whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :]

    for data, error, text in [
        (flipped(second + 1), tf.errors.DataLossError, f"offset {second}"),
        (flipped(second + 14), tf.errors.DataLossError, f"offset {second}"),
        (whole[: second - 1], tf.errors.DataLossError, "offset 0"),
        (whole + framed(stored.Change()), tf.errors.DataLossError, f"offset {len(whole)}"),
        (b"", tf.errors.DataLossError, "empty"),
        (
            framed(stored.JournalStart(version=2)),
            tf.errors.FailedPreconditionError,
            "version 2",
        ),
    ]:
        sample.write_bytes(data)
        with pytest.raises(error, match=text) as refusal:
            start(0, work_dir=sample.parent, fault_tolerant_mode=True)
        assert str(sample) in refusal.value.message
        assert sample.read_bytes() == data
