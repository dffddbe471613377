"""The one interface for running commands, several at once, and the choice of what is behind it."""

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
from typing import Any, Literal, NamedTuple

from tfci.base.errors import MachineError
from tfci.base.files import fingerprint, locked, write_text
from tfci.base.network import pip_environment
from tfci.runner import advice, agent, environment
from tfci.runner.arguments import read_arguments
from tfci.runner.choice import EngineRecord
from tfci.runner.container import Container
from tfci.runner.engines import ENGINE_ORDER, find_engine
from tfci.runner.layout import Layout, Mounts
from tfci.runner.session import Sessions
from tfci.settings.variables import Container as ContainerSettings

CHECKOUT_FILE = "checkout"
"""In a work folder: the path of the checkout that it serves."""

Place = Literal["sealed", "open", "host"]
"""A sealed command sees only the variables that `Runner.identity` stands for. An open one also
sees the settings and the backend's. One on the host has the caller's own, and no container."""


class Daemon(NamedTuple):
    """A server that a program hands its work to. It is killed if that program will not stop."""

    pid_file: str
    argument: str
    """A word of its command line, which shows that the process id is still its own."""


class Runner:
    def __init__(self, layout: Layout, container: Container | None) -> None:
        self._layout, self._container = layout, container
        self._on_host = Sessions([*layout.agent, "serve"], {}, abort=self._stop_daemons)
        self._inside = container.sessions if container else self._on_host
        self._daemons: dict[str, Daemon] = {}
        self.toolchain = layout.toolchain
        self.engine = container.engine.name if container else "host"
        self.container_id = container.id if container else ""
        self.cpus, self.memory = agent.limits()
        if container:
            # A container escapes the caller's cgroup, but those limits are meant for the build.
            self.cpus = min(self.cpus, container.cpus)
            self.memory = min(self.memory, container.memory)
        self.cpus = min(self.cpus, layout.settings.general.jobs or self.cpus)
        self.jobs = self.cpus
        """How many compilers may run at once. A backend's set-up may know better."""

        keyed = environment.keyed_variables(layout, self.engine)
        self._sealed = environment.neutral_variables(layout) | keyed
        self.variables = self._sealed | environment.settings_variables(layout, self.engine)
        """What an open command sees. A backend's set-up may add to it."""
        image = (container.image_content, layout.settings.container.args) if container else None
        self.identity = fingerprint(self.engine, image, keyed)
        """Stands for all that a sealed command depends on, besides its arguments and files."""

    def add_daemon(self, program: str, daemon: Daemon) -> None:
        self._daemons[program] = daemon

    def run(
        self,
        argv: Sequence[str],
        on_output: Callable[[bytes], None],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        stdout: Path | None = None,
        place: Place = "open",
    ) -> int:
        """Return the exit status. In `env`, `{PATH}` in PATH stands for the usual one."""
        request = self._request(argv, cwd, env or {}, place) | {"stdout": str(stdout or "")}
        sessions = self._on_host if place == "host" else self._inside
        return int(sessions.ask(request, on_output)["status"])

    def enter(self, argv: Sequence[str], cwd: Path) -> int:
        """Run a command on the caller's terminal, and return its exit status."""
        terminal = {"TERM": self.toolchain.environ.get("TERM", "xterm"), "PS1": r"tfci \w\$ "}
        descriptor, request = tempfile.mkstemp(dir=self._layout.work, suffix=".json")
        with open(descriptor, "w") as stream:
            json.dump(self._request(argv, cwd, terminal, "open"), stream)
        start, env = [*self._layout.agent, "enter", request], None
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

    def prepare_second_command(self) -> None:
        """Make it quicker to start a command while another one runs."""
        self._inside.add_spare()

    def close(self) -> None:
        self._inside.close()
        self._on_host.close()

    def _request(
        self, argv: Sequence[str], cwd: Path | None, env: Mapping[str, str], place: Place
    ) -> dict[str, Any]:
        if place == "host":
            usual = pip_environment(self.toolchain.environ)
        elif place == "sealed":
            usual = self._sealed
        else:
            usual = self.variables
        path = env.get("PATH", "{PATH}").replace("{PATH}", usual.get("PATH", os.defpath))
        return {
            "argv": list(argv),
            "cwd": str(cwd or self._layout.root),
            "env": {**usual, **env, "PATH": path},
            "inherit": place != "host" and environment.inherits_image(self._layout, self.engine),
            "daemon": self._daemons.get(argv[0]),
        }

    def _stop_daemons(self) -> None:
        if not self._container:  # A container's process ids mean nothing here.
            for daemon in self._daemons.values():
                agent.stop_daemon(*daemon)


@contextlib.contextmanager
def open_runner(layout: Layout, mounts: Mounts, record: EngineRecord) -> Iterator[Runner]:
    """Yield a runner on the first engine that works, and say in `record` which and why."""
    cache = layout.settings.cache
    with contextlib.ExitStack() as stack:
        for entry in (layout.work, layout.support):
            stack.enter_context(cache.using(entry))
        for path, writable in mounts.of(layout).items():
            if writable:
                path.mkdir(parents=True, exist_ok=True)
        layout.create()
        write_text(layout.work / CHECKOUT_FILE, str(layout.root))
        stack.enter_context(locked(layout.activity, shared=True))
        stack.callback(os.utime, layout.activity)
        with locked(layout.work / "connect.lock"):
            container = _connect(layout, mounts, record)
        runner = Runner(layout, container)
        stack.callback(runner.close)
        record.name = runner.engine
        record.image = container.image if container else ""
        yield runner


def _connect(layout: Layout, mounts: Mounts, record: EngineRecord) -> Container | None:
    """Return None for the host."""
    settings = layout.settings
    if not settings.container.enabled:
        return None
    arguments, chosen = read_arguments(settings), settings.container.engine
    for name in ENGINE_ORDER if chosen == "auto" else [chosen]:
        try:
            container = Container(find_engine(name, layout.toolchain), layout, mounts)
            container.connect(arguments)
            return container
        except MachineError as error:
            fix = error.hint or advice.fix_for(name, error.message, layout.toolchain.environ)
            cause = f"{error.message.rstrip('.')}. {fix}" if fix else error.message
            record.failures[name] = settings.mask(cause)
    insisting = {
        f"{ContainerSettings.engine}={chosen}": chosen != "auto",
        str(ContainerSettings.image): bool(settings.container.image),
        # The host would ignore them, be they a limit or a typo. Its GPUs it has anyway.
        str(ContainerSettings.args): bool(arguments.options),
        "A release": settings.general.release,
    }
    for reason in (reason for reason, holds in insisting.items() if holds):
        causes = "".join(f"\n  {name}: {cause}" for name, cause in record.failures.items())
        raise MachineError(
            f"No container could start.{causes}",
            hint=f"{reason} rules out the fallback to the host. Repair an engine, or add "
            "no_docker to TFCI.",
        )
    return None
