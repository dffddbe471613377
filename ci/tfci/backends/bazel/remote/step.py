"""The step that tries the server, and turns the run into a local one if it is down."""

from __future__ import annotations

import urllib.request
from collections.abc import Mapping

from tfci.backends.bazel.remote import Endpoint, configured, unavailable
from tfci.base.errors import UsageError
from tfci.engine import Command, Step
from tfci.engine.job import Job
from tfci.runner.launcher import write_launcher
from tfci.runner.layout import Layout

_SECONDS = 5
_TIMED_OUT = 124


def steps(layout: Layout) -> list[Step]:
    remote = configured(layout.settings)
    if remote is None:
        return []
    if remote.executor and "cc" in layout.groups and not layout.uses_glue:
        raise UsageError(
            "This workspace finds the locked compiler by a path that a remote worker does not have.",
            hint="Call tfci_workspace() in WORKSPACE, or register a toolchain of your own and take "
            "`cc` out of TFCI_TOOLCHAIN_GROUPS.",
        )
    environ = layout.toolchain.environ
    probes = {e: _probe(e) for e in remote.endpoints if not _is_proxied(e, environ)}

    def action(job: Job) -> None:
        job.record.note = remote.describe()
        for endpoint, command in probes.items():
            if status := job.attempt(command):
                said = job.log.tail.strip().partition("\n")[0].rpartition(": ")[2]
                cause = f"no answer in {_SECONDS} s" if status == _TIMED_OUT else said
                runner = job.run.runner
                write_launcher(layout, runner.engine, runner.env, jobs=runner.jobs, offline=True)
                job.record.note = "down; building locally"
                job.report(
                    [unavailable(f"{endpoint.url} is down ({cause}), so this build is local.")]
                )
                return

    does = f"{remote.describe()}; build locally if that is down"
    return [Step(name="remote", does=does, commands=[*probes.values()], action=action)]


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
    return not urllib.request.proxy_bypass_environment(endpoint.host, {"no": direct})  # type: ignore[attr-defined]
