"""For the names that Keras imports or tests against, though their features are missing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn


def members(module: str, advice: str) -> Callable[[str], NoReturn]:
    """Returns the `__getattr__` of a module that has nothing."""

    def refuse(name: str) -> NoReturn:
        raise AttributeError(f"{module}.{name} is not supported. {advice}")

    return refuse


def kind(path: str, advice: str) -> type:
    """Returns a class of which nothing is an instance."""

    def refuse(cls: type, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"{path} is not supported. {advice}")

    return type(path.rpartition(".")[2], (), {"__new__": refuse})
