"""tf.data.Dataset. Each method adds one op of core/data."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

from tensorflow.python import _native
from tensorflow.python.data import batching, generators, structure
from tensorflow.python.data.iterator import Iterator, NumpyIterator
from tensorflow.python.data.options import NO_OPTIONS, Options, of_dataset, report_limits
from tensorflow.python.data.structure import int64
from tensorflow.python.eager import func_graph
from tensorflow.python.framework import dtypes, nest, random_seed
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec, TypeSpec, common_shape
from tensorflow.python.framework.trackable import Tracked
from tensorflow.python.io.file_ops import path_tensor
from tensorflow.python.ops.debug_ops import Assert

AUTOTUNE = -1
INFINITE_CARDINALITY = -1
UNKNOWN_CARDINALITY = -2

_Function = Callable[..., Any]


def make(
    op: str,
    spec: Any,
    *inputs: Tensor | Dataset,
    name: str | None,
    types: str | None = "output_types",
    **attrs: Any,
) -> Dataset:
    """Applies a dataset's op, whose elements are as `spec` says. It has its inputs' options."""
    tensors = [x._variant if isinstance(x, Dataset) else x for x in inputs]
    made = Dataset(apply(op, *tensors, name=name, **structure.attrs_of(spec, types), **attrs), spec)
    given = [x._options for x in inputs if isinstance(x, Dataset) and x._options is not NO_OPTIONS]
    if given:
        made._options = of_dataset(given)
    return made


def _order(deterministic: bool | None) -> str:
    return "default" if deterministic is None else str(bool(deterministic)).lower()


def _as_predicate(result: Any) -> Tensor:
    tensor = convert(result)
    if tensor.dtype is not dtypes.bool_ or tensor.ndim:
        raise ValueError(
            f"The predicate must return a scalar bool, not {tensor.dtype.name} of shape {tensor.shape}."
        )
    return tensor


class DatasetV2(nest.Composite, Tracked):
    """Keras knows a dataset by the name of this base class."""


class Dataset(DatasetV2):
    """A sequence of elements, each a tensor or nested tuples and dicts of tensors.

    Its functions are traced once, and run in the runtime without the GIL.

    >>> squares = tf.data.Dataset.range(5).map(lambda x: x * x).batch(3)
    >>> [batch.numpy().tolist() for batch in squares]
    [[0, 1, 4], [9, 16]]
    """

    _options = NO_OPTIONS

    def __init__(self, variant: Tensor, element_spec: Any) -> None:
        self._variant, self._spec = variant, element_spec

    def _components(self) -> list[Any]:
        return [self._variant]

    def _form(self) -> Any:
        return self._spec

    def _with_components(self, components: list[Any]) -> Dataset:
        return Dataset(components[0], self._spec)

    def _type_spec(self) -> DatasetSpec:
        return DatasetSpec(self._spec)

    def _map_as(self, spec: Any, function: _Function) -> Dataset:
        """Like `map`, for a function that takes the element whole and returns one of `spec`."""
        traced, _ = structure.trace_to_element("map_func", function, (self._spec,), spec)
        inputs: list[Tensor | Dataset] = [self, *traced.external_captures]
        return make(
            "MapDataset", spec, *inputs, name=None, f=traced.body(), preserve_cardinality=True
        )

    def _then(self, op: str, *inputs: Tensor, name: str | None, **attrs: Any) -> Dataset:
        """A stage that leaves the form of the elements as it is."""
        return make(op, self._spec, self, *inputs, name=name, **attrs)

    @property
    def element_spec(self) -> Any:
        """The structure, types and shapes of the elements."""
        return self._spec

    def cardinality(self) -> Tensor:
        """Returns the number of elements, or INFINITE_CARDINALITY or UNKNOWN_CARDINALITY."""
        return apply("DatasetCardinality", self._variant)

    def __len__(self) -> int:
        count = int(self.cardinality())
        if count < 0:
            raise TypeError(
                f"The dataset's length is {'infinite' if count == INFINITE_CARDINALITY else 'unknown'}."
            )
        return count

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator:
        return Iterator(self._variant, self._spec)

    def __repr__(self) -> str:
        return f"<Dataset element_spec={self._spec}>"

    def options(self) -> Options:
        """Returns the options of this dataset and of those that it is made from, to be read only."""
        return self._options

    def with_options(self, options: Options, name: str | None = None) -> Dataset:
        """Returns the same elements, with these options on top of the earlier ones."""
        same = Dataset(self._variant, self._spec)
        same._options = of_dataset([self._options, options])
        report_limits(options)
        return same

    def as_numpy_iterator(self) -> NumpyIterator:
        """Returns an iterator that gives arrays."""
        return NumpyIterator(self.__iter__())

    @staticmethod
    def from_tensors(tensors: Any, name: str | None = None) -> Dataset:
        """Returns a dataset with this one element."""
        element = structure.to_tensors(tensors)
        return make(
            "TensorDataset",
            structure.spec_of(element),
            *structure.components(element),
            name=name,
            types=None,
        )

    @staticmethod
    def from_tensor_slices(tensors: Any, name: str | None = None) -> Dataset:
        """Returns a dataset of the tensors' rows."""
        whole = structure.to_tensors(tensors)
        if not nest.flatten(whole):
            raise ValueError("`tensors` must have at least one component.")
        spec = batching.row_spec(structure.spec_of(whole))
        if not structure.has_ragged(spec):
            return make("TensorSliceDataset", spec, *nest.flatten(whole), name=name, types=None)
        numbers = Dataset.range(batching.common_row_count(whole), name=name)
        return numbers._map_as(spec, lambda i: nest.map_leaves(lambda x: x[i], whole))

    @staticmethod
    def from_generator(
        generator: Callable[..., Iterable[Any]],
        output_types: Any = None,
        output_shapes: Any = None,
        args: Any = None,
        output_signature: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """Returns a dataset that calls `generator(*args)` for each pass, with the GIL."""
        if not callable(generator):
            raise TypeError("`generator` must be callable. Pass the function, not what it returns.")
        spec = generators.signature(output_types, output_shapes, output_signature)
        arguments = [] if args is None else [convert(argument) for argument in args]
        return make(
            "_HostDataset", spec, generators.starter(generator, spec), *arguments, name=name
        )

    @staticmethod
    def range(*args: Any, **kwargs: Any) -> Dataset:
        """Returns the numbers of Python's `range`, as int64 or as `output_type`."""
        dtype, name = kwargs.pop("output_type", dtypes.int64), kwargs.pop("name", None)
        if kwargs or not 1 <= len(args) <= 3:
            raise ValueError(
                "Dataset.range takes (stop), (start, stop) or (start, stop, step), `output_type` and `name`."
            )
        bounds = [*((0, *args) if len(args) == 1 else args), 1][:3]
        inputs = [int64(*pair) for pair in zip(bounds, ("start", "stop", "step"), strict=True)]
        return make("RangeDataset", TensorSpec([], dtype), *inputs, name=name)

    @staticmethod
    def counter(
        start: Any = 0, step: Any = 1, dtype: Any = dtypes.int64, name: str | None = None
    ) -> Dataset:
        """Returns `start`, `start + step` and so on, without end."""
        first, stride = (convert(value, dtypes.as_dtype(dtype)) for value in (start, step))
        counts = Dataset.range(dtypes.int64.max, output_type=dtype)
        return counts.map(lambda count: first + count * stride, name=name)

    @staticmethod
    def list_files(
        file_pattern: Any, shuffle: bool | None = None, seed: Any = None, name: str | None = None
    ) -> Dataset:
        """Returns the paths that fit a pattern, or several: shuffled, or else sorted."""
        patterns = path_tensor(file_pattern)
        paths = apply("MatchingFiles", patterns)
        count = apply("Size", paths, out_type=dtypes.int64._number)
        Assert(count > 0, ["No files matched pattern:", patterns])
        names = Dataset.from_tensor_slices(paths, name=name)
        return names.shuffle(count, seed, name=name) if shuffle is None or shuffle else names

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: str | None = None) -> Dataset:
        """Joins one element of each dataset, nested as they are. It ends with the shortest."""
        if bool(args) == (datasets is not None):
            raise TypeError("Pass the datasets either as arguments or as `datasets`.")
        nested = datasets if not args else args[0] if len(args) == 1 else args
        parts = nest.flatten(nested)
        if isinstance(nested, list) or not all(isinstance(part, Dataset) for part in parts):
            raise TypeError(f"Dataset.zip takes datasets in tuples and dicts, but got {nested}.")
        spec = nest.map_leaves(lambda part: part.element_spec, nested)
        return make("ZipDataset", spec, *parts, name=name)

    def concatenate(self, dataset: Dataset, name: str | None = None) -> Dataset:
        """Returns these elements, and then those of `dataset`."""
        spec = structure.merge(self._spec, dataset.element_spec, common_shape, "The datasets")
        return make("ConcatenateDataset", spec, self, dataset, name=name)

    def enumerate(self, start: Any = 0, name: str | None = None) -> Dataset:
        """Returns pairs of a number and an element."""
        bounds = [int64(bound, "start") for bound in (start, dtypes.int64.max, 1)]
        spec = TensorSpec([], dtypes.int64)
        # Each worker of the tf.data service counts for itself.
        numbers = make("RangeDataset", spec, *bounds, name=None, replicate_on_split=True)
        return Dataset.zip(numbers, self, name=name)

    def take(self, count: Any, name: str | None = None) -> Dataset:
        """Returns the first `count` elements; -1 takes all."""
        return self._then("TakeDataset", int64(count, "count"), name=name)

    def skip(self, count: Any, name: str | None = None) -> Dataset:
        """Leaves out the first `count` elements; -1 skips all."""
        return self._then("SkipDataset", int64(count, "count"), name=name)

    def repeat(self, count: Any = None, name: str | None = None) -> Dataset:
        """Makes `count` passes; None or -1 goes on for ever."""
        return self._then(
            "RepeatDataset", int64(-1 if count is None else count, "count"), name=name
        )

    def shard(self, num_shards: Any, index: Any, name: str | None = None) -> Dataset:
        """Returns every `num_shards`-th element, from `index` on."""
        return self._then(
            "ShardDataset", int64(num_shards, "num_shards"), int64(index, "index"), name=name
        )

    def shuffle(
        self,
        buffer_size: Any,
        seed: Any = None,
        reshuffle_each_iteration: bool = True,
        name: str | None = None,
    ) -> Dataset:
        """Draws each element at random from the next `buffer_size`."""
        attrs = random_seed.seed_attrs(seed)
        seeds = (int64(attrs.get(key, 0), key) for key in ("seed", "seed2"))
        reshuffles = reshuffle_each_iteration is None or bool(reshuffle_each_iteration)
        return self._then(
            "ShuffleDataset",
            int64(buffer_size, "buffer_size"),
            *seeds,
            name=name,
            reshuffle_each_iteration=reshuffles,
        )

    def cache(self, filename: Any = "", name: str | None = None) -> Dataset:
        """Keeps the first whole pass for the later ones: in memory, or as FILENAME.cache."""
        return self._then(
            "CacheDataset", path_tensor("" if filename is None else filename), name=name
        )

    def prefetch(self, buffer_size: Any, name: str | None = None) -> Dataset:
        """Has a thread make up to `buffer_size` elements before they are asked for."""
        size = AUTOTUNE if buffer_size is None else buffer_size
        return self._then("PrefetchDataset", int64(size, "buffer_size"), name=name)

    def ignore_errors(self, log_warning: bool = False, name: str | None = None) -> Dataset:
        """Leaves out the elements that fail."""
        return self._then("IgnoreErrorsDataset", name=name, log_warning=bool(log_warning))

    def batch(
        self,
        batch_size: Any,
        drop_remainder: Any = False,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Stacks consecutive elements. With `num_parallel_calls`, a thread does so ahead."""
        size, drops = int64(batch_size, "batch_size"), convert(drop_remainder, dtypes.bool_)
        spec = batching.batch_spec(self._spec, size, drops)
        stacked = batching.with_ragged_encoded(spec)
        batches = make("BatchDatasetV2", stacked, self, size, drops, name=name)
        if structure.has_ragged(spec):
            batches = batches._map_as(spec, functools.partial(batching.join_ragged, self._spec))
        return batches if num_parallel_calls is None else batches.prefetch(num_parallel_calls)

    def ragged_batch(
        self,
        batch_size: Any,
        drop_remainder: Any = False,
        row_splits_dtype: Any = dtypes.int64,
        name: str | None = None,
    ) -> Dataset:
        """Like `batch`, but a component whose sizes are not all known becomes ragged."""
        spec = nest.map_leaves(lambda x: batching.as_ragged(x, row_splits_dtype), self._spec)
        return self._map_as(spec, lambda element: element).batch(
            batch_size, drop_remainder, name=name
        )

    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        """Pads consecutive elements, to the largest where a size is None, and stacks them."""
        size, drops = int64(batch_size, "batch_size"), convert(drop_remainder, dtypes.bool_)
        padded, inputs = batching.padding(self._spec, padded_shapes, padding_values)
        spec = batching.batch_spec(padded, size, drops)
        return make(
            "PaddedBatchDatasetV2",
            spec,
            self,
            size,
            *inputs,
            drops,
            name=name,
            types="Toutput_types",
            N=len(inputs) // 2,
        )

    def window(
        self,
        size: Any,
        shift: Any = None,
        stride: Any = 1,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        """Returns windows of `size` elements that lie `stride` apart. One starts every `shift`.

        A window has the form of an element, with a dataset in the place of each component.

        >>> windows = tf.data.Dataset.range(4).window(3, shift=1, drop_remainder=True)
        >>> [x.numpy().tolist() for x in windows.flat_map(lambda window: window.batch(3))]
        [[0, 1, 2], [1, 2, 3]]
        """
        lengths = {"size": size, "shift": size if shift is None else shift, "stride": stride}
        inputs = [int64(value, key) for key, value in lengths.items()]
        spec = nest.map_leaves(DatasetSpec, self._spec)
        drops = convert(drop_remainder, dtypes.bool_)
        return make("WindowDataset", spec, self, *inputs, drops, name=name)

    def unbatch(self, name: str | None = None) -> Dataset:
        """Returns the rows of each element."""
        if structure.has_ragged(self._spec):
            is_tuple = type(self._spec) is tuple
            return self.flat_map(
                lambda *x: Dataset.from_tensor_slices(x if is_tuple else x[0]), name
            )
        return make("UnbatchDataset", batching.row_spec(self._spec), self, name=name)

    def map(
        self,
        map_func: _Function,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        synchronous: bool | None = None,
        use_unbounded_threadpool: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """Applies a function to each element. Threads keep the order, unless `deterministic` is False."""
        if synchronous and num_parallel_calls is not None:
            raise ValueError("Pass `synchronous` or `num_parallel_calls`, but not both.")
        traced, spec = structure.trace_to_element("map_func", map_func, self._spec)
        inputs: list[Tensor | Dataset] = [self, *traced.external_captures]
        attrs: dict[str, Any] = {"f": traced.body(), "preserve_cardinality": True}
        if num_parallel_calls is None:
            attrs["force_synchronous"] = bool(synchronous)
            return make("MapDataset", spec, *inputs, name=name, **attrs)
        calls = int64(num_parallel_calls, "num_parallel_calls")
        return make(
            "ParallelMapDatasetV2",
            spec,
            *inputs,
            calls,
            name=name,
            deterministic=_order(deterministic),
            **attrs,
        )

    def _filter(self, op: str, predicate: _Function, name: str | None) -> Dataset:
        traced = structure.trace("predicate", predicate, self._spec, _as_predicate)
        return self._then(op, *traced.external_captures, name=name, predicate=traced.body())

    def filter(self, predicate: _Function, name: str | None = None) -> Dataset:
        """Returns the elements for which `predicate` holds."""
        return self._filter("FilterDataset", predicate, name)

    def take_while(self, predicate: _Function, name: str | None = None) -> Dataset:
        """Ends before the first element for which `predicate` fails."""
        return self._filter("TakeWhileDataset", predicate, name)

    def _flatten(
        self, op: str, map_func: _Function, settings: list[Any], name: str | None, **attrs: Any
    ) -> Dataset:
        def check(result: Any) -> Dataset:
            if not isinstance(result, Dataset):
                raise TypeError(f"`map_func` must return a Dataset, not a {type(result).__name__}.")
            return result

        traced = structure.trace("map_func", map_func, self._spec, check)
        inputs = [*traced.external_captures, *(int64(value, "a length") for value in settings)]
        return make(
            op,
            traced.structured_outputs.element_spec,
            self,
            *inputs,
            name=name,
            f=traced.body(),
            **attrs,
        )

    def flat_map(self, map_func: _Function, name: str | None = None) -> Dataset:
        """Makes a dataset of each element, and returns their elements in turn."""
        return self._flatten("FlatMapDataset", map_func, [], name)

    def interleave(
        self,
        map_func: _Function,
        cycle_length: Any = None,
        block_length: Any = None,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Makes a dataset of each element, and takes `block_length` from each of `cycle_length` in turn."""
        lengths = [
            AUTOTUNE if cycle_length is None else cycle_length,
            1 if block_length is None else block_length,
        ]
        if num_parallel_calls is None:
            return self._flatten("InterleaveDataset", map_func, lengths, name)
        settings = [*lengths, AUTOTUNE, AUTOTUNE, num_parallel_calls]
        return self._flatten(
            "ParallelInterleaveDatasetV4",
            map_func,
            settings,
            name,
            deterministic=_order(deterministic),
        )

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        """Returns `transformation_func(self)`."""
        result = transformation_func(self)
        if not isinstance(result, Dataset):
            raise TypeError(
                f"`transformation_func` must return a Dataset, not a {type(result).__name__}."
            )
        return result

    def reduce(self, initial_state: Any, reduce_func: _Function, name: str | None = None) -> Any:
        """Folds the elements into a state, with `reduce_func(state, element)`."""
        state = structure.to_tensors(initial_state)
        spec, before = structure.spec_of(state), None
        structure.require_dense(spec, "The state of reduce")
        while spec != before:  # Shapes are relaxed until the function keeps them.
            traced, result = structure.trace_to_element(
                "reduce_func", reduce_func, (spec, self._spec)
            )
            spec, before = (
                structure.merge(spec, result, common_shape, "The old and the new state"),
                spec,
            )
        tensors = nest.flatten(state)
        attrs = structure.attrs_of(spec) | {
            "f": traced.body(),
            "Tstate": [x.dtype._number for x in tensors],
        }
        inputs = func_graph.handles([self._variant, *tensors, *traced.external_captures])
        return structure.packer(spec)(_native.apply("ReduceDataset", inputs, attrs, name))


class DatasetSpec(TypeSpec):
    """Describes a dataset that is an element of another, or an argument of a function."""

    __slots__ = ("_element_spec",)

    def __init__(self, element_spec: Any, dataset_shape: Any = ()) -> None:
        if TensorShape(dataset_shape).rank != 0:
            raise NotImplementedError("DatasetSpec: a `dataset_shape` with axes is not supported.")
        self._element_spec = element_spec

    @staticmethod
    def from_value(value: Dataset) -> DatasetSpec:
        return DatasetSpec(value.element_spec)

    @property
    def element_spec(self) -> Any:
        return self._element_spec

    def _template(self) -> Any:
        variant: Any = TensorSpec([], dtypes.variant)
        return Dataset(variant, self._element_spec)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DatasetSpec) and self._element_spec == other._element_spec

    def __hash__(self) -> int:
        return hash(tuple(nest.flatten(self._element_spec)))

    def __repr__(self) -> str:
        return f"DatasetSpec({self._element_spec!r}, TensorShape([]))"


def Counter(start: Any = 0, step: Any = 1, dtype: Any = dtypes.int64) -> Dataset:
    """The older name of `Dataset.counter`."""
    return Dataset.counter(start, step, dtype)


def from_list(elements: list[Any], name: str | None = None) -> Dataset:
    """Returns a dataset of these elements, whose shapes may differ."""
    if not isinstance(elements, list) or not elements:
        raise ValueError("`elements` must be a list that is not empty.")
    converted = [structure.to_tensors(element) for element in elements]
    specs = map(structure.spec_of, converted)
    spec = functools.reduce(lambda a, b: structure.merge(a, b, common_shape, "The elements"), specs)
    parts = [part for element in converted for part in structure.components(element, spec)]
    return make("ListDataset", spec, *parts, name=name)
