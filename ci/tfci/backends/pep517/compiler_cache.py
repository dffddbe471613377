"""The ccache that all checkouts share. inside/compilers.py has the settings that keep it exact."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.pep517.inside.request import Exchange
from tfci.engine.step import Work
from tfci.settings import Settings


@dataclass(frozen=True)
class CompilerCache:
    folder: Path
    size_limit: int

    @classmethod
    def of(cls, settings: Settings) -> CompilerCache | None:
        general = settings.general
        if not general.compiler_cache_size_limit:
            return None
        # A release takes only what a release has made. No other run's container sees that.
        kind = "release" if general.release else "everyday"
        return cls(settings.cache.ccache / kind, general.compiler_cache_size_limit)

    def variables(self, work: Work) -> dict[str, str]:
        self.folder.mkdir(parents=True, exist_ok=True)
        os.utime(self.folder)  # The cache's size limit drops the least recently used first.
        kibibytes = -(-self.size_limit // 1024)
        variables = {"CCACHE_DIR": str(self.folder), "CCACHE_MAXSIZE": f"{kibibytes}KiB"}
        if work.is_forced:
            variables["CCACHE_RECACHE"] = "1"
        return variables


def count_hits(work: Work, exchange: Exchange) -> None:
    """Put into the run's totals how many sources were compiled, and how many the cache had."""
    if exchange.cache_log.exists():
        events = exchange.cache_log.read_bytes().splitlines()
        work.stats.cache_hits += events.count(b"preprocessed_cache_hit")
        work.stats.executed += events.count(b"cache_miss") + events.count(b"recache")
