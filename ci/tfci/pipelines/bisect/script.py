"""Runs the user's script in the worktree, with settings that publish nothing."""

from __future__ import annotations

import contextlib
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tfci.base import resources
from tfci.base.errors import UsageError
from tfci.base.files import write_text
from tfci.pipelines.bisect.caller import Caller
from tfci.pipelines.bisect.history import History
from tfci.pipelines.disarm import disarm
from tfci.settings.project import SHIPPED, find_project
from tfci.settings.variable import real_path
from tfci.settings.variables import VARIABLES, Bazel, General
from tfci.settings.words import split_words

_PIPELINES = ("wheel", "pycpp", "any", "libtensorflow", "installer-wheel", "code-check")
_GRACE_SECONDS = 15
_HINT = "Give a script such as ci/wheel.sh, or a pipeline such as 'any //some:test'."


class Script:
    def __init__(
        self, caller: Caller, history: History, line: str, passed_on: Sequence[str]
    ) -> None:
        self._caller, self._history = caller, history
        self._settings = caller.settings
        self.output_dir = history.folder / "output"
        """The same for every commit, since a container's mounts depend on it."""
        words = [line] if os.path.isfile(history.root / line) else split_words(line)
        if not words:
            raise UsageError("No script is named in --script or TF_BISECT_SCRIPT.", hint=_HINT)
        self.argv = [*self._program(words[0]), *map(self._argument, words[1:])]
        if passed_on:
            self.argv += [*([] if "--" in words else ["--"]), *passed_on]

    def _program(self, name: str) -> list[str]:
        if name in _PIPELINES:
            start = ["-m", "tfci"]
            if self._caller.from_checkout:
                start = ["-I", "-S", str(resources.PACKAGE.parent / "launch.py")]
            return [sys.executable, *start, "--project", str(self._history.project), name]
        if path := self._file(name):
            return [str(path)]
        if shutil.which(name, path=self._caller.environ.get("PATH")):
            return [name]
        raise UsageError(f"There is no script, pipeline or program {name!r}.", hint=_HINT)

    def _argument(self, word: str) -> str:
        """In `bash ./repro.sh`, the script is a file like any other."""
        is_file = any(os.path.isfile(f / word) for f in (self._caller.cwd, self._history.root))
        return str(self._file(word)) if is_file else word

    def _file(self, name: str) -> Path | None:
        """Return each commit's own copy of a tracked file, and the user's copy of any other.

        The user's copy of a driver would build the user's checkout, whatever the commit.
        """
        history = self._history
        for folder in (self._caller.cwd, history.root):
            path = folder / os.path.expanduser(name)
            path = Path(os.path.realpath(path.parent), path.name)
            if not os.path.isdir(path) and history.tracks(path):
                return history.project / path.relative_to(history.root)
            if os.path.isfile(path):
                return path
        return None

    def environ(self) -> dict[str, str]:
        """Return the variables for the commit that is checked out.

        Raise `UsageError` if its env files do not load.
        """
        settings, history = self._settings, self._history
        environ = {
            name: value
            for name, value in history.environ.items()
            if name not in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY")
        }
        for name, value in settings.values.items():
            is_path = name in VARIABLES and VARIABLES[name].kind == "path"
            if is_path and value.text and value.origin == "exported":
                path = real_path(value.text, settings.project)
                environ[name] = str(self._file(str(path)) or path)
        environ |= {
            "TFCI": ",".join([*self._env_files(), *self._disk_cache_env()]),
            General.cache_dir.name: str(settings.cache.root),
            General.output_dir.name: str(self.output_dir),
            "PWD": str(history.project),
        }
        environ = disarm(environ, find_project(history.project))
        # The search for a project goes upwards, and the cache may lie in the user's checkout.
        if (
            not history.project.is_dir()
            or self._caller.settings_in(history.project, environ).root != history.project
        ):
            raise UsageError("It does not have the project's files.")
        return environ

    def _env_files(self) -> Iterator[str]:
        project = self._settings.project
        for name, path in project.env_files(self._settings.listing, self._caller.cwd):
            is_tracked = path == project.envs / name and self._history.tracks(path)
            is_shipped = project.show(path).startswith(SHIPPED)
            yield name if is_tracked or is_shipped else str(self._file(str(path)))

    def _disk_cache_env(self) -> list[str]:
        """Return an add-on that leads to the user's disk cache, if there is one."""
        name, option = Bazel.common_args.name, "--disk_cache="
        given = [
            w.removeprefix(option) for w in self._settings.bazel.common_args if w.startswith(option)
        ]
        # The drivers in ci/official take no env file by its path.
        if not given or not given[-1] or self._settings.project.official:
            return []
        word = shlex.quote(f"{option}{self._history.root / os.path.expanduser(given[-1])}")
        path = self._history.folder / "users_disk_cache"
        write_text(path, f'{name}="${name} "{shlex.quote(word)}\n')
        return [str(path)]

    def run(self, environ: dict[str, str], write: Callable[[bytes], None]) -> int:
        """Return the exit status, which is 127 if it cannot start."""
        try:
            child = subprocess.Popen(
                self.argv,
                cwd=self._history.project,
                env=environ,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                start_new_session=True,
            )
        except OSError as error:
            write(os.fsencode(f"cannot run {self.argv[0]}: {error.strerror}\n"))
            return 127
        with child:
            try:
                _relay(child, write)
                return child.wait()
            finally:
                _stop(child)


def _relay(child: subprocess.Popen[bytes], write: Callable[[bytes], None]) -> None:
    assert child.stdout is not None
    while True:
        has_ended = child.poll() is not None  # What it left behind may keep the pipe open.
        if select.select([child.stdout], [], [], 0 if has_ended else 0.2)[0]:
            if not (data := child.stdout.read(1 << 16)):
                return
            write(data)
        elif has_ended:
            return


def _stop(child: subprocess.Popen[bytes]) -> None:
    if child.poll() is None:
        os.killpg(child.pid, signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.communicate(timeout=_GRACE_SECONDS)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
