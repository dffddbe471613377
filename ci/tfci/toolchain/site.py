"""Where each group of a lock lies, and where its packages come from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from tfci.base.cache import Cache, is_complete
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
        return [group for group in sorted(set(groups)) if not is_complete(self.prefix(group))]
