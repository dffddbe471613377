"""Sessions, which run parts of a `tf.Graph`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tensorflow.python import _native, commands
from tensorflow.python.framework import default_session, dtypes, errors, nest, scopes, symbolic
from tensorflow.python.framework.graph import Graph, Operation, building
from tensorflow.python.framework.indexed_slices import IndexedSlices, IndexedSlicesValue
from tensorflow.python.framework.tensor import Tensor, TensorLike, convert


def _serialize(message: Any, argument: str, kind: str) -> bytes | None:
    if message is not None and type(message).__name__ != kind:
        raise TypeError(f"`{argument}` must be a {kind}, not {type(message).__name__}.")
    return None if message is None else bytes(message.SerializeToString())


def _feed_value(tensor: Tensor, value: Any) -> _native.Value:
    if isinstance(value, TensorLike) and _native.is_symbolic(value._handle):
        raise TypeError(f"The value for '{tensor.name}' is symbolic. Feed an array or a number.")
    if tensor.dtype is not dtypes.string:
        value = np.asarray(value, tensor.dtype.as_numpy_dtype)
    fed = convert(value, tensor.dtype)
    if not tensor.shape.is_compatible_with(fed.shape):
        raise ValueError(
            f"Cannot feed a value of shape {fed.shape} to '{tensor.name}', which has shape "
            f"{tensor.shape}."
        )
    return fed._handle


def _with_parts(fetch: Any) -> Any:
    if not isinstance(fetch, IndexedSlices):
        return fetch
    if fetch.dense_shape is None:
        raise ValueError("Cannot fetch an IndexedSlices without a `dense_shape`. Fetch its parts.")
    return IndexedSlicesValue(fetch.values, fetch.indices, fetch.dense_shape)


class Session:
    """Runs parts of a graph, and holds the values of its variables.

    With a server's `target`, the graph runs on that server's cluster, whose tasks hold the variables.

    >>> with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    ...     x = tf.compat.v1.placeholder(tf.float32, [None])
    ...     session.run({"twice": x * 2}, {x: [1, 2]})
    {'twice': array([2., 4.], dtype=float32)}
    """

    def __init__(
        self, target: str = "", graph: Graph | None = None, config: Any = None, *, tls: Any = None
    ) -> None:
        if graph is not None and not isinstance(graph, Graph):
            raise TypeError(f"`graph` must be a tf.Graph, not {type(graph).__name__}.")
        self._graph = graph or scopes.get_default_graph()
        with building(None):
            settings, cluster = _serialize(config, "config", "ConfigProto"), None
            if target:
                from tensorflow.python.distribute import connection

                config, cluster = connection.open_session(target, config, tls)
                settings = _serialize(config, "config", "ConfigProto")
            self._session = commands.session(self._graph._trace, settings, cluster)
        self._closed = False
        self._entered = contextlib.ExitStack()

    @property
    def graph(self) -> Graph:
        return self._graph

    def run(
        self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
    ) -> Any:
        """Computes a nest of tensors, operations or their names. An operation gives None.

        `feed_dict` gives values to placeholders, or overrides other tensors.
        """
        if self._closed:
            raise RuntimeError("Attempted to use a closed Session.")
        if self._graph.version == 0:
            raise RuntimeError("The Session graph is empty. Add operations to it first.")
        fetches = nest.map_leaves(_with_parts, fetches)
        elements = [self._element(fetch, ValueError) for fetch in nest.flatten(fetches)]
        with building(None):
            fed, values = [], []
            for keys, given in (feed_dict or {}).items():
                pairs = zip(nest.flatten(keys), nest.flatten_up_to(keys, given), strict=True)
                for key, value in pairs:
                    tensor = self._element(key, TypeError, allow_operation=False)
                    fed.append(symbolic.unrefined(tensor._handle))
                    values.append(_feed_value(tensor, value))
            handles, metadata = commands.session_run(
                self._session,
                self._graph._trace,
                fed,
                values,
                [x._handle for x in elements if isinstance(x, Tensor)],
                [x._id for x in elements if isinstance(x, Operation)],
                _serialize(options, "options", "RunOptions"),
            )
            arrays = iter([Tensor(handle).numpy() for handle in handles])
        if run_metadata is not None:
            run_metadata.ParseFromString(metadata)
        return nest.pack(
            fetches, [next(arrays) if isinstance(x, Tensor) else None for x in elements]
        )

    def _element(self, item: Any, error: type[Exception], allow_operation: bool = True) -> Any:
        try:
            return self._graph.as_graph_element(item, allow_operation=allow_operation)
        except (KeyError, ValueError) as cause:
            raise error(f"Cannot feed or fetch {item!r}: {cause.args[0]}") from None

    def make_callable(
        self, fetches: Any, feed_list: Any = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        """Returns a function that runs `fetches`, and takes a value for each of `feed_list`."""
        errors.reject_unsupported("make_callable", accept_options=accept_options)
        return lambda *values: self.run(fetches, dict(zip(feed_list or (), values, strict=True)))

    def close(self) -> None:
        """Cancels the runs under way, and frees the variables."""
        self._closed = True
        commands.session_close(self._session)

    @staticmethod
    def reset(target: str, containers: None = None, config: Any = None, *, tls: Any = None) -> None:
        """Makes the tasks of the cluster at `target` forget the variables of all sessions."""
        from tensorflow.python.distribute import connection

        errors.reject_unsupported("Session.reset", containers=containers)
        with building(None):
            connection.reset(target, config, tls)

    @contextlib.contextmanager
    def as_default(self) -> Iterator[Session]:
        """Returns a context in which `Tensor.eval` and `Operation.run` use this session."""
        with default_session.using(self):
            yield self

    def __enter__(self) -> Session:
        self._entered.enter_context(self._graph.as_default())
        return self._entered.enter_context(self.as_default())

    def __exit__(self, *exception: object) -> None:
        self._entered.close()
        self.close()


class InteractiveSession(Session):
    """A session that is the default one until it is closed."""

    def __init__(
        self, target: str = "", graph: Graph | None = None, config: Any = None, *, tls: Any = None
    ) -> None:
        super().__init__(target, graph, config, tls=tls)
        if graph is not None:
            self._entered.enter_context(graph.as_default())
        self._entered.enter_context(self.as_default())

    def close(self) -> None:
        """Closes it, and makes it no longer the default."""
        self._entered.close()
        super().close()
