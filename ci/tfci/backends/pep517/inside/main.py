"""Makes the build folder, and runs the hooks and the frontend in it, or a shell."""

from __future__ import annotations

import hashlib
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import bytecode, checkout, compilers, environment
from .folder import Folder, claim
from .request import FOLDER, Exchange, Outcome, Request


def main() -> int:
    """The arguments are the exchange folder and, for `tfci shell`, the command to run."""
    exchange, command = Exchange(Path(sys.argv[1])), sys.argv[2:]
    request = exchange.read_request()
    # So that the folder is removed also when the terminal is closed.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    tools = Path(request.tools)
    with claim(request.name, tools=tools, wait_for_removal=not request.in_container) as folder:
        session = _Session(folder, request, exchange, environment.create(folder, request, exchange))
        try:
            if command:
                session.shell(command)
            else:
                session.build()
        except subprocess.CalledProcessError as error:
            # As a shell reports a signal.
            return error.returncode if error.returncode > 0 else 128 - error.returncode
        except KeyboardInterrupt:
            return 130
        finally:
            if exchange.cache_log.exists():
                compilers.trim_cache(folder, request)
    return 0


@dataclass
class _Session:
    folder: Folder
    request: Request
    exchange: Exchange
    env: dict[str, str]

    def shell(self, command: Sequence[str]) -> None:
        self._activate_pip()
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the command's.
        subprocess.run([*self.request.with_environment, *command], env=self.env, check=True)

    def build(self) -> None:
        folder, request = self.folder, self.request
        if "before-all" in request.hooks:
            self._unpack_after_before_all()
        else:
            checkout.unpack(folder, request)
        self._activate_pip()
        if "before-build" in request.hooks:
            self._run("before-build", request.hooks["before-build"])
        environment.make_venv(folder, folder.venv, folder.python, request.wheels)
        (site,) = folder.venv.glob("lib/python3*/site-packages")
        if request.bytecode:
            bytecode.share(site, Path(request.bytecode))
        environment.compile_in_parallel(self.env, site, jobs=request.jobs)
        environment.activate(self.env, folder.venv)
        frontend = environment.own_program("frontend", self.exchange)
        self._run("environment", [*request.with_environment, *frontend])

    def _unpack_after_before_all(self) -> None:
        """Run the hook, unless an earlier build of this run has left what it makes."""
        folder, request = self.folder, self.request
        hook = request.hooks["before-all"]
        environment.activate(self.env, folder.before_all_venv)
        # What it made may name the folder, and an override may give this Python another hook.
        name = hashlib.sha256(repr((folder.root, hook)).encode()).hexdigest()[:16]
        kept = Path(request.after_before_all, f"{name}.tar")
        tar = [str(folder.programs / "tar"), f"--directory={folder.root}", "--force-local"]
        if request.after_before_all and kept.exists():
            subprocess.run([*tar, "--extract", f"--file={kept}"], check=True)
            return
        checkout.unpack(folder, request)
        environment.make_pip_venv(folder, folder.before_all_venv, folder.build_tools)
        self._run("before-all", hook)
        if request.after_before_all:
            kept.parent.mkdir(exist_ok=True)
            made = (folder.tree, folder.local, folder.home, folder.before_all_venv)
            partial = kept.with_suffix(".partial")
            options = ["--create", "--format=posix", f"--file={partial}"]
            subprocess.run([*tar, *options, *(path.name for path in made)], check=True)
            partial.rename(kept)

    def _activate_pip(self) -> None:
        if "before-build" in self.request.hooks:
            environment.make_pip_venv(self.folder, self.folder.hook_venv, self.folder.python)
        else:
            environment.offer_pip_venv(self.folder, self.env)
        environment.activate(self.env, self.folder.hook_venv)

    def _run(self, stage: str, argv: Sequence[str]) -> None:
        root = str(self.folder.root)
        if stage in self.request.hooks:
            print(f"Running {stage}.", flush=True)
        self.exchange.write(Outcome(folder=root, stage=stage))
        words = [word.replace(FOLDER, root) for word in argv]
        project = self.folder.tree / self.request.subfolder
        subprocess.run(words, cwd=project, env=self.env, check=True)
        if self.exchange.missing_packages.exists():
            raise subprocess.CalledProcessError(1, words)
        if stage in self.request.hooks:
            self.exchange.write(Outcome(folder=root))
