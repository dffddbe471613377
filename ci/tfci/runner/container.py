"""One checkout's container: reused while it is warm and current, replaced when it is stale."""

from __future__ import annotations

import contextlib
import csv
import io
import json
import os
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from tfci.base import contents
from tfci.base.errors import MachineError
from tfci.base.files import fingerprint, write_json, write_text
from tfci.runner import advice, image
from tfci.runner.arguments import Arguments, refusal
from tfci.runner.engines import Engine
from tfci.runner.layout import TOOLS_MOUNT, Layout, Mounts
from tfci.runner.session import Sessions

STATE_FILE = "container.json"
"""In the engine's folder of a checkout's work folder: the container's id and configuration."""


class Container:
    sessions: Sessions
    cpus: int
    memory: int
    """These three are known once it is connected."""

    def __init__(self, engine: Engine, layout: Layout, mounts: Mounts) -> None:
        self.engine, self._layout, self._mounts = engine, layout, mounts
        self.image = layout.settings.container.image
        self.image_content = ""
        self._reference = ""
        self._engines_options: list[str] = []
        self.id = ""
        self._state = layout.engine_dir(engine.name) / STATE_FILE

    def connect(self, arguments: Arguments) -> None:
        """Find or start a container that passes the probe.

        Raises `UsageError` if TFCI_DOCKER_ARGS is at fault, and `MachineError` if the engine is.
        """
        layout = self._layout
        if self.image:
            self.engine.call("version", timeout=20)
            found = image.ensure_users_image(self.engine, layout.settings)
            self._reference, self.image_content = found
        else:
            self.image = self._reference = self.image_content = image.own_tag(layout.toolchain)
        options = self._options(arguments.options, arguments.gpus)
        # A mount still leads to the old folder after that was deleted and made again.
        mounted = [path for path in self._mounts.writable if path in self._mounts.of(layout)]
        folders = [path.stat().st_ino for path in mounted]
        configuration = fingerprint(options, self.image_content, self._command(), folders)
        with contextlib.suppress(OSError, ValueError, KeyError, MachineError):
            state = json.loads(self._state.read_bytes())
            if state["configuration"] == configuration:
                self.id = state["id"]
                self._probe()
                return
        self._remove_earlier()
        if not layout.settings.container.image:
            image.ensure_own_image(self.engine, layout.toolchain)
        write_text(layout.work / "passwd", _passwd(layout))
        self._engines_options = self.engine.run_options()
        try:
            self._start(options, configuration)
        except MachineError as error:
            self._blame(error, arguments)

    def exec_argv(self, *options: str) -> list[str]:
        return [*self.engine.argv, "exec", "--interactive", *options, self.id]

    def remove(self) -> None:
        with contextlib.suppress(MachineError):
            self.engine.call("rm", "--force", self.id, timeout=20)

    def _command(self) -> list[str]:
        seconds = self._layout.settings.container.idle_timeout
        return [*self._layout.agent, "idle", str(self._layout.activity), str(seconds)]

    def _options(self, users: Sequence[Sequence[str]], gpus: Sequence[str] = ()) -> list[str]:
        layout = self._layout
        options = [
            _mount(path, path, writable) for path, writable in self._mounts.of(layout).items()
        ]
        options.append(_mount(layout.tools, TOOLS_MOUNT, False))
        if not layout.settings.container.image:
            options.append(_mount(layout.work / "passwd", Path("/etc/passwd"), False))
        extra = [word for option in users for word in option]
        # The host's network lets a proxy or a cache on its loopback work, and needs no bridge.
        if not any(word.startswith("--net") for word in extra):
            options.append("--network=host")
        # Podman's own /dev/shm is a mount in the cache, which stays if the container is killed.
        sets_shm = any(word.startswith(("--shm", "--ipc")) or "/dev/shm" in word for word in extra)
        if self.engine.name == "locked-podman" and not sets_shm:
            options.append("--tmpfs=/dev/shm:rw,noexec,nosuid,nodev,size=64m,mode=1777")
        return [*options, "--security-opt=label=disable", *self.engine.gpu_options(gpus), *extra]

    @property
    def _owner(self) -> str:
        parts = socket.gethostname(), os.getuid(), str(self._layout.work), self.engine.name
        return fingerprint(*parts)[:12]

    def _remove_earlier(self) -> None:
        ours = f"--filter=label=tfci.owner={self._owner}"
        for earlier in self.engine.call("ps", "--all", "--quiet", ours, timeout=20).split():
            self.id = earlier
            self.remove()

    def _start(self, options: Sequence[str], configuration: str) -> None:
        entrypoint, *arguments = self._command()
        said = self.engine.call(
            *("run", "--rm", f"--name=tfci-{self._owner}-{os.urandom(3).hex()}"),
            # A stray word among the user's options would pass for an image, and be fetched.
            "--pull=never",
            *(f"--label=tfci.owner={self._owner}", *self._engines_options, *options),
            *(f"--entrypoint={entrypoint}", "--detach", "--", self._reference, *arguments),
            timeout=300,
        )
        self.id = said.rpartition("\n")[2]
        write_json(self._state, {"id": self.id, "configuration": configuration})
        try:
            self._probe()
        except MachineError:
            self.remove()
            raise

    def _blame(self, error: MachineError, arguments: Arguments) -> NoReturn:
        """Find out what kept the container from starting, by trying it with fewer options.

        Only the engine knows which options it takes, and each words its refusal differently.
        """
        options = arguments.options
        if not options and not arguments.gpus:
            raise error
        if failure := self._try([]):
            raise failure
        # The option at fault is the one that follows the most with which it starts.
        working, cause = len(options), error
        while working and (failure := self._try(options[:working])):
            working, cause = working - 1, failure
        if working < len(options):
            raise refusal(
                self._layout.settings,
                options[working],
                f"keeps the container from starting: {cause.message}",
                hint=f"Correct it or leave it out: {self.engine.name} starts one without it. "
                "If it is meant for another engine, name that in TFCI_DOCKER_ENGINE.",
            ) from error
        if arguments.gpus:
            raise MachineError(error.message, hint=advice.fix_for_gpus(self.engine.name)) from error
        raise error

    def _try(self, users: Sequence[Sequence[str]]) -> MachineError | None:
        """Return why no container starts with these options of the user's, if none does."""
        self._remove_earlier()  # One that failed to start may still hold its name.
        try:
            self._start(self._options(users), configuration="a trial")
        except MachineError as error:
            return error
        self.sessions.close()
        self.remove()
        return None

    def _probe(self) -> None:
        """Prove that the container sees these very folders, and writes to them as the caller."""
        layout, token = self._layout, os.urandom(8).hex()
        output = layout.settings.output_dir
        folders = [
            output,
            layout.work,
            *([] if output.is_relative_to(layout.root) else [layout.root]),
        ]
        markers = [folder / f".tfci-{token}.marker" for folder in folders]
        sessions = Sessions(
            [*self.exec_argv(), *layout.agent, "serve"], self.engine.env, abort=self.remove
        )
        try:
            for marker in markers:
                marker.write_text(token)
            # Once the tools are installed again, a warm container's mount leads to an empty folder.
            tools = TOOLS_MOUNT / contents.MARKER
            answer = sessions.ask({"markers": list(map(str, markers)), "needed": str(tools)})
            if "lacks" in answer:
                raise MachineError(f"the container cannot see its mount of {layout.tools}.")
            for reply in (marker.with_suffix(".reply") for marker in markers):
                if not reply.is_file() or reply.read_text() != token:
                    raise MachineError(
                        f"the container cannot see or write {reply.parent} "
                        f"({answer.get('error', 'it wrote elsewhere')}). A remote daemon cannot mount it."
                    )
                if reply.stat().st_uid != os.getuid():
                    raise MachineError(
                        f"the container's files belong to user {reply.stat().st_uid}."
                    )
        except MachineError:
            sessions.close()
            raise
        finally:
            for marker in markers:
                marker.unlink(missing_ok=True)
                marker.with_suffix(".reply").unlink(missing_ok=True)
        self.sessions = sessions
        self.cpus, self.memory = answer["limits"]


def _mount(source: Path, target: Path, writable: bool) -> str:
    """`--mount` takes a line of CSV, and so any path, where `--volume` stops at a colon."""
    line = io.StringIO()
    fields = [
        "type=bind",
        f"source={source}",
        f"target={target}",
        *([] if writable else ["readonly"]),
    ]
    csv.writer(line, lineterminator="").writerow(fields)
    return f"--mount={line.getvalue()}"


def _passwd(layout: Layout) -> str:
    users = {0: "root"} | {os.getuid(): "builder"}
    return "".join(
        f"{name}:x:{uid}:{os.getgid()}::{layout.home}:/bin/bash\n" for uid, name in users.items()
    )
