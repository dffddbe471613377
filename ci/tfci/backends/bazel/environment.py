"""The variables by which Bazel, and our rules, find the locked toolchain."""

from __future__ import annotations

from tfci.backends.bazel.test_files import pytest_files_below_root
from tfci.backends.bazel.workspace import Workspace
from tfci.platforms import oldest_macos
from tfci.runner.environment import callers_variables
from tfci.runner.runner import Runner
from tfci.toolchain import python_group


def bazel_variables(workspace: Workspace, runner: Runner) -> dict[str, str]:
    layout = workspace.layout
    settings, toolchain = layout.settings, layout.toolchain
    prefixes = {group: toolchain.prefix(group) for group in toolchain.lock.groups}
    for version in layout.pythons:
        group = layout.for_target(python_group(version, tests=True))
        prefixes[group] = layout.target_python(version)
    env = {f"HERMETIC_PREFIX_{g.upper().replace('-', '_')}": str(p) for g, p in prefixes.items()}
    if layout.target.is_cross:
        env["HERMETIC_TARGET"] = layout.target.name
    if layout.target.is_built_blind:
        env["HERMETIC_MACOS_VERSION"] = oldest_macos(settings.gates.platform_tag)
        env["HERMETIC_ZIG_CACHE"] = str(layout.zig_cache)
    if layout.target.system == "android":
        env["HERMETIC_ANDROID_NDK"] = str(settings.platform.android_ndk)
        env["HERMETIC_ANDROID_API_LEVEL"] = str(settings.platform.android_api_level)
    launcher = str(layout.engine_dir(runner.engine) / "bin")
    env |= {
        "PATH": ":".join([launcher, *workspace.binutils, runner.variables["PATH"]]),
        "BAZEL_SH": "/bin/bash",
        "BAZELISK_HOME": str(layout.work / "bazelisk"),
        "HERMETIC_PYTHON_VERSION": settings.general.python,
        "HERMETIC_WHEEL_DIR": str(layout.wheel_dir(settings.general.python)),
    }
    if workspace.uses_glue:
        env["HERMETIC_PYTEST_FILES"] = "\n".join(pytest_files_below_root(workspace))
    if settings.gpu.architectures:
        env["HERMETIC_CUDA_ARCHITECTURES"] = ",".join(settings.gpu.architectures)
    if "cc" in layout.groups:
        env |= _compiler(workspace)
    caller = callers_variables(layout)
    if settings.bazel.program:
        config = workspace.bazel.config
        env |= {name: config[name] for name in config if not name.startswith("BAZELISK_HOME")}
    # What the user passes on by name wins, but for the PATH, on which `bazel` must be ours.
    passed = set(settings.general.pass_env) & set(caller) - {"PATH"}
    return {name: value for name, value in env.items() if name not in passed}


def _compiler(workspace: Workspace) -> dict[str, str]:
    if workspace.uses_glue:
        return {"BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN": "1"}
    # A workspace of its own lets Bazel detect the compiler; these lead it to the locked one.
    prefix = workspace.layout.toolchain.prefix("cc")
    (specs,) = prefix.glob("lib/gcc/*/*/builtin.specs")
    return {
        "CC": str(prefix / "bin" / f"{specs.parts[-3]}-gcc"),
        "BAZEL_LINKLIBS": "-l%:libstdc++.a:-lm",
        # Bazel prefers an image's gold or lld, which do not know the locked sysroot.
        "BAZEL_LINKOPTS": f"-fuse-ld=bfd:-specs={specs}:-static-libgcc:-Wl,--exclude-libs,libstdc++.a",
    }
