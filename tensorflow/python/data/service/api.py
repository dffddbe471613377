"""Registering datasets with the service, and reading from it."""

from __future__ import annotations

import contextlib
import enum
import itertools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tensorflow.python import _native, commands
from tensorflow.python.data import dataset as datasets
from tensorflow.python.data.dataset import Dataset
from tensorflow.python.data.service.reading import Reading
from tensorflow.python.framework import dtypes, errors, graph, nest, scopes
from tensorflow.python.framework.tensor import Tensor, convert, static_value
from tensorflow.python.rpc import transport

if TYPE_CHECKING:
    from tensorflow.python.rpc.tls import TLS

# The names of DatasetInfo.Compression.
_COMPRESSIONS = {None: "NEVER", "AUTO": "IF_IT_PAYS", "SNAPPY": "ALWAYS"}


class ShardingPolicy(enum.IntEnum):
    """OFF is "parallel_epochs", and DYNAMIC is "distributed_epoch". The others are refused."""

    OFF = 0
    DYNAMIC = 1
    FILE = 2
    DATA = 3
    FILE_OR_DATA = 4
    HINT = 5


def distribute(
    processing_mode: Any,
    service: Any,
    job_name: str | None = None,
    consumer_index: Any = None,
    num_consumers: Any = None,
    max_outstanding_requests: Any = None,
    data_transfer_protocol: str | None = None,
    compression: str | None = "AUTO",
    cross_trainer_cache: Any = None,
    target_workers: str = "AUTO",
    *,
    tls: TLS | None = None,
) -> Callable[[Dataset], Dataset]:
    """Returns a transformation for `Dataset.apply`, which moves the stages before it to workers."""
    _check_transfer(data_transfer_protocol, cross_trainer_cache, target_workers)
    reading = _reading(
        processing_mode,
        service,
        job_name,
        consumer_index,
        num_consumers,
        max_outstanding_requests,
        tls,
    )
    compressing = _compression(compression)

    def transform(dataset: Dataset) -> Dataset:
        _check_dataset(dataset)
        spec = dataset.element_spec

        def register(variant: Tensor) -> Any:
            return _register(reading.address, tls, Dataset(variant, spec), compressing)

        if _native.is_symbolic(dataset._variant._handle):  # It exists only when the function runs.
            return _read(reading, spec, dataset._variant, lambda variant: register(variant).id)
        info = register(dataset._variant)
        return _read(reading, spec, convert(info.id), _text, info.cardinality)

    return transform


def register_dataset(
    service: Any,
    dataset: Dataset,
    compression: str | None = "AUTO",
    dataset_id: str | None = None,
    *,
    tls: TLS | None = None,
) -> Tensor:
    """Sends a dataset to the dispatcher, and returns its id for `from_dataset_id`."""
    address, compressing = _address(service), _compression(compression)
    _check_dataset(dataset)
    if _native.is_symbolic(dataset._variant._handle):
        raise NotImplementedError(
            "register_dataset: a `dataset` that is made in a tf.function is not "
            "supported. Make it outside, or use `distribute`."
        )
    chosen = "" if dataset_id is None else _text(_id_tensor(dataset_id))
    return convert(_register(address, tls, dataset, compressing, chosen).id)


def from_dataset_id(
    processing_mode: Any,
    service: Any,
    dataset_id: Any,
    element_spec: Any = None,
    job_name: str | None = None,
    consumer_index: Any = None,
    num_consumers: Any = None,
    max_outstanding_requests: Any = None,
    data_transfer_protocol: str | None = None,
    cross_trainer_cache: Any = None,
    target_workers: str = "AUTO",
    *,
    tls: TLS | None = None,
) -> Dataset:
    """Returns a dataset that reads a registered one from the workers."""
    from tensorflow.python.data.service import specs

    _check_transfer(data_transfer_protocol, cross_trainer_cache, target_workers)
    reading = _reading(
        processing_mode,
        service,
        job_name,
        consumer_index,
        num_consumers,
        max_outstanding_requests,
        tls,
    )
    name = _id_tensor(dataset_id)
    if element_spec is not None and not all(
        hasattr(leaf, "dtype") for leaf in nest.flatten(element_spec)
    ):
        raise TypeError(
            f"`element_spec` must hold specs such as tf.TensorSpec, but is {element_spec}."
        )
    if static_value(name) is None:
        if element_spec is None:
            raise ValueError("`dataset_id` is symbolic, so pass `element_spec`.")
        return _read(reading, element_spec, name, _text)
    try:
        info = _ask(reading.address, tls, "GetDataset", _info(id=_text(name)))
    except errors.NotFoundError as error:
        if element_spec is not None:
            raise
        raise ValueError(f"The `element_spec` is unknown. {error.message}") from None
    spec = specs.decode(info.structure) if element_spec is None else element_spec
    return _read(reading, spec, name, _text, info.cardinality)


