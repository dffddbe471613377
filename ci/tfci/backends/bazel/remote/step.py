"""The step that tries the server, and turns the run into a local one if it is down."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tfci.backends.bazel.launcher import write_launcher
from tfci.backends.bazel.remote import Endpoint, configured, unavailable
from tfci.backends.bazel.workspace import Workspace
from tfci.base.errors import UsageError
from tfci.engine.command import Command
from tfci.engine.plan import Plan
from tfci.engine.step import Reuse, Step, Work

_SECONDS = 5
_TIMED_OUT = 124


def add_remote_step(plan: Plan, workspace: Workspace) -> None:
    remote = configured(workspace.layout.settings)
    if remote is None:
        return
    if remote.executor and workspace.detects_compiler:
        raise UsageError(
            "This workspace finds the locked compiler by a path that a remote worker does not have.",
            hint="Use tfci's rules (docs/bazel-rules.md), or register a toolchain of your own and "
            "take `cc` out of TFCI_TOOLCHAIN_GROUPS.",
        )
    environ = workspace.layout.toolchain.environ
    direct = [endpoint for endpoint in remote.endpoints if not _is_proxied(endpoint, environ)]
    step = TryRemote(workspace, direct, remote.describe())
    plan.first("remote", f"{remote.describe()}; build locally if that is down", step)


@dataclass(frozen=True)
class TryRemote(Step[None]):
    reuse = Reuse.NEVER

    workspace: Workspace
    endpoints: Sequence[Endpoint]
    purpose: str

    def commands(self) -> Sequence[Command]:
        return [_probe(endpoint) for endpoint in self.endpoints]

    def run(self, work: Work) -> None:
        work.account.note = self.purpose
        for endpoint in self.endpoints:
            if status := work.attempt(_probe(endpoint)):
                said = work.log.tail.strip().partition("\n")[0].rpartition(": ")[2]
                cause = f"no answer in {_SECONDS} s" if status == _TIMED_OUT else said
                write_launcher(self.workspace, work.runner, offline=True)
                work.account.note = "down; building locally"
                message = f"{endpoint.url} is down ({cause}), so this build is local."
                work.report([unavailable(message)])
                return


def _probe(endpoint: Endpoint) -> Command:
    """It runs in the build environment, whose network may not be the host's."""
    connect = f": </dev/tcp/{endpoint.host}/{endpoint.port}"
    return Command(["timeout", str(_SECONDS), "bash", "-c", connect])


def _is_proxied(endpoint: Endpoint, environ: Mapping[str, str]) -> bool:
    """Behind a proxy only Bazel can tell whether the server is up."""
    proxy, direct = (
        environ.get(n) or environ.get(n.upper(), "") for n in ("https_proxy", "no_proxy")
    )
    if not proxy or endpoint.host in ("localhost", "::1") or endpoint.host.startswith("127."):
        return False
    import urllib.request  # With ssl and email, it would slow the start of every run.

    return not urllib.request.proxy_bypass_environment(endpoint.host, {"no": direct})  # type: ignore[attr-defined]
