"""The versioned JSON files that users keep (locks, run records, receipts), as dataclasses."""

from __future__ import annotations

import dataclasses
import functools
import json
import types
import typing
from pathlib import Path
from typing import Any, Literal, TypeVar

from tfci.base.errors import UsageError
from tfci.base.sizes import format_size

_T = TypeVar("_T")
MAX_BYTES = 256 << 20


def with_an_item_a_line(document: dict[str, Any]) -> str:
    """Return a large document, which may hold dataclasses, as JSON that people can still read.

    With `indent`, json would leave its C encoder, and take five times as long.
    """
    encode = json.JSONEncoder(default=vars).encode
    fields = []
    for name, value in document.items():
        if value and isinstance(value, list):
            text = "[\n  " + ",\n  ".join(map(encode, value)) + "\n ]"
        else:
            text = encode(value)
        fields.append(f" {encode(name)}: {text}")
    return "{\n" + ",\n".join(fields) + "\n}\n"


def read_versioned(path: Path, cls: type[_T], *, what: str, version: int) -> _T:
    """Return the file as `cls`. Unknown keys are ignored, so a newer tfci may add fields."""
    restore = f"Restore the {what} from where it came from, or make it again."
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {format_size(MAX_BYTES)}")
        if not path.is_file():
            raise ValueError("it is not a regular file")
        data = json.loads(path.read_bytes())
        found = data.get("schema_version") if isinstance(data, dict) else None
        if not isinstance(found, int) or found < 1:
            raise ValueError("it has no schema_version")
        if found > version:
            raise UsageError(
                f"{path} is a {what} of version {found}; this tfci reads up to version {version}.",
                hint="Upgrade tfci.",
            )
        return convert(data, cls)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.", hint=restore) from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a valid {what}: {error}.", hint=restore) from error


def convert(data: object, cls: type[_T]) -> _T:
    """Return JSON-like data as the dataclass `cls`, or raise `ValueError`."""
    return typing.cast(_T, _convert(data, cls, "the file"))


@functools.cache
def _field_types(cls: type) -> dict[str, Any]:
    return typing.get_type_hints(cls)


@functools.cache
def _required_fields(cls: type) -> list[str]:
    return [
        field.name
        for field in dataclasses.fields(cls)
        if field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
    ]


def _convert(value: Any, kind: Any, place: str) -> Any:
    if kind is str and type(value) is str:  # Nearly all of a lock, which every run reads.
        return value
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _convert(value, arguments[0], place)
    if origin is Literal and value in arguments:
        return value
    if origin is list and isinstance(value, list):
        return [_convert(item, arguments[0], place) for item in value]
    if origin is tuple and isinstance(value, list):
        return tuple(_convert(item, arguments[0], place) for item in value)
    if kind is Path and isinstance(value, str):
        return Path(value)
    if origin is dict and isinstance(value, dict):
        return {key: _convert(item, arguments[1], key) for key, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(value, dict):
        fields = {
            name: _convert(value[name], field_type, name)
            for name, field_type in _field_types(kind).items()
            if name in value
        }
        if missing := [name for name in _required_fields(kind) if name not in fields]:
            raise ValueError(f"{place} lacks {' and '.join(missing)}")
        return kind(**fields)
    if kind in (int, float):
        # NaN and numbers past 64 bits would only fail later, in whatever formats them.
        if type(value) in (int, kind) and abs(value) < 2**64:
            return value
    elif type(value) is kind:
        return value
    raise ValueError(f"{place} has the unexpected value {json.dumps(value)[:60]}")
