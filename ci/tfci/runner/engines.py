"""The container engines, and how each must be called."""

from __future__ import annotations

import contextlib
import json
import os
import resource
import shutil
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base.errors import MachineError
from tfci.base.files import fingerprint, write_text
from tfci.base.process import capture
from tfci.toolchain import Toolchain

ENGINE_ORDER = ("docker", "podman", "locked-podman")


@dataclass(frozen=True)
class Engine:
    name: str
    argv: list[str]
    env: Mapping[str, str]
    build_options: list[str] = field(default_factory=list)

    def call(self, *arguments: str | Path, timeout: float = 60, cwd: Path | None = None) -> str:
        what = f"`{self.name} {arguments[0]}`"
        argv = [*self.argv, *arguments]
        return capture(argv, what=what, env=self.env, timeout=timeout, cwd=cwd).strip()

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
        return options


def find_engine(name: str, toolchain: Toolchain) -> Engine:
    """Return the engine, or raise `MachineError` if it is not installed."""
    if name == "locked-podman":
        toolchain.ensure("podman")
        return _locked_podman(toolchain)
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


def _locked_podman(toolchain: Toolchain) -> Engine:
    """Return the lock's Podman, kept apart from the machine's configuration and storage."""
    prefix, home = toolchain.prefix("podman"), toolchain.cache.podman
    runtime = podman_runtime_dir(home)
    with contextlib.suppress(FileExistsError):
        runtime.mkdir(mode=0o700)
    found = runtime.lstat()
    if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode):
        raise MachineError(f"{runtime} belongs to another user.")
    helpers = [str(prefix / folder) for folder in ("bin", "libexec/podman", "lib/podman")]
    files = {
        "containers.conf": (
            f"[engine]\nhelper_binaries_dir = {json.dumps(helpers, ensure_ascii=False)}\n"
            'events_logger = "none"\nlock_type = "file"\n[containers]\nlog_driver = "none"\n'
        ),
        # The image is tiny, so the one driver that works on every file system costs nothing.
        "storage.conf": '[storage]\ndriver = "vfs"\n',
    }
    for name, text in files.items():
        write_text(home / name, text)
    argv = [
        str(prefix / "bin" / "podman"),
        f"--root={home / 'root'}",
        f"--runroot={runtime / 'run'}",
        f"--tmpdir={runtime / 'tmp'}",
        f"--runtime={prefix / 'bin' / 'runc'}",
        f"--conmon={prefix / 'bin' / 'conmon'}",
        f"--network-config-dir={home / 'networks'}",
        "--cgroup-manager=cgroupfs",
    ]
    env = {
        **{k: v for k, v in toolchain.environ.items() if not k.startswith("CONTAINER")},
        "CONTAINERS_CONF": str(home / "containers.conf"),
        "CONTAINERS_STORAGE_CONF": str(home / "storage.conf"),
        "XDG_RUNTIME_DIR": str(runtime),
        "HOME": str(home),
    }
    policy = f"--signature-policy={prefix / 'etc' / 'containers' / 'policy.json'}"
    return Engine("locked-podman", argv, env, [policy])


def podman_runtime_dir(home: Path) -> Path:
    """Its sockets need a short path, so this cannot lie in the cache."""
    return Path(f"/tmp/tfci-{os.getuid()}-{fingerprint(str(home))[:10]}")
