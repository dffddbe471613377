"""What Bazel is told of a remote server. It holds no secret: see `credentials`."""

from __future__ import annotations

from pathlib import Path

from tfci._remote import Remote

_REMOTE_JOBS = 32
RBE_BASE = [
    "--remote_download_toplevel",
    # Tests need this machine: the locked Python, the installed wheel, a GPU.
    "--strategy=TestRunner=sandboxed,local",
]
"""The config `rbe_base`, which is also safe when the executor is down. A project may add to it."""


def bazel_options(remote: Remote, helper: Path, *, jobs: int, jobs_are_fixed: bool) -> list[str]:
    options = [
        f"--remote_cache={remote.cache.url}",
        f"--{'' if remote.push else 'no'}remote_upload_local_results",
        # A server that fails in the middle of a build must cost little, and not end it.
        "--remote_local_fallback",
        "--remote_retries=2",
        "--experimental_circuit_breaker_strategy=failure",
    ]
    if remote.instance:
        options.append(f"--remote_instance_name={remote.instance}")
    if remote.executor:
        options.append(f"--remote_executor={remote.executor.url}")
        options.append("--remote_local_fallback_strategy=sandboxed")
        if not jobs_are_fixed:
            options += [f"--jobs={max(jobs, _REMOTE_JOBS)}", f"--local_resources=cpu={jobs}"]
    if remote.headers:
        hosts = dict.fromkeys(endpoint.host for endpoint in remote.endpoints)
        options += [f"--credential_helper={host}={helper}" for host in hosts]
        options.append("--credential_helper_cache_duration=1s")  # The server outlives the run.
    return options
