"""One checkout's container: reused while it is warm and current, replaced when it is stale."""

from __future__ import annotations

import contextlib
import csv
import io
import json
import os
import socket
from pathlib import Path
from typing import Any

from tfci.base.errors import MachineError
from tfci.base.files import fingerprint, remove_tree, write_json, write_text
from tfci.runner import image
from tfci.runner.engines import Engine
from tfci.runner.layout import TOOLS_MOUNT, Layout
from tfci.runner.session import Session

STATE_FILE = "container.json"
"""In the engine's folder of a checkout's work folder: the container's id and configuration."""


class Container:
    def __init__(self, engine: Engine, layout: Layout) -> None:
        self.engine, self._layout = engine, layout
        self.image = layout.settings.text("TFCI_DOCKER_IMAGE")
        self.image_id = ""
        self.id = ""
        self._state = layout.engine_dir(engine.name) / STATE_FILE

    def connect(self) -> tuple[Session, dict[str, Any]]:
        """Return a session in a container that has passed the probe, and the probe's answer."""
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
                return self._probe()
        self._start(options)
        write_json(self._state, {"id": self.id, "configuration": configuration})
        try:
            return self._probe()
        except MachineError:
            self.remove()
            raise

    def exec_argv(self, *options: str) -> list[str]:
        return [*self.engine.argv, "exec", "--interactive", *options, self.id]

    def remove(self) -> None:
        with contextlib.suppress(MachineError):
            self.engine.call("rm", "--force", self.id, timeout=20)

    def _command(self) -> list[str]:
        seconds = self._layout.settings.seconds("TFCI_BAZEL_IDLE_TIMEOUT")
        return [*self._layout.agent, "idle", str(self._layout.activity), str(seconds)]

    def _options(self) -> list[str]:
        layout = self._layout
        mounts = [_mount(path, path, writable) for path, writable in layout.mounts().items()]
        mounts.append(_mount(layout.tools, TOOLS_MOUNT, False))
        if not layout.settings.text("TFCI_DOCKER_IMAGE"):
            mounts.append(_mount(layout.work / "passwd", Path("/etc/passwd"), False))
        extra = layout.settings.words("TFCI_DOCKER_ARGS")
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
        if not layout.settings.text("TFCI_DOCKER_IMAGE"):
            image.ensure_own_image(engine, layout.toolchain)
        # The old server's process id would mean another process in the new container.
        remove_tree(layout.output_base(engine.name) / "server")
        write_text(layout.work / "passwd", _passwd(layout))
        entrypoint, *arguments = self._command()
        self.id = engine.call(
            *("run", "--detach", "--rm", f"--name=tfci-{owner}-{os.urandom(3).hex()}"),
            *(f"--label={label}", *engine.run_options(), *options),
            *(f"--entrypoint={entrypoint}", "--", self.image_id, *arguments),
            timeout=300,
        ).split()[-1]

    def _probe(self) -> tuple[Session, dict[str, Any]]:
        """Prove that the container sees these very folders, and writes to them as the caller."""
        layout, token = self._layout, os.urandom(8).hex()
        output = layout.settings.output_dir
        folders = [
            output,
            layout.work,
            *([] if output.is_relative_to(layout.root) else [layout.root]),
        ]
        markers = [folder / f".tfci-{token}.marker" for folder in folders]
        session = Session(
            [*self.exec_argv(), *layout.agent, "serve"], self.engine.env, abort=self.remove
        )
        try:
            for marker in markers:
                marker.write_text(token)
            answer = session.ask({"markers": [str(marker) for marker in markers]})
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
            session.stop()
            raise
        finally:
            for marker in markers:
                marker.unlink(missing_ok=True)
                marker.with_suffix(".reply").unlink(missing_ok=True)
        return session, answer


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
