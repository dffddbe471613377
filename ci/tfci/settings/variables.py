"""Every `TFCI_*` variable. This table gives validation, `tfci env` and the reference page."""

from __future__ import annotations

from typing import Literal, NamedTuple

from tfci.platforms import TARGETS

Kind = Literal[
    "text", "switch", "gate", "words", "path", "size", "growth", "number", "duration",
    "choice", "python", "platform", "suffix", "modules", "rules", "secret", "inert",
    "capabilities",
]  # fmt: skip


class Variable(NamedTuple):
    name: str
    kind: Kind
    default: str
    help: str
    choices: tuple[str, ...] = ()


def _v(name: str, kind: Kind, default: str, help: str, *choices: str) -> Variable:
    return Variable(f"TFCI_{name}", kind, default, help, choices)


# fmt: off
SECTIONS: dict[str, list[Variable]] = {
    "General": [
        _v("PYTHON_VERSION", "python", "", "The Python to build for, such as 3.12."),
        _v("OUTPUT_DIR", "path", "build_output", "Where artifacts and reports go."),
        _v("CACHE_DIR", "path", "", "Toolchains and Bazel's state; by default ~/.cache/tfci."),
        _v("GIT_DIR", "path", "", "The project's root. Computed; env files may read it."),
        _v("RELEASE_ENABLE", "switch", "0", "Refuse a gate that is off and the host fallback, and cache no gate."),
        _v("READ_ONLY_ENABLE", "switch", "0", "Let Bazel send nothing to a remote cache or an event service. `any` and `bisect` turn it on."),
        _v("STEP_TIMEOUT", "duration", "3h", "The time limit of each step, such as 90s, 20m or 3h."),
        _v("PASS_ENV", "words", "", "Names of further environment variables that steps may see."),
        _v("INDEX_HTML_ENABLE", "switch", "1", "Write index.html."),
        _v("CACHE_SIZE_LIMIT", "size", "30G", "Past this, the least recently used cache entries go."),
        _v("RUNS_SIZE_LIMIT", "size", "1G", "Past this, the oldest run records go."),
    ],
    "Toolchain": [
        _v("TOOLCHAIN_LOCK", "path", "third_party/toolchain.lock.json", "The project's lock. Its groups replace tfci's default ones."),
        _v("TOOLCHAIN_GROUPS", "words", "cc pybind11", "The locked groups that Bazel needs, besides Python and the tools."),
        _v("CONDA_CHANNEL", "text", "conda-forge", "Where locked packages come from: a channel's name or a mirror's URL."),
    ],
    "Other platforms": [
        _v("TARGET_PLATFORM", "choice", "", "The platform to build for; by default linux_x86.", *TARGETS),
        _v("ANDROID_NDK_HOME", "path", "", "The Android NDK's folder."),
        _v("ANDROID_API_LEVEL", "number", "24", "The oldest Android API level to build for."),
        _v("MACOS_BAZEL_TEST_DIR_ENABLE", "switch", "0", "Keep tests' temporary files in a folder of your choice."),
        _v("MACOS_BAZEL_TEST_DIR_PATH", "path", "", "That folder."),
        _v("MACOS_CROSS_COMPILE_ENABLE", "switch", "0", "Copy the SDK's usr and System folders, for a cross compiler of your own."),
        _v("MACOS_CROSS_COMPILE_SDK_SOURCE", "path", "", "The SDK."),
        _v("MACOS_CROSS_COMPILE_SDK_DEST", "path", "", "Where the copy goes."),
        _v("MACOS_INSTALL_BAZELISK_ENABLE", "switch", "0", "Download Bazelisk into the cache, and run it in place of TFCI_BAZEL_BIN."),
        _v("MACOS_INSTALL_BAZELISK_URL", "text", "", "Its https URL."),
        _v("MACOS_PYENV_INSTALL_ENABLE", "switch", "0", "Install the chosen Python with pyenv, for a workspace that wants it. tfci's steps use the locked one."),
        _v("MACOS_UPGRADE_PYENV_ENABLE", "switch", "0", "Upgrade pyenv with Homebrew first."),
        _v("MACOS_TWINE_INSTALL_ENABLE", "switch", "0", "See that the locked twine runs."),
    ],
    "Bazel": [
        _v("BAZEL_BIN", "text", "", "Your own bazelisk or bazel, by name or path, in place of the locked one."),
        _v("BAZEL_BAZELRC_ARGS", "words", "", "Startup options, placed before Bazel's verb."),
        _v("BAZEL_COMMON_ARGS", "words", "", "Options placed after Bazel's verb."),
        _v("BAZEL_TARGET_SELECTING_CONFIG_PREFIX", "text", "", "The stem of the configs PREFIX_wheel_test and PREFIX_pycpp_test. A file that sets it is a platform file."),
        _v("BAZEL_JOBS", "number", "", "Parallel jobs; by default what the cgroup's CPUs and memory allow."),
        _v("BAZEL_IDLE_TIMEOUT", "duration", "30m", "An idle Bazel server, and its container, end after this."),
    ],
    "Remote": [
        _v("REMOTE_CACHE_ENABLE", "switch", "0", "Read the remote cache. `remote_cache` turns it on."),
        _v("REMOTE_CACHE_PUSH_ENABLE", "switch", "0", "Read the remote cache, and fill it. `remote_cache_push` turns it on."),
        _v("REMOTE_EXECUTOR_ENABLE", "switch", "0", "Execute actions remotely. `rbe` turns it on."),
        _v("REMOTE_CACHE_URL", "text", "", "The cache's grpc, grpcs, http or https address. There is no default."),
        _v("REMOTE_EXECUTOR_URL", "text", "", "The executor's grpc or grpcs address. There is no default."),
        _v("REMOTE_INSTANCE_NAME", "text", "", "The instance, for a server that has several."),
        _v("REMOTE_TOKEN", "secret", "", "Sent to both as `Authorization: Bearer TOKEN`."),
        _v("REMOTE_AUTH_HEADER", "text", "", "Another header to send the token in, with nothing put before it."),
    ],
    "GPU": [
        _v("CUDA_COMPUTE_CAPABILITIES", "capabilities", "", "The GPUs to compile for, which the audit then demands: sm_80 embeds SASS, and compute_80 PTX as well."),
        _v("GPU_TESTS_ENABLE", "switch", "0", "Demand a GPU, and run the config PREFIX_wheel_gpu_test against the wheel. `gpu_tests` turns it on."),
        _v("GPU_TESTS_EXTRAS", "words", "", "The wheel's extras to install when the GPU tests run."),
    ],
    "Container": [
        _v("DOCKER_ENABLE", "switch", "1", "Run steps in a container."),
        _v("DOCKER_ENGINE", "choice", "auto", "The engine. Any but auto rules out the fallback to the host.", "auto", "docker", "podman", "locked-podman"),
        _v("DOCKER_IMAGE", "text", "", "Your own image, in place of the one built from docker/Dockerfile."),
        _v("DOCKER_ARGS", "words", "", "Further options of `docker run`."),
        _v("DOCKER_PULL_ENABLE", "switch", "0", "Pull TFCI_DOCKER_IMAGE first."),
        _v("DOCKER_REBUILD_ENABLE", "switch", "0", "Build TFCI_DOCKER_IMAGE first."),
        _v("DOCKER_REBUILD_ARGS", "words", "", "The options and context of that `docker build`."),
    ],
    "Wheel": [
        _v("WHL_TARGET", "text", "//:wheel", "The Bazel target that gives the wheel."),
        _v("BUILD_PIP_PACKAGE_BASE_ARGS", "words", "", "Further Bazel options for wheel builds and wheel tests."),
        _v("BUILD_PIP_PACKAGE_WHEEL_NAME_ARG", "words", "", "--repo_env=WHEEL_NAME=NAME renames the distribution."),
        _v("BUILD_PIP_PACKAGE_ADDITIONAL_WHEEL_NAMES", "words", "", "More names to build the wheel under. Each goes through every gate."),
        _v("VERSION_SUFFIX", "suffix", "", "Appended to the version, such as rc1."),
        _v("NIGHTLY_UPDATE_VERSION_ENABLE", "switch", "0", "Append .devYYYYMMDD, the date of the commit, to the version."),
        _v("INSTALLER_WHL_ENABLE", "switch", "0", "Marks a run as one for installer wheels; `installer-wheel` needs it."),
        _v("INSTALLER_WHL_PROJECT_NAME", "text", "", "The name of the installer wheel, which only depends on the real one."),
        _v("INSTALLER_WHL_NIGHTLY_PROJECT_NAME", "text", "", "Its name for a nightly."),
        _v("INSTALLER_WHL_TAGS", "words", "", "The tags to make an installer wheel for."),
    ],
    "Gates": [
        _v("WHL_AUDIT_ENABLE", "gate", "1", "Repair the wheel with auditwheel, and audit the result."),
        _v("WHL_AUDIT_PLAT", "platform", "", "The platform tag that the wheel must earn."),
        _v("WHL_AUDIT_EXCLUDE", "words", "", "Libraries that a declared dependency provides: allowed, and not grafted."),
        _v("WHL_AUDIT_WAIVE", "rules", "", "Audit rules to waive, by name."),
        _v("WHL_SIZE_LIMIT_ENABLE", "gate", "1", "Check the size of the final file."),
        _v("WHL_SIZE_LIMIT", "size", "100M", "The limit. k, M and G are powers of 1024."),
        _v("WHL_SIZE_BASELINE", "path", "", "An earlier wheel, against which growth is explained."),
        _v("WHL_SIZE_GROWTH_LIMIT", "growth", "", "The most that the wheel may grow over the baseline, such as 2M or 5%."),
        _v("WHL_METADATA_CHECK_ENABLE", "gate", "1", "Run `twine check --strict`."),
        _v("WHL_IMPORT_TEST_ENABLE", "gate", "1", "Import the installed wheel from outside the source tree."),
        _v("WHL_IMPORT_NAMES", "modules", "", "The modules to import; by default the wheel's top-level ones."),
        _v("WHL_IMPORT_CODE", "text", "", "Python code to run after the imports, there and in `verify`."),
        _v("WHL_NUMPY_VERSION", "choice", "2", "1 installs and tests the wheel with NumPy 1.", "1", "2"),
        _v("PYTHON_VERIFY_PIP_INSTALL_ARGS", "words", "", "Further options for the pip that fetches the wheel's dependencies."),
        _v("WHL_BAZEL_TEST_ENABLE", "gate", "1", "Run the config PREFIX_wheel_test against the installed wheel."),
        _v("WHL_TEST_COMMAND", "words", "", "A test command to run in the venv as well, or instead. {project} is the root."),
        _v("WHL_VERIFY_ENABLE", "switch", "0", "Also try the oldest glibc, an old CPU, and the oldest and newest NumPy."),
    ],
    "Suites and the C library": [
        _v("PYCPP_SWAP_TO_BUILD_ENABLE", "switch", "0", "Compile the tests without running them."),
        _v("TEST_FLAKY_FATAL_ENABLE", "switch", "0", "Fail the run if a test passed only on a retry."),
        _v("CODE_CHECK_TAGS", "words", "", "Test tags that are known, besides Bazel's own and those in the filters."),
        _v("CODE_CHECK_SOURCES", "words", "", "The folders in which every source file must be in a target; by default all."),
        _v("LIB_TARGET", "text", "", "The Bazel target that gives the C library's .tar.gz."),
        _v("LIB_SUFFIX", "text", "", "Put before .tar.gz in the archive's name, such as -cpu-linux-x86_64."),
        _v("LIB_TEST_PROGRAM", "path", "", "The C program that is compiled and run against the unpacked archive."),
    ],
    "Upload": [
        _v("ARTIFACT_STAGING_GCS_ENABLE", "switch", "0", "Let `upload` copy the artifacts to staging."),
        _v("ARTIFACT_STAGING_GCS_URI", "text", "", "The staging folder or bucket URI."),
        _v("ARTIFACT_FINAL_GCS_ENABLE", "switch", "0", "Let `upload` publish to a folder or bucket."),
        _v("ARTIFACT_FINAL_GCS_URI", "text", "", "The parent of the version's folder."),
        _v("ARTIFACT_FINAL_GCS_SA_PATH", "text", "", "A service account's key file."),
        _v("ARTIFACT_LATEST_GCS_URI", "text", "", "A mirror of the newest version's folder."),
        _v("ARTIFACT_FINAL_PYPI_ENABLE", "switch", "0", "Let `upload` publish with twine."),
        _v("ARTIFACT_FINAL_PYPI_ARGS", "words", "", "Further options of `twine upload`."),
        _v("ARTIFACT_FINAL_PYPI_URL", "text", "", "The index's upload URL. There is no default."),
        _v("ARTIFACT_FINAL_PYPI_INDEX_URL", "text", "", "Its simple index, if that is not beside the upload URL."),
        _v("ARTIFACT_FINAL_PYPI_TOKEN", "secret", "", "The index's token or password."),
        _v("RELEASE_MATRIX", "words", "", "File name patterns, each of which an artifact of the release must match."),
        _v("UPLOAD_RETRIES", "number", "4", "Further tries after a server error or a timeout."),
        _v("UPLOAD_TIMEOUT", "number", "600", "The seconds that an index may stay silent; 0 is no limit."),
    ],
    "Accepted from `ci/official`, with a warning, and not acted on": [
        _v(name, "inert", "", "")
        for name in (
            "BAZEL_COMMAND_RETRIES", "BAZEL_CONFIG", "BAZEL_HERMETIC_CUDA_UMD_ENABLE", "BAZEL_LLVM",
            "BAZEL_SH", "BAZEL_VC", "BUILD_PIP_PACKAGE_ARGS", "DOCKER_REBUILD_UPLOAD_ENABLE",
            "FIND_BIN", "GITHUB_ACTIONS", "NVIDIA_SMI_ENABLE", "OUTPUT_WIN_DOCKER_DIR",
            "PYCPP_DISABLE_DEF_FILE_GEN", "ROCM_SMI_ENABLE", "USE_CLANG_CL",
        )
    ],
}
# fmt: on

VARIABLES = {variable.name: variable for section in SECTIONS.values() for variable in section}
PYTHON = "TFCI_PYTHON_VERSION"
TARGET = "TFCI_TARGET_PLATFORM"
PLATFORM = "TFCI_BAZEL_TARGET_SELECTING_CONFIG_PREFIX"
