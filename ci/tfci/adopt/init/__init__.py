"""What `tfci init` writes. It is all worked out first, and no file that exists is touched."""

from __future__ import annotations

from pathlib import Path, PurePosixPath

from tfci.adopt.init.backend import declares_backend, has_metadata, plan_backend
from tfci.adopt.init.existing import plan_existing
from tfci.adopt.init.extension import plan_extension, plan_sample
from tfci.adopt.init.native import SOURCES, Native, find_native
from tfci.adopt.init.plan import Plan
from tfci.adopt.init.tree import Tree
from tfci.backends.bazel.modules import uses_glue
from tfci.base.errors import UsageError
from tfci.settings.project import WORKSPACE_FILES
from tfci.toolchain.lock import Lock

# The files of other build systems, and how each comes to give a wheel.
_OTHER_BUILDS = {
    "setup.py": "Run `tfci init` in its folder.",
    "CMakeLists.txt": "Name scikit-build-core in the [build-system] table of a pyproject.toml.",
    "meson.build": "Name meson-python in the [build-system] table of a pyproject.toml.",
}


def make_plan(root: Path, lock: Lock, *, cuda: bool) -> Plan:
    workspaces = [name for name in WORKSPACE_FILES if (root / name).is_file()]
    if workspaces and not uses_glue(root):
        if cuda:
            raise UsageError(
                f"--cuda needs tfci's rules, and {workspaces[0]} does not load them.",
                hint="Leave it out: this workspace keeps its own CUDA toolchain.",
            )
        return plan_existing(Tree(root))
    if not workspaces and declares_backend(root):
        return plan_backend(root, cuda=cuda)

    tree = Tree(root)
    if not tree.ending(".py", "pyproject.toml", *SOURCES):
        return plan_sample(root, lock, cuda=cuda)
    native = find_native(tree)
    if "BUILD" not in tree:
        _refuse_other_builds(tree, native)
    if native.modules:
        return plan_extension(tree, native, lock, cuda=cuda)
    if not workspaces and has_metadata(root):
        return plan_backend(root, cuda=cuda)  # PEP 517 falls back on setuptools.
    raise UsageError(
        f"No source under {root} has a PYBIND11_MODULE, and there is no build to take over.",
        hint="Run `tfci init` beside a setup.py or a pyproject.toml with a [build-system] table, "
        "in a Bazel project, among pybind11 sources or in an empty folder.",
    )


def _refuse_other_builds(tree: Tree, native: Native) -> None:
    """A BUILD file that is drafted from the sources would miss what another build file says."""
    folders = {PurePosixPath()}
    for source in native.modules.values():
        folders.update(PurePosixPath(source).parents)
    for folder in sorted(folders):
        for name, hint in _OTHER_BUILDS.items():
            if str(folder / name) in tree:
                raise UsageError(
                    f"These sources are built by {folder / name}, which init does not translate.",
                    hint=hint,
                )