def _read(
    reading: Reading,
    spec: Any,
    argument: Tensor,
    to_id: Callable[[Tensor], str],
    cardinality: int = datasets.UNKNOWN_CARDINALITY,
) -> Dataset:
    from tensorflow.python.data.service.reader import Pass

    if not scopes.executing_eagerly_outside_functions():
        raise NotImplementedError("A tf.Graph cannot read the tf.data service. Use tf.function.")
    passes = itertools.count()

    def start(handle: _native.Value) -> Pass:
        with graph.building(None):
            return Pass(reading, to_id(Tensor(handle)), next(passes), spec)

    if reading.num_consumers:
        cardinality = datasets.INFINITE_CARDINALITY
    elif cardinality != datasets.INFINITE_CARDINALITY:
        cardinality = datasets.UNKNOWN_CARDINALITY
    starter = Tensor(commands.host_function(start))
    return datasets.make(
        "_HostDataset", spec, starter, argument, name=None, cardinality=cardinality
    )


def _register(
    address: str, tls: TLS | None, dataset: Dataset, compression: str, dataset_id: str = ""
) -> Any:
    from tensorflow.core.rpc.data_service_pb2 import DatasetGraph
    from tensorflow.python.data.service import specs

    with graph.building(None):
        graph_def = commands.dataset_to_graph_def(dataset._variant._handle)
        info = _info(
            id=dataset_id,
            structure=specs.encode(dataset.element_spec),
            cardinality=int(dataset.cardinality()),
            compression=compression,
        )
    return _ask(address, tls, "RegisterDataset", DatasetGraph(info=info, graph_def=graph_def))


def _info(**fields: Any) -> Any:
    from tensorflow.core.rpc.data_journal_pb2 import DatasetInfo

    return DatasetInfo(**fields)


def _ask(address: str, tls: TLS | None, method: str, request: Any) -> Any:
    from tensorflow.python.data.service.protocol import DispatcherClient

    with contextlib.closing(DispatcherClient(address, tls)) as dispatcher:
        return dispatcher.ask(method, request)


def _id_tensor(dataset_id: Any) -> Tensor:
    name = convert(str(dataset_id) if isinstance(dataset_id, int) else dataset_id)
    if name.dtype is not dtypes.string or name.ndim:
        raise TypeError(f"`dataset_id` must be a string, but is {dataset_id!r}.")
    return name


def _text(name: Tensor) -> str:
    value = static_value(name)
    if value is None:
        raise ValueError("`dataset_id` must be a string, not a symbolic tensor.")
    return bytes(value.item()).decode(errors="replace")


def _check_dataset(dataset: Any) -> None:
    if not isinstance(dataset, Dataset):
        raise TypeError(f"`dataset` must be a tf.data.Dataset, not a {type(dataset).__name__}.")


def _address(service: Any) -> str:
    if isinstance(service, tuple) and len(service) == 2:
        service = "://".join(service)
    if not isinstance(service, str) or not service:
        raise ValueError(f'`service` must be a string like "grpc://HOST:PORT", not {service!r}.')
    protocol, _, address = service.rpartition("://")
    transport.check_protocol("service", protocol)
    transport.split_address(address)
    return address


def _compression(compression: str | None) -> str:
    if compression not in list(_COMPRESSIONS):
        raise ValueError(
            f"`compression` must be one of {list(_COMPRESSIONS)}, not {compression!r}."
        )
    return _COMPRESSIONS[compression]


def _check_transfer(protocol: str | None, cache: Any, target_workers: str) -> None:
    transport.check_protocol("data_transfer_protocol", protocol)
    errors.reject_unsupported("The tf.data service", cross_trainer_cache=cache)
    target = str(target_workers).upper()
    if target == "LOCAL":
        raise NotImplementedError('`target_workers`: "LOCAL" is not supported. Use "AUTO".')
    if target not in ("", "AUTO", "ANY"):
        message = f'`target_workers` must be "AUTO" or "ANY", not {target_workers!r}.'
        raise errors.InvalidArgumentError(None, None, message)


def _is_split(mode: Any) -> bool:
    if isinstance(mode, ShardingPolicy):
        if mode > ShardingPolicy.DYNAMIC:
            raise NotImplementedError(
                f"`processing_mode`: ShardingPolicy.{mode.name} is not supported. Use DYNAMIC."
            )
        return mode is ShardingPolicy.DYNAMIC
    if mode not in ("parallel_epochs", "distributed_epoch"):
        raise ValueError(
            '`processing_mode` must be "parallel_epochs", "distributed_epoch" or a ShardingPolicy, '
            f"not {mode!r}."
        )
    return bool(mode == "distributed_epoch")


def _reading(
    mode: Any, service: Any, job_name: Any, index: Any, consumers: Any, most: Any, tls: TLS | None
) -> Reading:
    if job_name is not None and not (isinstance(job_name, str) and job_name):
        raise ValueError(f"`job_name` must be a string that is not empty, not {job_name!r}.")
    if (index is None) != (consumers is None):
        raise ValueError("Pass both `consumer_index` and `num_consumers`, or neither.")
    if consumers is not None:
        if job_name is None:
            raise ValueError("`num_consumers` needs a `job_name`, which the consumers share.")
        index, consumers = operator.index(index), operator.index(consumers)
        if not 0 <= index < consumers:
            raise ValueError(
                f"`consumer_index` must be from 0 to below `num_consumers`, {consumers}, but is {index}."
            )
    most = None if most is None or most == datasets.AUTOTUNE else operator.index(most)
    if most is not None and most <= 0:
        message = f"`max_outstanding_requests` must be positive or AUTOTUNE, but is {most}."
        raise errors.InvalidArgumentError(None, None, message)
    return Reading(
        _address(service), tls, _is_split(mode), job_name or "", index or 0, consumers or 0, most
    )
