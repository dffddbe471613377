"""The options that tfci's own rc file gives every Bazel command."""

from __future__ import annotations

import shlex

from tfci.backends.bazel import action_cache
from tfci.backends.bazel.remote import configured
from tfci.backends.bazel.workspace import Workspace
from tfci.runner.emulation import SLOWDOWN
from tfci.runner.environment import inherits_image
from tfci.runner.layout import TOOLS_MOUNT

_TEST_TIMEOUTS = (60, 300, 900, 3600)
# For actions that other machines share: no folder of the cache. The first entries lead from a
# test's runfiles to its own Python, which the stub of a py_test looks for by name. That repository has
# one name under WORKSPACE, one with Bazel 7's Bzlmod, and one from Bazel 8 on.
_PYTHON_REPOSITORIES = ("tfci_python", "tfci~~locked~tfci_python", "tfci++locked+tfci_python")
_SHARED_PATH = ":".join([*(f"../{name}/bin" for name in _PYTHON_REPOSITORIES), "/usr/bin", "/bin"])


def common_options(workspace: Workspace, engine: str, jobs: int) -> list[str]:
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
    return options + path_options(workspace, engine, layout.settings.general.python)


def path_options(workspace: Workspace, engine: str, python: str) -> list[str]:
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
    if target.is_built_blind:
        options.append(f"--sandbox_writable_path={layout.zig_cache}")
    if target.is_on_a_mac and macos.own_test_dir:
        options.append(f"--test_tmpdir={macos.test_dir}")
    if layout.emulation:
        timeouts = ",".join(str(seconds * SLOWDOWN) for seconds in _TEST_TIMEOUTS)
        options.append(f"--run_under={shlex.quote(str(layout.emulation.launcher))}")
        options.append(f"--test_timeout={timeouts}")
    return options
