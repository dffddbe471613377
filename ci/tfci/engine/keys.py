"""A step's key: the hash of its fields, of the results that they name, and of tfci itself."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import hashlib
import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tfci.base import resources
from tfci.base.files import hash_tree, sha256_file
from tfci.engine.graph import Maybe, Output


@dataclass(frozen=True)
class InputFile:
    """A file of the user's that a step reads. Its content, or its absence, is part of the key."""

    path: Path


def key_of(value: object, results: Mapping[Output[object], object]) -> str:
    described = [tfci_itself(), _describe(value, results)]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()


def _describe(value: object, results: Mapping[Output[object], object]) -> object:
    """Return JSON-like data in which no two different values look the same."""
    if isinstance(value, Maybe):
        return ["maybe", _describe(results.get(value.output), results)]
    if isinstance(value, Output):
        return ["output", _describe(results.get(value), results)]
    if isinstance(value, InputFile):
        return ["file", str(value.path), value.path.is_file() and sha256_file(value.path)]
    if isinstance(value, (tuple, list)):
        return ["list", *(_describe(item, results) for item in value)]
    if isinstance(value, Mapping):
        return ["mapping", *([name, _describe(item, results)] for name, item in value.items())]
    if dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        return [type(value).__module__, type(value).__qualname__, _describe(fields, results)]
    return repr(value)


@functools.cache
def tfci_itself() -> object:
    """The code that judges, with the versions of the Python and the libraries that it uses."""
    libraries = []
    for folder in sys.path:
        with contextlib.suppress(OSError):
            libraries += [name for name in os.listdir(folder) if name.endswith(".dist-info")]
    return hash_tree(resources.PACKAGE), sys.version_info[:2], sorted(libraries)
