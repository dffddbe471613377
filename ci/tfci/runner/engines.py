"""The container engines, and how each must be called."""

from __future__ import annotations

import json
import os
import resource
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base.errors import MachineError
from tfci.base.process import capture
from tfci.runner import podman
from tfci.runner.arguments import cdi_devices
from tfci.toolchain import Toolchain

ENGINE_ORDER = ("docker", "podman", "locked-podman")


@dataclass(frozen=True)
class Engine:
    name: str
    argv: list[str]
    env: Mapping[str, str]
    build_options: list[str] = field(default_factory=list)

    def call(
        self,
        *arguments: str | Path,
        timeout: float = 60,
        cwd: Path | None = None,
        feed: bytes = b"",
    ) -> str:
        what = f"`{self.name} {arguments[0]}`"
        argv = [*self.argv, *arguments]
        text = feed.decode(errors="surrogateescape")  # `capture` turns it into the same bytes.
        return capture(argv, what=what, env=self.env, timeout=timeout, cwd=cwd, feed=text).strip()

    def gpu_options(self, requests: Sequence[str]) -> list[str]:
        """Podman 4 ignores `--gpus`, and Podman 5 does not read Docker's forms of its value."""
        if self.name == "docker":
            return [f"--gpus={request}" for request in requests]
        return [f"--device={name}" for request in requests for name in cdi_devices(request)]

    def run_options(self) -> list[str]:
        """Return the options that make a container's files belong to the caller, and let it start."""
        caller = f"--user={os.getuid()}:{os.getgid()}"
        if self.name == "docker":
            security = self.call("info", "--format={{json .SecurityOptions}}", timeout=20)
            # In a rootless engine, the caller is the container's root.
            return ["--user=0:0"] if "rootless" in security else [caller, "--userns=host"]
        options = ["--user=0:0", "--http-proxy=false"]
        # Podman asks for higher limits than a confined root may grant.
        for name, limit in (("nofile", resource.RLIMIT_NOFILE), ("nproc", resource.RLIMIT_NPROC)):
            hard = resource.getrlimit(limit)[1]
            most = 32768 if hard == resource.RLIM_INFINITY else min(hard, 32768)
            options.append(f"--ulimit={name}={most}:{most}")
        if self._limits_processes():
            options.append("--pids-limit=-1")
        return options

    def _limits_processes(self) -> bool:
        """Whether Podman sets its limit of 2,048, which counts threads and so is soon reached.

        Where it sets none, it may not write the cgroup, and lifting the limit would be an error.
        """
        host = json.loads(self.call("info", "--format={{json .Host}}"))
        may_write = not host["security"]["rootless"] or host["cgroupManager"] == "systemd"
        return bool(may_write and "pids" in (host.get("cgroupControllers") or []))


def find_engine(name: str, toolchain: Toolchain) -> Engine:
    """Return the engine, or raise `MachineError` if it is not installed."""
    if name == "locked-podman":
        toolchain.ensure(podman.GROUP)
        return locked_podman(toolchain)
    program = shutil.which(name, path=toolchain.environ.get("PATH"))
    if program is None:
        raise MachineError(f"`{name}` is not on the PATH.")
    if name == "docker":
        return Engine(name, [program], toolchain.environ)
    return Engine(name, [program, *_hybrid_cgroup_options(toolchain.environ)], toolchain.environ)


def _hybrid_cgroup_options(environ: Mapping[str, str]) -> list[str]:
    """crun, Podman's usual runtime, refuses hybrid cgroups."""
    hybrid = Path("/sys/fs/cgroup/unified").is_dir()
    runc = shutil.which("runc", path=environ.get("PATH", "") + ":/usr/sbin")
    return [f"--runtime={runc}", "--cgroup-manager=cgroupfs"] if hybrid and runc else []


def locked_podman(toolchain: Toolchain) -> Engine:
    """Return the lock's Podman, which must be installed."""
    argv, env = podman.prepare(toolchain)
    policy = toolchain.prefix(podman.GROUP) / "etc" / "containers" / "policy.json"
    return Engine("locked-podman", argv, env, [f"--signature-policy={policy}"])
