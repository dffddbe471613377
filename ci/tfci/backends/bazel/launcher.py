"""Writes the `bazel` that steps and `tfci shell` find first on their PATH, and its rc file."""

from __future__ import annotations

import contextlib
import os
import shlex
import time
from pathlib import Path

from tfci.backends.bazel.java import jvm_options
from tfci.backends.bazel.latin1 import locale_folder
from tfci.backends.bazel.rc_options import common_options, path_options
from tfci.backends.bazel.remote import configured, credentials
from tfci.backends.bazel.remote.options import RBE_BASE, bazel_options
from tfci.backends.bazel.server import output_base
from tfci.backends.bazel.version import wrapper
from tfci.backends.bazel.workspace import Workspace
from tfci.base.files import write_text
from tfci.platforms import pythons
from tfci.runner.environment import inherits_image
from tfci.runner.runner import Runner

_YEAR = 365 * 86400
_GIB = 1 << 30
_SERVER_MEMORY = _GIB
_JOB_MEMORY = _GIB * 5 // 4


def job_count(cpus: int, memory: int) -> int:
    return max(1, min(cpus, (memory - _SERVER_MEMORY) // _JOB_MEMORY))


def write_launcher(workspace: Workspace, runner: Runner, *, offline: bool = False) -> None:
    """`offline` leaves the remote server out, and changes no action."""
    layout, engine, jobs = workspace.layout, runner.engine, runner.jobs
    folder, options = layout.engine_dir(engine), common_options(workspace, engine, jobs)
    if (remote := configured(layout.settings)) and not offline:
        helper = folder / "credential-helper"
        credentials.write_helper(helper, layout.tools / "bin" / "python3")
        fixed = bool(layout.settings.bazel.jobs)
        options += bazel_options(remote, helper, workspace.bazel, jobs=jobs, jobs_are_fixed=fixed)
    lines = _rc_lines(options)
    if layout.settings.remote.execute:
        lines += [f"common:rbe_base {option}\n" for option in RBE_BASE]
    write_text(folder / "bazelrc", "".join(lines))
    startup = [
        f"--output_user_root={folder / 'root'}",
        f"--output_base={output_base(layout.work, engine)}",
        f"--max_idle_secs={layout.settings.container.idle_timeout}",
        f"--bazelrc={folder / 'bazelrc'}",
        *([] if inherits_image(layout, engine) else ["--nosystem_rc"]),
        *(
            f"--host_jvm_args={option}"
            for option in jvm_options(runner.variables, jobs, layout.work)
        ),
    ]
    if workspace.bazel.source == "lock":
        startup.append(f"--install_base={_ready_install_base(workspace, folder)}")
    script = [
        "#!/bin/bash",
        *_through_wrapper(workspace, folder / "bin" / "bazel"),
        *_preamble(workspace),
        f"[[ $* == --version ]] && exec {shlex.quote(program_of(workspace))} --version",
        *_for_other_pythons(workspace, engine),
        f'exec {shlex.join([program_of(workspace), *startup])} "$@"',
    ]
    write_text(folder / "bin" / "bazel", "\n".join(script) + "\n", executable=True)


def program_of(workspace: Workspace) -> str:
    bazel, layout = workspace.bazel, workspace.layout
    if bazel.source == "lock":
        # conda-forge's own `bazel` is a script that splits arguments at blanks.
        return str(layout.toolchain.prefix(bazel.group) / "bin" / "bazel-real")
    return str(workspace.users_bazel or bazel.program or layout.settings.bazel.program)


def _preamble(workspace: Workspace) -> list[str]:
    bazel, lines = workspace.bazel, []
    if locale := locale_folder(workspace):
        lines.append(f"export LOCPATH={shlex.quote(str(locale))}")
    if bazel.source == "lock":
        java = workspace.layout.toolchain.prefix(bazel.group) / "lib" / "jvm"
        lines.append(f"export JAVA_HOME={shlex.quote(str(java))}")
    if bazel.source == "user":
        # Take this script off the PATH, or a `bazel` that is named would be this one again.
        lines.append('PATH="${PATH#*:}"')
    return lines


def _for_other_pythons(workspace: Workspace, engine: str) -> list[str]:
    """In a run for several Pythons, let `python3` be the one that each command builds for."""
    layout, lines = workspace.layout, []
    if workspace.uses_glue or inherits_image(layout, engine):
        return []
    # Not only this run's: `tfci shell` must be able to repeat the command of any of them.
    for python in pythons.named_by(layout.toolchain.lock.groups, "-test"):
        if python != layout.settings.general.python:
            rc_file = layout.engine_dir(engine) / f"bazelrc-{python}"
            write_text(rc_file, "".join(_rc_lines(path_options(workspace, engine, python))))
            lines += [
                f"if [[ $HERMETIC_PYTHON_VERSION == {python} ]]; then",
                f"  PATH={shlex.quote(str(layout.python(python) / 'bin'))}:$PATH",
                f'  set -- --bazelrc={shlex.quote(str(rc_file))} "$@"',
                "fi",
            ]
    return lines


def _rc_lines(options: list[str]) -> list[str]:
    return [f"common {shlex.quote(option)}\n" for option in options]


def _through_wrapper(workspace: Workspace, launcher: Path) -> list[str]:
    """As bazelisk does, start the workspace's tools/bazel, which then starts $BAZEL_REAL."""
    script = wrapper(workspace.layout.root, workspace.bazel.config)
    if script is None or workspace.layout.settings.bazel.program:
        return []
    return [
        "if [[ -z $BAZELISK_SKIP_WRAPPER ]]; then",
        f"  export BAZELISK_SKIP_WRAPPER=true BAZEL_REAL={shlex.quote(str(launcher))}",
        f'  exec {shlex.quote(str(script))} "$@"',
        "fi",
    ]


def _ready_install_base(workspace: Workspace, folder: Path) -> Path:
    """conda-forge's binary needs the install base that its package ships."""
    prefix = workspace.layout.toolchain.prefix(workspace.bazel.group)
    base = install_base(prefix)
    keep_ahead(base)
    if workspace.bazel.major < 8:
        return base
    # Bazel opens HASH.lock beside it for writing, and a container sees the toolchain read-only.
    link = folder / "install" / prefix.name / base.name
    link.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        link.symlink_to(base)
    return link


def install_base(prefix: Path) -> Path:
    """From Bazel 8 on, a lock file lies beside the folder."""
    (folder,) = (path for path in (prefix / "share/bazel/install").iterdir() if path.is_dir())
    return folder


def keep_ahead(base: Path) -> None:
    """Bazel calls its files corrupt unless they are dated nine years ahead; a package's dates age."""
    marker, now = base / "A-server.jar", time.time()
    if marker.stat().st_mtime < now + 9.5 * _YEAR:
        files = (path for path in base.rglob("*") if path.is_file())
        for path in sorted(files, key=lambda path: path == marker):
            os.utime(path, (now, now + 11 * _YEAR))
