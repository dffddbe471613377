"""The locked toolchain: groups of conda-forge and PyPI packages, each in a folder of its own."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Mapping

from tfci.base.cache import Cache, is_marked
from tfci.base.text import count, one_line
from tfci.toolchain.lock import Lock
from tfci.toolchain.site import Site


def python_group(version: str, *, tests: bool = False) -> str:
    """Return the group with Python `version` alone, or with the pinned test packages as well."""
    return f"py{version.replace('.', '')}{'-test' if tests else ''}"


class Toolchain(Site):
    """Installs groups on demand. Close it to let `clean` have them."""

    def __init__(
        self,
        lock: Lock,
        cache: Cache,
        *,
        channel: str,
        environ: Mapping[str, str],
        need_packages: Callable[[], None],
    ) -> None:
        super().__init__(lock, cache, channel=channel, environ=environ)
        self.need_packages = need_packages
        self._in_use = contextlib.ExitStack()

    def with_lock(self, lock: Lock) -> Toolchain:
        return Toolchain(
            lock,
            self.cache,
            channel=self.channel,
            environ=self.environ,
            need_packages=self.need_packages,
        )

    def ensure(self, *groups: str) -> list[str]:
        """Install what is missing or damaged of `groups`, and return the names of those."""
        self.cache.create()
        for group in groups:
            self._in_use.enter_context(self.cache.using(self.prefix(group)))
        missing = self.missing(groups)
        for group in missing:
            self._tell_damage(group)
        if missing:
            self.need_packages()
            from tfci.toolchain.install import install  # It needs py-rattler.

            self.ensure(*{self.lock.installer(n) for n in missing if self.lock.installer(n) != n})
            install(self, missing)
        for group in groups:
            with contextlib.suppress(OSError):
                os.utime(self.prefix(group))  # The size cap drops the least recently used first.
        return missing

    def _tell_damage(self, group: str) -> None:
        if is_marked(self.prefix(group)) and (lost := self.lost(group)):
            example = one_line(str(self.prefix(group) / lost[0]))
            print(
                f"The toolchain group {group} is damaged, and is installed again. "
                f"It lacks {count(len(lost), 'file')}, starting with {example}.",
                file=sys.stderr,
            )

    def close(self) -> None:
        self._in_use.close()
