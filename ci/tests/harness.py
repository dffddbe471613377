"""Drives the real tfci, as a user would, on throw-away copies of small workspaces."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from support import REPO, WORKSPACES
from tfci.backends.bazel.server import stop_on_host
from tfci.base.cache import Cache, default_cache_dir
from tfci.base.files import remove_tree
from tfci.cli.context import Context

# The integration tests have a cache of their own, beside the user's: ~/.cache/tfci-tests by default.
# It is kept between runs, and may be deleted. conftest.py points TFCI_CACHE_DIR at it.
_USERS_CACHE = Path(os.environ.get("TFCI_CACHE_DIR") or default_cache_dir(os.environ)).resolve()
CACHE = Cache(_USERS_CACHE.with_name(f"{_USERS_CACHE.name}-tests"))
HOST = "py311,linux_x86,no_docker"
CONTAINER = "py311,linux_x86"


def clean_environ(**variables):
    """Return the caller's environment without what tfci heeds. A value of None unsets."""
    heeded = ("TFCI", "TF_", "GITHUB_", "PYTEST_", "GTEST_", "USE_BAZEL_", "BAZELISK_")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(heeded)}
    own = {"TFCI_CACHE_DIR": os.environ["TFCI_CACHE_DIR"], "GIT_CONFIG_GLOBAL": os.devnull}
    own["BAZELISK_BASE_URL"] = "nowhere://"  # No test may fetch Bazel's public releases.
    merged = kept | own | variables
    return {name: str(value) for name, value in merged.items() if value is not None}


def _as_from_a_terminal(wrapper):
    """Return Popen's options for a child that heeds signals, however the tests were started.

    `nohup` ignores SIGHUP, a script's background job ignores SIGINT and SIGQUIT, and children
    inherit that.
    """
    stops = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
    ignored = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_IGN]
    if not ignored:
        return {}

    def heed():
        for stop in ignored:
            signal.signal(stop, signal.SIG_DFL)

    # The terminal's own signals must still miss the child, so it gets a session, as setsid gives.
    return {"preexec_fn": heed, "start_new_session": "setsid" not in wrapper}


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    output: Path

    @property
    def text(self):
        return self.stdout + self.stderr

    @property
    def plan(self):
        """What `--dry-run` printed, with its long lines joined again."""
        return self.stdout.replace(" \\\n    ", " ").replace("\n#   ", " ")

    @property
    def planned(self):
        """The words of each command that `--dry-run` printed."""
        lines = self.plan.splitlines()
        return [words for line in lines if (words := shlex.split(line, comments=True))]

    @property
    def record(self):
        return json.loads((self.output / "run.json").read_text())

    @property
    def steps(self):
        return {step["name"]: step["status"] for step in self.record["steps"]}

    def step(self, name):
        return next(step for step in self.record["steps"] if step["name"] == name)

    def expect(self, status, *phrases):
        assert self.status == status, self.text
        assert "Traceback (most recent" not in self.stderr, self.text
        for phrase in phrases:
            assert phrase in self.text, self.text
        return self


