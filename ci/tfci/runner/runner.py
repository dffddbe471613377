"""The one interface for running a command, and the choice of what stands behind it."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tfci.backends.bazel.remote import configured, credentials
from tfci.base.errors import MachineError
from tfci.base.files import locked, write_text
from tfci.engine.record import EngineRecord
from tfci.runner import agent
from tfci.runner.container import Container
from tfci.runner.engines import ENGINE_ORDER, find_engine
from tfci.runner.environment import inherits_image, step_environment
from tfci.runner.launcher import job_count, write_launcher
from tfci.runner.layout import Layout
from tfci.runner.session import Session

CHECKOUT_FILE = "checkout"
"""In a work folder: the path of the checkout that it serves."""


class Runner:
    def __init__(
        self, layout: Layout, session: Session, container: Container | None, limits: Sequence[int]
    ) -> None:
        self.layout, self._session, self._container = layout, session, container
        self.engine = container.engine.name if container else "host"
        self.image_id = container.image_id if container else ""
        # A container escapes the caller's cgroup, but the caller's limits are meant for the build.
        self.cpus, self.memory = map(min, zip(limits, agent.limits(), strict=True))
        self.jobs = layout.settings.number("TFCI_BAZEL_JOBS") or job_count(self.cpus, self.memory)
        self.env = step_environment(layout, self.engine)
        write_launcher(layout, self.engine, self.env, jobs=self.jobs)

    @property
    def output_base(self) -> Path:
        return self.layout.output_base(self.engine)

    def run(
        self,
        argv: Sequence[str],
        on_output: Callable[[bytes], None],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        stdout: Path | None = None,
    ) -> int:
        """Return the exit status. In `env`, `{PATH}` in PATH stands for the usual one."""
        request = self._request(argv, cwd, env or {}) | {"stdout": str(stdout or "")}
        return int(self._session.ask(request, on_output)["status"])

    def enter(self, argv: Sequence[str], cwd: Path) -> int:
        """Run a command on the caller's terminal, and return its exit status."""
        terminal = {
            "TERM": self.layout.toolchain.environ.get("TERM", "xterm"),
            "PS1": r"tfci \w\$ ",
        }
        descriptor, request = tempfile.mkstemp(dir=self.layout.work, suffix=".json")
        with open(descriptor, "w") as stream:
            json.dump(self._request(argv, cwd, terminal), stream)
        start, env = [*self.layout.agent, "enter", request], None
        if self._container:
            tty = ["--tty"] if sys.stdin.isatty() and sys.stdout.isatty() else []
            start, env = [*self._container.exec_argv(*tty), *start], self._container.engine.env
        before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the shell's now.
        try:
            status = subprocess.run(start, env=env).returncode
        finally:
            signal.signal(signal.SIGINT, before)
            Path(request).unlink(missing_ok=True)
        return status if status >= 0 else 128 - status

    def _request(
        self, argv: Sequence[str], cwd: Path | None, env: Mapping[str, str]
    ) -> dict[str, Any]:
        path = env.get("PATH", "{PATH}").replace("{PATH}", self.env["PATH"])
        return {
            "argv": list(argv),
            "cwd": str(cwd or self.layout.root),
            "env": {**self.env, **env, "PATH": path},
            "inherit": inherits_image(self.layout, self.engine),
            "output_base": str(self.output_base),
        }


@contextlib.contextmanager
def open_runner(layout: Layout, record: EngineRecord) -> Iterator[Runner]:
    """Yield a runner on the first engine that works, and say in `record` which and why."""
    cache = layout.settings.cache
    with contextlib.ExitStack() as stack:
        for entry in (layout.work, layout.support, cache.wheelhouse):
            stack.enter_context(cache.using(entry))
        layout.create()
        write_text(layout.work / CHECKOUT_FILE, str(layout.root))
        stack.enter_context(locked(layout.activity, shared=True))
        stack.callback(os.utime, layout.activity)
        with locked(layout.work / "connect.lock"):
            session, container, limits = _connect(layout, record)
        stack.callback(session.close)
        record.name = container.engine.name if container else "host"
        record.image = container.image if container else ""
        runner = Runner(layout, session, container, limits)
        if (remote := configured(layout.settings)) and remote.headers:
            runner.env |= stack.enter_context(credentials.serving(remote.headers, layout.work))
        yield runner


def _connect(
    layout: Layout, record: EngineRecord
) -> tuple[Session, Container | None, Sequence[int]]:
    settings = layout.settings
    chosen = settings.text("TFCI_DOCKER_ENGINE") or "auto"
    if settings.on("TFCI_DOCKER_ENABLE"):
        for name in ENGINE_ORDER if chosen == "auto" else [chosen]:
            try:
                container = Container(find_engine(name, layout.toolchain), layout)
                session, answer = container.connect()
                return session, container, answer["limits"]
            except MachineError as error:
                record.failures[name] = settings.mask(error.message)
        insisting = {
            f"TFCI_DOCKER_ENGINE={chosen}": chosen != "auto",
            "TFCI_DOCKER_IMAGE": bool(settings.text("TFCI_DOCKER_IMAGE")),
            "A release": settings.on("TFCI_RELEASE_ENABLE"),
        }
        for reason in (reason for reason, holds in insisting.items() if holds):
            causes = "".join(f"\n  {name}: {cause}" for name, cause in record.failures.items())
            raise MachineError(
                f"No container could start.{causes}",
                hint=f"{reason} rules out the fallback to the host. Repair an engine, or add "
                "no_docker to TFCI.",
            )
    output_base = str(layout.output_base("host"))
    session = Session(
        [*layout.agent, "serve"], {}, abort=lambda: agent.stop_bazel_server(output_base)
    )
    return session, None, agent.limits()
