"""Where a checkout's Bazel server keeps its state, and how it is ended."""

from __future__ import annotations

from pathlib import Path

from tfci.runner.agent import stop_daemon
from tfci.runner.runner import Daemon


def output_base(work: Path, engine: str) -> Path:
    """Each engine has its own: a Bazel server cannot be reached from another's namespaces."""
    return work / engine / "bazel"


def daemon(work: Path, engine: str) -> Daemon:
    base = output_base(work, engine)
    return Daemon(str(base / "server" / "server.pid.txt"), f"--output_base={base}")


def stop_on_host(work: Path) -> None:
    stop_daemon(*daemon(work, "host"))


def remove_links(checkout: Path, work: Path) -> None:
    """Remove the checkout's `bazel-*` links that lead into `work`."""
    for link in checkout.glob("bazel-*"):
        if link.is_symlink() and link.readlink().is_relative_to(work):
            link.unlink()