class Project:
    """A git checkout in which tfci runs. A Bazel server starts once for each, so share them."""

    program = (REPO / "ci" / "tfci.sh",)

    def __init__(self, root, *, listing=HOST, program=None):
        self.root, self.listing = Path(root).resolve(), listing
        if program is not None:
            self.program = program
        self.output = self.root / "build_output"
        self.root.mkdir(parents=True, exist_ok=True)

    @classmethod
    def from_fixture(cls, name, root, **options):
        """Copy workspaces/NAME, give it the shipped env files that it lacks, and commit it."""
        project = cls(root, **options)
        shutil.copytree(REPO / "envs", project.root / "envs")
        (project.root / "envs" / "ci_default").write_text("")
        shutil.copytree(WORKSPACES / name, project.root, dirs_exist_ok=True)
        project.write(".gitignore", "/bazel-*\n/build_output/\n__pycache__/\n")
        project.git("init", "--quiet", "--initial-branch=main")
        project.commit("Start")
        return project

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def append(self, name, text):
        self.write(name, (self.root / name).read_text() + text)

    def use_workspace(self):
        """Move a project that has our rules from MODULE.bazel to WORKSPACE, and so to Bazel 7."""
        (self.root / "MODULE.bazel").unlink()
        self.write(
            "WORKSPACE", 'load("@tfci//:workspace.bzl", "tfci_workspace")\ntfci_workspace()\n'
        )
        self.append(".bazelrc", "common --noenable_bzlmod\n")
        self.write(".bazelversion", "7.7.1\n")

    def git(self, *arguments):
        who = ["-c", "user.name=tfci tests", "-c", "user.email=tests@example.invalid"]
        command = ["git", *who, *arguments]
        return subprocess.check_output(
            command, cwd=self.root, env=clean_environ(), text=True
        ).strip()

    def commit(self, message):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def restore(self):
        """Undo what is not committed. The output folder and Bazel's state stay."""
        self.git("checkout", "--quiet", "--", ".")
        self.git("clean", "--quiet", "--force", "-d")

    def start(self, *arguments, cwd=None, wrapper=(), **variables):
        return subprocess.Popen(
            [*wrapper, *self.program, *map(str, arguments)],
            cwd=cwd or self.root,
            env=clean_environ(**{"TFCI": self.listing, **variables}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            **_as_from_a_terminal(wrapper),
        )

    def wait(self, process):
        try:
            stdout, stderr = process.communicate(timeout=1200)
        finally:
            process.kill()
        return Result(process.returncode, stdout, stderr, self.output)

    def tfci(self, *arguments, **options):
        """Run tfci. Options in capitals are environment variables."""
        return self.wait(self.start(*arguments, **options))

    def wheels(self):
        return sorted(self.output.glob("*.whl"))

    @property
    def work(self):
        return Cache(Path(os.environ["TFCI_CACHE_DIR"])).work(self.root)

    def close(self):
        """End this checkout's Bazel server. Its container ends once the work folder is gone."""
        cache = Cache(Path(os.environ["TFCI_CACHE_DIR"]))
        for work in [*map(cache.work, self.work.glob("export/*")), self.work]:
            stop_on_host(work)
            with contextlib.suppress(OSError):
                remove_tree(work)


class Drivers(Project):
    """The tree's drivers. Their output goes aside, so that the user's build_output stays."""

    def __init__(self, root):
        super().__init__(root, listing=CONTAINER, program=())
        self.output = self.root / "build_output" / "tests"

    def start(self, driver, *arguments, **variables):
        variables = {"TFCI_OUTPUT_DIR": self.output, **variables}
        return super().start(self.root / "ci" / driver, *arguments, **variables)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {condition}"
        time.sleep(0.02)
    return value


def processes_with(word):
    """Return the ids of the live processes, in containers too, that have `word` as an argument."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if word.encode() in path.read_bytes().split(b"\0"):
                found.append(int(path.parent.name))
    return found


def add_endless_target(project):
    """Add //:endless, whose action ignores polite signals. Return the word that finds it."""
    word = f"90.{int.from_bytes(os.urandom(4), 'big')}"
    command = f"trap '' INT TERM; sleep {word}"
    project.append(
        "BUILD",
        f'genrule(name = "endless", outs = ["endless.whl"], tags = ["manual"], cmd = "{command}")\n',
    )
    return word


def start_endless_build(project):
    """Return a `tfci wheel` that is in the middle of an action, and the word that finds that."""
    word = add_endless_target(project)
    process = project.start("wheel", TFCI_WHL_TARGET="//:endless")
    wait_until(lambda: processes_with(word) or process.poll() is not None)
    assert process.poll() is None, project.wait(process).text
    return process, word


def locked_prefix(group):
    toolchain = Context(clean_environ(), REPO).toolchain()
    with contextlib.closing(toolchain):
        toolchain.ensure(group)
    return toolchain.prefix(group)
