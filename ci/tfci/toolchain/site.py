"""Where each group of a lock lies, and where its packages come from."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from tfci.base import contents
from tfci.base.cache import Cache
from tfci.toolchain.lock import Lock


class Site:
    def __init__(
        self, lock: Lock, cache: Cache, *, channel: str, environ: Mapping[str, str]
    ) -> None:
        self.lock = lock
        self.cache = cache
        self.channel = channel
        self.environ = environ
        self._prefixes: dict[str, Path] = {}

    def prefix(self, group: str) -> Path:
        """Return where `group` is or will be. The name changes whenever its contents would."""
        if group not in self._prefixes:
            self._prefixes[group] = self.cache.toolchains / f"{group}-{self.lock.digest(group)}"
        return self._prefixes[group]

    def missing(self, groups: Iterable[str]) -> list[str]:
        """Return those that are not installed, or have lost a file."""
        return [group for group in sorted(set(groups)) if self.lost(group)]

    def lost(self, group: str) -> list[str]:
        prefix = self.prefix(group)
        if contents.is_unlisted(prefix):
            with contextlib.suppress(OSError):  # The cache may be read-only.
                contents.record(prefix, expected=self._conda_files(group))
        return contents.lost(prefix)

    def _conda_files(self, group: str) -> Iterator[str]:
        """Yield what the group's own records say was installed."""
        for package in self.lock.group(group).packages:
            record = f"conda-meta/{package.stem}.json"
            yield record
            with contextlib.suppress(OSError, ValueError, KeyError):
                files = json.loads((self.prefix(group) / record).read_bytes())["files"]
                # pip may since have put another version of a Python package in its place.
                yield from (path for path in files if "/site-packages/" not in path)
