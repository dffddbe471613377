"""tf.lookup: tables from strings or integers to scalars."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, errors, scopes
from tensorflow.python.framework.overloads import Ragged
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_to_tensor
from tensorflow.python.framework.trackable import Saveable, Trackable
from tensorflow.python.ops import array_ops, math_ops, string_ops
from tensorflow.python.ops.resources import Asset, TrackableResource
from tensorflow.python.ops.sparse_ops import SparseTensor


class TextFileIndex:
    """Where a key or a value comes from, other than a column of the line."""

    WHOLE_LINE = -2
    LINE_NUMBER = -1


class _Typed:
    _key_dtype: dtypes.DType
    _value_dtype: dtypes.DType

    @property
    def key_dtype(self) -> dtypes.DType:
        """The type of the keys."""
        return self._key_dtype

    @property
    def value_dtype(self) -> dtypes.DType:
        """The type of the values."""
        return self._value_dtype


class KeyValueTensorInitializer(_Typed, Trackable):
    """Fills a table from a vector of keys and one of values."""

    def __init__(
        self,
        keys: Any,
        values: Any,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        with scopes.init_scope():
            self._keys = convert_to_tensor(keys, key_dtype)
            self._values = convert_to_tensor(values, value_dtype)
        self._key_dtype, self._value_dtype = self._keys.dtype, self._values.dtype

    def initialize(self, table: Any) -> None:
        """Fills `table`."""
        scopes.run_op("LookupTableImportV2", (table.resource_handle, self._keys, self._values))


class TextFileInitializer(_Typed, Trackable):
    """Fills a table from the lines of a file. An index is a column's, or a `TextFileIndex`."""

    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
        value_index_offset: int = 0,
    ) -> None:
        if min(key_index, value_index) < TextFileIndex.WHOLE_LINE:
            raise ValueError("`key_index` and `value_index` must be columns, or a TextFileIndex.")
        if vocab_size is not None and vocab_size <= 0:
            raise ValueError(f"`vocab_size` must be positive, not {vocab_size}.")
        self._key_dtype, self._value_dtype = map(dtypes.as_dtype, (key_dtype, value_dtype))
        self._filename = filename if isinstance(filename, Asset) else Asset(filename)
        self._key_index, self._value_index = key_index, value_index
        self._vocab_size, self._delimiter = vocab_size or -1, delimiter
        self._offset = value_index_offset

    def initialize(self, table: Any) -> None:
        """Fills `table`."""
        scopes.run_op(
            "InitializeTableFromTextFileV2",
            (table.resource_handle, self._filename.asset_path),
            key_index=self._key_index,
            value_index=self._value_index,
            vocab_size=self._vocab_size,
            delimiter=self._delimiter,
            offset=self._offset,
        )


def _on_values(function: Callable[[Tensor], Tensor], keys: Any, dtype: dtypes.DType) -> Any:
    """Applies `function` to dense keys, or to the values of sparse or ragged ones."""
    if isinstance(keys, SparseTensor):
        return keys.with_values(_on_values(function, keys.values, dtype))
    if isinstance(keys, Ragged):
        return keys.with_flat_values(_on_values(function, keys.flat_values, dtype))
    if isinstance(keys, Tensor) and keys.dtype is not dtype:
        raise TypeError(f"The table's keys are {dtype.name}, but these are {keys.dtype.name}.")
    return function(convert(keys, dtype))


class _HashTable(_Typed, TrackableResource):
    _op: str

    def _start(self, key_dtype: Any, value_dtype: Any, default_value: Any, name: str) -> None:
        if not scopes.executing_eagerly_outside_functions():
            raise NotImplementedError("A lookup table is not supported in a tf.Graph.")
        self._key_dtype, self._value_dtype = map(dtypes.as_dtype, (key_dtype, value_dtype))
        self._name = name
        # In a session, and in TensorFlow, tables of the same name are one.
        self._shared_name = f"table_{uuid.uuid4().hex}"
        with scopes.init_scope():
            self._default_value = convert_to_tensor(default_value, self._value_dtype)
            if self._default_value.shape.rank != 0:
                raise NotImplementedError("A table whose values are not scalars is not supported.")
            _ = self.resource_handle
            self._initialize()

    def _create_resource(self) -> Tensor:
        key, value = self._key_dtype._number, self._value_dtype._number
        return apply(self._op, shared_name=self._shared_name, key_dtype=key, value_dtype=value)

    def _find(self, keys: Any, default: Tensor, name: str | None) -> Any:
        def find(dense: Tensor) -> Tensor:
            return apply("LookupTableFindV2", self.resource_handle, dense, default, name=name)

        return _on_values(find, keys, self._key_dtype)

    @property
    def name(self) -> str:
        """The name that it was given."""
        return self._name

    def size(self, name: str | None = None) -> Tensor:
        """Returns the number of keys."""
        return apply("LookupTableSizeV2", self.resource_handle, name=name)

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """Returns a vector of all keys, and one of their values."""
        types = {"Tkeys": self._key_dtype._number, "Tvalues": self._value_dtype._number}
        keys, values = array_ops.apply_all(
            "LookupTableExportV2", self.resource_handle, name=name, **types
        )
        return keys, values


