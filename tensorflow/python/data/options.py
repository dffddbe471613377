"""tf.data.Options."""

from __future__ import annotations

import enum
import functools
from typing import Any, ClassVar

from tensorflow.python.framework import logger


class AutoShardPolicy(enum.IntEnum):
    """How a strategy divides a dataset among its workers. The default strategy has only one."""

    OFF = -1
    AUTO = 0
    FILE = 1
    DATA = 2
    HINT = 3


class ExternalStatePolicy(enum.Enum):
    """What to do on saving an iterator that has a state outside it. Here that always fails."""

    WARN = 0
    IGNORE = 1
    FAIL = 2


class _Group:
    """Named settings, each of a fixed type, or else groups of them."""

    _TYPES: ClassVar[dict[str, type]]
    _DEFAULTS: ClassVar[dict[str, Any]] = {}

    def __init__(self) -> None:
        vars(self)["_frozen"] = False
        for name, kind in self._TYPES.items():
            vars(self)[name] = kind() if issubclass(kind, _Group) else self._DEFAULTS.get(name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"tf.data.Options: `{name}` is not supported. Here there are {', '.join(self._TYPES)}."
        )

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._TYPES:
            self.__getattr__(name)
        if self._frozen:
            raise ValueError("A dataset's options cannot be changed. Use dataset.with_options.")
        kind = self._TYPES[name]
        if not isinstance(value, kind):
            raise TypeError(f"The option `{name}` must be a {kind.__name__}, not {value!r}.")
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return all(getattr(self, name) == getattr(other, name) for name in self._TYPES)

    def _take_from(self, other: _Group) -> None:
        """Takes over each setting of `other` that is not its default."""
        for name in self._TYPES:
            value = getattr(other, name)
            if isinstance(value, _Group):
                getattr(self, name)._take_from(value)
            elif value != self._DEFAULTS.get(name):
                vars(self)[name] = value

    def _freeze(self) -> None:
        vars(self)["_frozen"] = True
        for value in vars(self).values():
            if isinstance(value, _Group):
                value._freeze()


class AutotuneOptions(_Group):
    _TYPES: ClassVar = {"enabled": bool}


class DistributeOptions(_Group):
    _TYPES: ClassVar = {"auto_shard_policy": AutoShardPolicy}
    _DEFAULTS: ClassVar = {"auto_shard_policy": AutoShardPolicy.AUTO}


class OptimizationOptions(_Group):
    _TYPES: ClassVar = {"apply_default_optimizations": bool}


class ThreadingOptions(_Group):
    _TYPES: ClassVar = {"max_intra_op_parallelism": int, "private_threadpool_size": int}


class Options(_Group):
    """Settings for `Dataset.with_options`. None of them changes the elements.

    >>> options = tf.data.Options()
    >>> options.deterministic = False
    >>> tf.data.Dataset.range(3).with_options(options).batch(2).options().deterministic
    False
    """

    _TYPES: ClassVar = {
        "autotune": AutotuneOptions,
        "deterministic": bool,
        "experimental_distribute": DistributeOptions,
        "experimental_external_state_policy": ExternalStatePolicy,
        "experimental_optimization": OptimizationOptions,
        "threading": ThreadingOptions,
    }

    def __getattr__(self, name: str) -> Any:
        if name in _OLDER_NAMES:
            return getattr(self, _OLDER_NAMES[name])
        return super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(_OLDER_NAMES.get(name, name), value)

    def merge(self, options: Options) -> Options:
        """Returns the settings of both. Where both have one, that of `options` holds."""
        if not isinstance(options, Options):
            raise TypeError(f"`options` must be a tf.data.Options, not a {type(options).__name__}.")
        merged = Options()
        merged._take_from(self)
        merged._take_from(options)
        return merged


_OLDER_NAMES = {
    "experimental_deterministic": "deterministic",
    "experimental_threading": "threading",
}


def of_dataset(parts: list[Options]) -> Options:
    """The options of a dataset that is made from datasets with these. They cannot be changed."""
    merged = functools.reduce(Options.merge, parts, Options())
    merged._freeze()
    return merged


NO_OPTIONS = of_dataset([])


def report_limits(options: Options) -> None:
    """The other settings only permit something, but these ask for what the runtime cannot do."""
    for name in ThreadingOptions._TYPES:
        if getattr(options.threading, name):
            logger.warn_once(
                f"tf.data.Options: threading.{name} has no effect, as all pipelines share one pool. "
                "Set its size with tf.config.threading.set_intra_op_parallelism_threads."
            )
