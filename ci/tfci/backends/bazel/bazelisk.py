"""The step in which bazelisk fetches a Bazel that the lock does not have."""

from __future__ import annotations

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.bazel.version import BAZELISK_GROUP, locked_versions
from tfci.backends.bazel.workspace import Workspace
from tfci.base.errors import MachineError
from tfci.base.files import fingerprint
from tfci.base.network import ca_bundle
from tfci.base.process import capture
from tfci.engine.step import Reuse, Step, Work
from tfci.toolchain import Toolchain, npm

_PACKAGE = "@bazel/bazelisk"
_HOME = "fetched-bazel"
"""The start of each folder of downloads. They lie among the toolchains, which a container sees."""


@dataclass(frozen=True)
class FetchBazel(Step[None]):
    """It runs on the host, which has the user's network settings and ~/.netrc."""

    reuse = Reuse.NEVER

    workspace: Workspace

    def run(self, work: Work) -> None:
        bazel, toolchain = self.workspace.bazel, self.workspace.layout.toolchain
        try:
            with work.run.observer.paused():
                toolchain.ensure(BAZELISK_GROUP)
            bazel.program = self._fetch(work)
        except MachineError as error:
            wanted = bazel.wanted
            raise MachineError(
                f"{wanted.origin} asks for Bazel {wanted.text}, which is not in the lock, and "
                f"could not be fetched. {error.message}",
                hint=f"At hand are Bazel {', '.join(versions_at_hand(toolchain))}; "
                "USE_BAZEL_VERSION chooses one. BAZELISK_BASE_URL names a mirror of Bazel's "
                f"releases, and `tfci lock --group bazel bazel=VERSION` takes one from "
                f"conda-forge. {error.hint}".strip(),
            ) from error
        work.account.note = f"Bazel {bazel.wanted.text}"

    def _fetch(self, work: Work) -> Path:
        bazel, toolchain = self.workspace.bazel, self.workspace.layout.toolchain
        # Bazelisk checks a hash only when it downloads, so another hash gets another folder.
        key = fingerprint(bazel.wanted.text, bazel.config.get("BAZELISK_VERIFY_SHA256", ""))
        home = toolchain.cache.toolchains / f"{_HOME}-{key[:12]}"
        work.run.resources.enter_context(toolchain.cache.using(home))
        env = {**toolchain.environ, **bazel.config}
        env |= {"USE_BAZEL_VERSION": bazel.wanted.text, "BAZELISK_SKIP_WRAPPER": "true"}
        # Bazelisk expands variables in this value, and a folder's own name may have a $.
        env |= {f"BAZELISK_HOME_{os.uname().sysname.upper()}": "$FOLDER", "FOLDER": str(home)}
        if bundle := ca_bundle(env):
            env["SSL_CERT_FILE"] = bundle
        argv: list[str | Path] = [_program(toolchain), "--print_env"]
        printed = capture(argv, what="bazelisk", env=env, cwd=toolchain.cache.root, timeout=3600)
        with contextlib.suppress(OSError):
            os.utime(home)  # The size cap drops the least recently used first.
        # It puts the folder of the Bazel that it would start first on the PATH.
        folders = re.findall(rf"^PATH=({re.escape(str(home))}[^:\n]*)", printed, re.MULTILINE)
        return Path(folders[-1], "bazel")


def versions_at_hand(toolchain: Toolchain) -> list[str]:
    """Return the lock's versions, and then those that bazelisk has fetched before."""
    notes = toolchain.cache.toolchains.glob(f"{_HOME}-*/downloads/metadata/*/bazel-*")
    fetched = sorted(note.name.removeprefix("bazel-").rsplit("-", 2)[0] for note in notes)
    return [*dict.fromkeys([*locked_versions(toolchain.lock).values(), *fetched])]


def _program(toolchain: Toolchain) -> Path:
    machine = os.uname()
    cpu = "amd64" if machine.machine == "x86_64" else "arm64"
    folder = npm.folder_of(_PACKAGE, toolchain.prefix(BAZELISK_GROUP))
    return folder / f"bazelisk-{machine.sysname.lower()}_{cpu}"