class StaticHashTable(_HashTable):
    """A table that an initializer fills once. A key that it lacks gives `default_value`.

    >>> ids = tf.lookup.KeyValueTensorInitializer(["a", "b"], [7, 8])
    >>> tf.lookup.StaticHashTable(ids, -1).lookup(tf.constant(["b", "c"])).numpy().tolist()
    [8, -1]
    """

    _op = "HashTableV2"

    def __init__(
        self,
        initializer: Any,
        default_value: Any,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        del experimental_is_anonymous  # Every table ends with its last handle.
        self._initializer = initializer
        types = initializer.key_dtype, initializer.value_dtype
        self._start(*types, default_value, name or "hash_table")

    def _initialize(self) -> object:
        return self._initializer.initialize(self)

    @property
    def default_value(self) -> Tensor:
        """The value of a key that it lacks."""
        return self._default_value

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Returns the value of each key, in a dense, sparse or ragged tensor like `keys`."""
        return self._find(keys, self._default_value, name)

    def __getitem__(self, keys: Any) -> Any:
        return self.lookup(keys)


class StaticVocabularyTable(_Typed, Trackable):
    """A table of ids. A key that it lacks is hashed to one of the ids that follow its own."""

    def __init__(
        self,
        initializer: Any,
        num_oov_buckets: int,
        lookup_key_dtype: Any = None,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        if num_oov_buckets <= 0:
            raise ValueError(f"`num_oov_buckets` must be positive, not {num_oov_buckets}.")
        if initializer is not None and initializer.value_dtype is not dtypes.int64:
            raise TypeError(f"The values must be int64, not {initializer.value_dtype.name}.")
        own_dtype = dtypes.string if initializer is None else initializer.key_dtype
        self._key_dtype, self._value_dtype = (
            dtypes.as_dtype(lookup_key_dtype or own_dtype),
            dtypes.int64,
        )
        self._table = None if initializer is None else StaticHashTable(initializer, -1, name)
        self._buckets = num_oov_buckets

    def size(self, name: str | None = None) -> Tensor:
        """Returns the number of ids, with those for unknown keys."""
        own = convert(0, dtypes.int64) if self._table is None else self._table.size()
        return math_ops.add(own, self._buckets, name)

    def _ids(self, keys: Tensor) -> Tensor:
        texts = keys if keys.dtype is dtypes.string else string_ops.as_string(keys)
        buckets: Tensor = string_ops.to_hash_bucket_fast(texts, self._buckets)
        if self._table is None:
            return buckets
        ids = self._table.lookup(math_ops.cast(keys, self._table.key_dtype))
        is_known = apply("NotEqual", ids, self._table.default_value)
        return apply("SelectV2", is_known, ids, buckets + self._table.size())

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Returns the id of each key, in a dense, sparse or ragged tensor like `keys`."""
        return _on_values(self._ids, keys, self._key_dtype)

    def __getitem__(self, keys: Any) -> Any:
        return self.lookup(keys)


class MutableHashTable(_HashTable, Saveable):
    """A table that can be changed. Checkpoints and SavedModels hold its contents."""

    _op = "MutableHashTableV2"
    _state_name = "table"

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        name: str = "MutableHashTable",
        checkpoint: bool = True,
        experimental_is_anonymous: bool = False,
    ) -> None:
        errors.reject_unsupported("MutableHashTable", checkpoint=not checkpoint)
        del experimental_is_anonymous  # Every table ends with its last handle.
        self._start(key_dtype, value_dtype, default_value, name)

    def lookup(self, keys: Any, dynamic_default_values: Any = None, name: str | None = None) -> Any:
        """Returns the value of each key. `dynamic_default_values` may have a default for each."""
        if dynamic_default_values is None:
            return self._find(keys, self._default_value, name)
        return self._find(keys, convert(dynamic_default_values, self._value_dtype), name)

    def __getitem__(self, keys: Any) -> Any:
        return self.lookup(keys)

    def insert(self, keys: Any, values: Any, name: str | None = None) -> Any:
        """Sets the values of some keys."""
        inputs = convert(keys, self._key_dtype), convert(values, self._value_dtype)
        return scopes.run_op("LookupTableInsertV2", (self.resource_handle, *inputs), name)

    def remove(self, keys: Any, name: str | None = None) -> Any:
        """Removes those of the keys that it has."""
        inputs = self.resource_handle, convert(keys, self._key_dtype)
        return scopes.run_op("LookupTableRemoveV2", inputs, name)

    def _save_parts(self) -> dict[str, Tensor]:
        return dict(zip(("-keys", "-values"), self.export(), strict=True))

    def _prepare_restore(self, *saved: Tensor) -> Callable[[], object]:
        keys, values = saved
        fits = (keys.dtype, values.dtype) == (self._key_dtype, self._value_dtype)
        if not fits or not keys.shape.is_compatible_with(values.shape):
            message = f"a table from {keys.dtype.name} to {values.dtype.name} does not fit this one"
            raise errors.InvalidArgumentError(None, None, message)
        return lambda: scopes.run_op("LookupTableImportV2", (self.resource_handle, keys, values))
