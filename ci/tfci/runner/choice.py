"""Which engine a run got, as its record and its receipts tell it."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(kw_only=True)
class EngineRecord:
    name: str = "none"
    """docker, podman, locked-podman or host; none if the run ended before one was chosen."""
    image: str = ""
    failures: dict[str, str] = field(default_factory=dict)
    """Why each engine that was tried first could not be used."""

    @property
    def fell_back(self) -> bool:
        """Whether the run left the container without being asked to."""
        return self.name == "host" and bool(self.failures)
