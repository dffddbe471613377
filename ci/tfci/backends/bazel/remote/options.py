"""What Bazel is told of a remote server. It holds no secret: see `credentials`."""

from __future__ import annotations

from pathlib import Path

from tfci.backends.bazel.remote import Remote, grpc_log
from tfci.backends.bazel.version import ChosenBazel

_REMOTE_JOBS = 32
RBE_BASE = [
    "--remote_download_toplevel",
    # Tests need this machine: the locked Python, the installed wheel, a GPU.
    "--strategy=TestRunner=sandboxed,local",
]
"""The config `rbe_base`, which is also safe when the executor is down. A project may add to it."""


def bazel_options(
    remote: Remote, helper: Path, bazel: ChosenBazel, *, jobs: int, jobs_are_fixed: bool
) -> list[str]:
    options = [
        f"--remote_cache={remote.cache.url}",
        f"--{'' if remote.push else 'no'}remote_upload_local_results",
    ]
    if remote.instance:
        options.append(f"--remote_instance_name={remote.instance}")
    if not remote.executor:
        # A cache that fails must cost little, and not end the build. An executor gets no such
        # fallback: Bazel would take it without a word, even for a wrong token.
        options += ["--remote_local_fallback", "--remote_retries=2"]
        options.append("--experimental_circuit_breaker_strategy=failure")
        if bazel.at_least(8, 5, 1):  # Without it, a cache that fails at the start ends the build.
            options.append("--incompatible_remote_local_fallback_for_remote_cache")
            options.append(f"{grpc_log.OPTION}{helper.with_name('cache-calls.log')}")
    else:
        options.append(f"--remote_executor={remote.executor.url}")
        if not jobs_are_fixed:
            options += [f"--jobs={max(jobs, _REMOTE_JOBS)}", f"--local_resources=cpu={jobs}"]
    if remote.headers:
        hosts = dict.fromkeys(endpoint.host for endpoint in remote.endpoints)
        options += [f"--credential_helper={host}={helper}" for host in hosts]
        options.append("--credential_helper_cache_duration=1s")  # The server outlives the run.
    return options
