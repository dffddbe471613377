"""One checkout's container: reused while it is warm and current, replaced when it is stale."""

from __future__ import annotations

import contextlib
import csv
import io
import json
import os
import socket
from pathlib import Path

from tfci.base.errors import MachineError
from tfci.base.files import fingerprint, write_json, write_text
from tfci.runner import image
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
        self.image_id = ""
        self.id = ""
        self._state = layout.engine_dir(engine.name) / STATE_FILE

    def connect(self) -> None:
        """Find or start a container that passes the probe."""
        layout = self._layout
        if self.image:
            self.engine.call("version", timeout=20)
            self.image_id = image.ensure_users_image(self.engine, layout.settings)
        else:
            self.image = self.image_id = image.own_tag(layout.toolchain)
        options = self._options()
        configuration = fingerprint(options, self.image_id, self._command())
        with contextlib.suppress(OSError, ValueError, KeyError, MachineError):
            state = json.loads(self._state.read_bytes())
            if state["configuration"] == configuration:
                self.id = state["id"]
                self._probe()
                return
        self._start(options)
        write_json(self._state, {"id": self.id, "configuration": configuration})
        try:
            self._probe()
        except MachineError:
            self.remove()
            raise

    def exec_argv(self, *options: str) -> list[str]:
        return [*self.engine.argv, "exec", "--interactive", *options, self.id]

    def remove(self) -> None:
        with contextlib.suppress(MachineError):
            self.engine.call("rm", "--force", self.id, timeout=20)

    def _command(self) -> list[str]:
        seconds = self._layout.settings.container.idle_timeout
        return [*self._layout.agent, "idle", str(self._layout.activity), str(seconds)]

    def _options(self) -> list[str]:
        layout = self._layout
        mounts = [
            _mount(path, path, writable) for path, writable in self._mounts.of(layout).items()
        ]
        mounts.append(_mount(layout.tools, TOOLS_MOUNT, False))
        if not layout.settings.container.image:
            mounts.append(_mount(layout.work / "passwd", Path("/etc/passwd"), False))
        extra = layout.settings.container.args
        # The host's network lets a proxy or a cache on its loopback work, and needs no bridge.
        network = [] if any(word.startswith("--net") for word in extra) else ["--network=host"]
        return [*mounts, *network, "--security-opt=label=disable", *extra]

    def _start(self, options: list[str]) -> None:
        engine, layout = self.engine, self._layout
        owner = fingerprint(socket.gethostname(), os.getuid(), str(layout.work), engine.name)[:12]
        label = f"tfci.owner={owner}"
        for self.id in engine.call(
            "ps", "--all", "--quiet", f"--filter=label={label}", timeout=20
        ).split():
            self.remove()
        if not layout.settings.container.image:
            image.ensure_own_image(engine, layout.toolchain)
        write_text(layout.work / "passwd", _passwd(layout))
        entrypoint, *arguments = self._command()
        self.id = engine.call(
            *("run", "--detach", "--rm", f"--name=tfci-{owner}-{os.urandom(3).hex()}"),
            *(f"--label={label}", *engine.run_options(), *options),
            *(f"--entrypoint={entrypoint}", "--", self.image_id, *arguments),
            timeout=300,
        ).split()[-1]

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
            answer = sessions.ask({"markers": [str(marker) for marker in markers]})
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
