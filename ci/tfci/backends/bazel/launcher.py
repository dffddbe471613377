"""Writes the `bazel` that steps and `tfci shell` find first on their PATH, and its rc file."""

from __future__ import annotations

import contextlib
import os
import shlex
import time
from pathlib import Path

from tfci.backends.bazel import action_cache
from tfci.backends.bazel.java import jvm_options
from tfci.backends.bazel.latin1 import locale_folder
from tfci.backends.bazel.remote import configured, credentials
from tfci.backends.bazel.remote.options import RBE_BASE, bazel_options
from tfci.backends.bazel.server import output_base
from tfci.backends.bazel.version import wrapper
from tfci.backends.bazel.workspace import Workspace
from tfci.base.files import write_text
from tfci.platforms import pythons
from tfci.runner.emulation import SLOWDOWN
from tfci.runner.environment import inherits_image
from tfci.runner.layout import TOOLS_MOUNT
from tfci.runner.runner import Runner

_YEAR = 365 * 86400
_TEST_TIMEOUTS = (60, 300, 900, 3600)
_GIB = 1 << 30
_SERVER_MEMORY = _GIB
_JOB_MEMORY = _GIB * 5 // 4
# For actions that other machines share: no folder of the cache. The first entries lead from a
# test's runfiles to its own Python, which the stub of a py_test looks for by name. That repository has
# one name under WORKSPACE, one with Bazel 7's Bzlmod, and one from Bazel 8 on.
_PYTHON_REPOSITORIES = ("tfci_python", "tfci~~locked~tfci_python", "tfci++locked+tfci_python")
_SHARED_PATH = ":".join([*(f"../{name}/bin" for name in _PYTHON_REPOSITORIES), "/usr/bin", "/bin"])


def job_count(cpus: int, memory: int) -> int:
    return max(1, min(cpus, (memory - _SERVER_MEMORY) // _JOB_MEMORY))


def write_launcher(workspace: Workspace, runner: Runner, *, offline: bool = False) -> None:
    """`offline` leaves the remote server out, and changes no action."""
    layout, engine, jobs = workspace.layout, runner.engine, runner.jobs
    folder, options = layout.engine_dir(engine), _options(workspace, engine, jobs)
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
            write_text(rc_file, "".join(_rc_lines(_path_options(workspace, engine, python))))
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


def _options(workspace: Workspace, engine: str, jobs: int) -> list[str]:
    """`common` lines come first, so that a project's `build` lines and its flags still win."""
    layout = workspace.layout
    options = [f"--jobs={jobs}", "--local_termination_grace_seconds=1"]
    options.append("--max_test_output_bytes=1048576")  # The run's folder gets the whole log.
    options.append("--remote_download_regex=.*/test[.](xml|log)")  # Results are read from these.
    # What is built from a file that changes meanwhile must reach no disk or remote cache.
    if workspace.bazel.at_least(8, 3):
        options.append("--guard_against_concurrent_changes=full")
    else:
        options.append("--experimental_guard_against_concurrent_changes")
    if workspace.bazel.major == 7:
        # The size limit may take a file from the disk cache that Bazel 7 still counts on.
        options.append("--experimental_remote_cache_eviction_retries=2")
    if workspace.bazel.source == "lock":
        # A query makes Bazel doubt its analysis, and the tests would then drop the wheel's part.
        # The window counts Bazel's evaluations, of which one command has many.
        options.append("--version_window_for_dirty_node_gc=1000")
    if action_cache.is_wanted(workspace):
        # Or a compile from that cache leaves no .d file, and a command without it compiles again.
        options.append("--noexperimental_inmemory_dotd_files")
    if layout.settings.project.export and not (layout.root / "MODULE.bazel.lock").exists():
        options += ["--lockfile_mode=off"]  # A release's source must stay as its commit has it.
    options += _target_options(workspace)
    options += workspace.modules.options(layout.support / "glue", workspace.bazel.major)
    if workspace.binutils:
        options.append("--nostart_end_lib")  # The locked linker does not have it.
    return options + _path_options(workspace, engine, layout.settings.general.python)


def _path_options(workspace: Workspace, engine: str, python: str) -> list[str]:
    """Return the options that give actions the locked programs, unless they have the user's."""
    layout = workspace.layout
    if inherits_image(layout, engine) or (engine == "host" and "cc" not in layout.groups):
        return []
    # In a container the path is the same for everyone, and so are the keys of cached actions.
    path = str((layout.tools if engine == "host" else TOOLS_MOUNT) / "bin")
    if not workspace.uses_glue:  # Its rules may take the first python3 that they find.
        path = ":".join([*workspace.binutils, str(layout.python(python) / "bin"), path])
    elif configured(layout.settings):
        path = _SHARED_PATH if engine == "host" else f"{path}:{_SHARED_PATH}"
    scoped = [f"--action_env=PATH={path}", f"--host_action_env=PATH={path}"]
    return ["--incompatible_strict_action_env", *scoped]


def _target_options(workspace: Workspace) -> list[str]:
    """Return the options that select the target, which a project's configs need not repeat."""
    layout, options = workspace.layout, []
    target, macos = layout.target, layout.settings.macos
    if target.is_cross and workspace.uses_glue:
        options.append(f"--platforms=@tfci//platforms:{target.name}")
        options.append(f"--platform_suffix={target.name}")
    if target.system == "macos" and macos.own_test_dir:
        options.append(f"--test_tmpdir={macos.test_dir}")
    if layout.emulation:
        timeouts = ",".join(str(seconds * SLOWDOWN) for seconds in _TEST_TIMEOUTS)
        options.append(f"--run_under={shlex.quote(str(layout.emulation.launcher))}")
        options.append(f"--test_timeout={timeouts}")
    return options
