"""Every `TFCI_*` variable. This table gives their types, validation, `tfci env` and their page.

`settings.gates.size_limit` is a value. `Gates.size_limit` is its declaration, which a message
shows as the variable's name, and of which `settings.origin` tells where it was set.
"""

from __future__ import annotations

from tfci.platforms import TARGETS, pythons
from tfci.settings import variable as v
from tfci.settings.variable import Section

_PLATFORM_TAG = r"(manylinux(1|2010|2014|_2_[0-9]+)|musllinux_1_[0-9]+|linux|macosx_[0-9]+_[0-9]+)_[a-z][a-z0-9_]+"
_VERSION_SUFFIX = r"((a|b|rc)[0-9]+)?(\.post[0-9]+)?(\.dev[0-9]+)?(\+[a-z0-9]+(\.[a-z0-9]+)*)?"


# fmt: off
class General(Section):
    title = "General"
    python = v.shaped("PYTHON_VERSION", "The Python to build for, such as 3.12, or 3.14t for the free-threaded build.", pattern=pythons.PATTERN, what="a Python version", example="3.12")
    output_dir = v.path("OUTPUT_DIR", "build_output", "Where artifacts and reports go.")
    cache_dir = v.path("CACHE_DIR", "", "Toolchains, the store and each checkout's state; by default ~/.cache/tfci.")
    git_dir = v.path("GIT_DIR", "", "The project's root. Computed; env files may read it.")
    release = v.switch("RELEASE_ENABLE", "0", "Build from an export of the commit, refuse a gate that is off and the host fallback, and cache no gate.")
    read_only = v.switch("READ_ONLY_ENABLE", "0", "Let Bazel send nothing to a remote cache or an event service. `any` and `bisect` turn it on.")
    step_timeout = v.duration("STEP_TIMEOUT", "3h", "The time limit of each step, such as 90s, 20m or 3h.")
    jobs = v.number("JOBS", "", "The most CPUs that a run's steps and compilers use together; by default all that it may use.")
    pass_env = v.words("PASS_ENV", "", "Names of further environment variables that steps may see.")
    index_html = v.switch("INDEX_HTML_ENABLE", "1", "Write index.html.")
    cache_size_limit = v.size("CACHE_SIZE_LIMIT", "30G", "Past this, the least recently used cache entries go.")
    compiler_cache_size_limit = v.size("COMPILER_CACHE_SIZE_LIMIT", "2G", "The size of the pep517 backend's compiler cache. 0M turns it off.")
    runs_size_limit = v.size("RUNS_SIZE_LIMIT", "1G", "Past this, the oldest run records go.")


class Tools(Section):
    title = "Toolchain"
    lock = v.path("TOOLCHAIN_LOCK", "third_party/toolchain.lock.json", "The project's lock. Its groups replace tfci's default ones.", is_source=True)
    groups = v.words("TOOLCHAIN_GROUPS", "cc pybind11", "The locked groups that the build needs, besides Python and the tools.")
    external_groups = v.words("TOOLCHAIN_EXTERNAL_GROUPS", "", "Further groups for a Bazel build, of which nothing goes into an artifact: programs, and shared libraries that users install themselves.")
    channel = v.text("CONDA_CHANNEL", "conda-forge", "Where locked packages come from: a channel's name or a mirror's URL.")


class Platform(Section):
    title = "Other platforms"
    target = v.choice("TARGET_PLATFORM", "", "The platform to build for; by default linux_x86.", *TARGETS)
    android_ndk = v.optional_path("ANDROID_NDK_HOME", "The Android NDK's folder.")
    android_api_level = v.number("ANDROID_API_LEVEL", "24", "The oldest Android API level to build for.")


class Macos(Section):
    title = "macOS"
    own_test_dir = v.switch("MACOS_BAZEL_TEST_DIR_ENABLE", "0", "Keep tests' temporary files in a folder of your choice.")
    test_dir = v.optional_path("MACOS_BAZEL_TEST_DIR_PATH", "That folder.")
    copy_sdk = v.switch("MACOS_CROSS_COMPILE_ENABLE", "0", "Copy the SDK's usr and System folders, for a cross compiler of your own.")
    sdk_source = v.optional_path("MACOS_CROSS_COMPILE_SDK_SOURCE", "The SDK.")
    sdk_copy = v.optional_path("MACOS_CROSS_COMPILE_SDK_DEST", "Where the copy goes.")
    install_bazelisk = v.switch("MACOS_INSTALL_BAZELISK_ENABLE", "0", "Download Bazelisk into the cache, and run it in place of TFCI_BAZEL_BIN.")
    bazelisk_url = v.text("MACOS_INSTALL_BAZELISK_URL", "", "Its https URL.")
    install_python = v.switch("MACOS_PYENV_INSTALL_ENABLE", "0", "Install the chosen Python with pyenv, for a workspace that wants it. tfci's steps use the locked one.")
    upgrade_pyenv = v.switch("MACOS_UPGRADE_PYENV_ENABLE", "0", "Upgrade pyenv with Homebrew first.")
    check_twine = v.switch("MACOS_TWINE_INSTALL_ENABLE", "0", "See that the locked twine runs.")


class Build(Section):
    title = "The build backend"
    backend = v.choice("BUILD_BACKEND", "", "What builds the wheel. By default it is Bazel where there is a TFCI_WHL_TARGET or a workspace that is set up for tfci, and else the project's own backend.", "bazel", "pep517")
    before_all = v.text("BUILD_BEFORE_ALL", "", "A shell command to run once, before the builds.")
    before = v.text("BUILD_BEFORE", "", "A shell command to run before each build, with that build's Python.")
    environment = v.text("BUILD_ENVIRONMENT", "", "Shell assignments for the build and the tests, such as CFLAGS=-O2.")
    config_settings = v.words("BUILD_CONFIG_SETTINGS", "", "KEY=VALUE settings for the build backend. A key may be repeated.")
    may_fail = v.words("BUILD_OPTIONAL_EXTENSIONS", "", "Extension modules that may fail to build, and be left out of the wheel.")
    skip = v.switch("BUILD_SKIP", "0", "Leave this Python out of `tfci wheel`. cibuildwheel's build and skip set it.")
    sdist = v.switch("SDIST_ENABLE", "1", "In a release, make the source archive, build the wheels from it, and publish it with them.")
    keep_debug = v.switch("BUILD_DEBUG_ENABLE", "0", "Keep the debug sections of what is compiled.")


class Bazel(Section):
    title = "Bazel"
    program = v.text("BAZEL_BIN", "", "Your own bazelisk or bazel, by name or path, in place of the one that tfci provides.")
    startup_args = v.words("BAZEL_BAZELRC_ARGS", "", "Startup options, placed before Bazel's verb.")
    common_args = v.words("BAZEL_COMMON_ARGS", "", "Options placed after Bazel's verb.")
    python_flag = v.shaped("BAZEL_PYTHON_FLAG", "A build setting that gets each build's Python version, such as @rules_python//python/config_settings:python_version.", pattern=r"(@@?[\w.+~-]*)?//[^\s=]+", what="the label of a build setting", example="@rules_python//python/config_settings:python_version")
    config_prefix = v.text("BAZEL_TARGET_SELECTING_CONFIG_PREFIX", "", "The stem of the configs PREFIX_wheel_test and PREFIX_pycpp_test. A file that sets it is a platform file.")
    jobs = v.number("BAZEL_JOBS", "", "Parallel jobs; by default what the cgroup's CPUs and memory allow.")


class Remote(Section):
    title = "Remote"
    read_cache = v.switch("REMOTE_CACHE_ENABLE", "0", "Read the remote cache. `remote_cache` turns it on.")
    fill_cache = v.switch("REMOTE_CACHE_PUSH_ENABLE", "0", "Read the remote cache, and fill it. `remote_cache_push` turns it on.")
    execute = v.switch("REMOTE_EXECUTOR_ENABLE", "0", "Execute actions remotely. `rbe` turns it on.")
    cache_url = v.text("REMOTE_CACHE_URL", "", "The cache's grpc, grpcs, http or https address. There is no default.")
    executor_url = v.text("REMOTE_EXECUTOR_URL", "", "The executor's grpc or grpcs address. There is no default.")
    instance = v.text("REMOTE_INSTANCE_NAME", "", "The instance, for a server that has several.")
    token = v.text("REMOTE_TOKEN", "", "Sent to both as `Authorization: Bearer TOKEN`.", kind="secret")
    auth_header = v.text("REMOTE_AUTH_HEADER", "", "Another header to send the token in, with nothing put before it.")


class Gpu(Section):
    title = "GPU"
    architectures = v.capabilities("CUDA_COMPUTE_CAPABILITIES", "The GPUs to compile for, which the audit then demands: sm_80 embeds SASS, and compute_80 PTX as well.")
    tests = v.switch("GPU_TESTS_ENABLE", "0", "Demand a GPU, and run the config PREFIX_wheel_gpu_test against the wheel. `gpu_tests` turns it on.")
    test_extras = v.words("GPU_TESTS_EXTRAS", "", "The wheel's extras to install when the GPU tests run.")


class Container(Section):
    title = "Container"
    enabled = v.switch("DOCKER_ENABLE", "1", "Run steps in a container.")
    engine = v.choice("DOCKER_ENGINE", "auto", "The engine. Any but auto rules out the fallback to the host.", "auto", "docker", "podman", "locked-podman")
    image = v.text("DOCKER_IMAGE", "", "Your own image, in place of the one built from docker/Dockerfile.")
    args = v.words("DOCKER_ARGS", "", "Further options of `docker run`.")
    pull = v.switch("DOCKER_PULL_ENABLE", "0", "Pull TFCI_DOCKER_IMAGE first.")
    rebuild = v.switch("DOCKER_REBUILD_ENABLE", "0", "Build TFCI_DOCKER_IMAGE first.")
    rebuild_args = v.words("DOCKER_REBUILD_ARGS", "", "The options and context of that `docker build`.")
    idle_timeout = v.duration("BAZEL_IDLE_TIMEOUT", "30m", "An idle container, or Bazel server, ends after this.")


class Wheel(Section):
    title = "Wheel"
    target = v.text("WHL_TARGET", "//:wheel", "The Bazel target that gives the wheel.")
    base_args = v.words("BUILD_PIP_PACKAGE_BASE_ARGS", "", "Further Bazel options for wheel builds and wheel tests.")
    name_args = v.words("BUILD_PIP_PACKAGE_WHEEL_NAME_ARG", "", "--repo_env=WHEEL_NAME=NAME renames the distribution.")
    more_names = v.words("BUILD_PIP_PACKAGE_ADDITIONAL_WHEEL_NAMES", "", "More names to build the wheel under. Each goes through every gate.")
    version_suffix = v.shaped("VERSION_SUFFIX", "Appended to the version, such as rc1.", pattern=_VERSION_SUFFIX, what="a version suffix in normal form", example="rc1, .post1 or .dev20260131")
    nightly = v.switch("NIGHTLY_UPDATE_VERSION_ENABLE", "0", "Append .devYYYYMMDD, the date of the commit, to the version.")


class Installer(Section):
    title = "Installer wheels"
    enabled = v.switch("INSTALLER_WHL_ENABLE", "0", "Marks a run as one for installer wheels; `installer-wheel` needs it.")
    project = v.text("INSTALLER_WHL_PROJECT_NAME", "", "The name of the installer wheel, which only depends on the real one.")
    nightly_project = v.text("INSTALLER_WHL_NIGHTLY_PROJECT_NAME", "", "Its name for a nightly.")
    tags = v.words("INSTALLER_WHL_TAGS", "", "The tags to make an installer wheel for.")


class Gates(Section):
    title = "Gates"
    audit = v.gate("WHL_AUDIT_ENABLE", "Repair the wheel with auditwheel, and audit the result.")
    platform_tag = v.shaped("WHL_AUDIT_PLAT", "The platform tag that the wheel must earn.", pattern=_PLATFORM_TAG, what="a Linux or macOS platform tag", example="manylinux2014_x86_64")
    exclude = v.words("WHL_AUDIT_EXCLUDE", "", "Libraries that a declared dependency provides: allowed, and not grafted.")
    waive = v.words("WHL_AUDIT_WAIVE", "", "Audit rules to waive, by name.")
    size = v.gate("WHL_SIZE_LIMIT_ENABLE", "Check the size of the final file.")
    size_limit = v.size("WHL_SIZE_LIMIT", "100M", "The limit. k, M and G are powers of 1024.")
    baseline = v.optional_path("WHL_SIZE_BASELINE", "An earlier wheel, against which growth is explained.")
    growth_limit = v.growth("WHL_SIZE_GROWTH_LIMIT", "The most that the wheel may grow over the baseline, such as 2M or 5%.")
    not_modules = v.words("WHL_NOT_MODULES", "", "Patterns of the wheel's .py files that are data, and so need not compile.")
    metadata = v.gate("WHL_METADATA_CHECK_ENABLE", "Make the checks of `twine check`, with `--strict` for a wheel that tfci's Bazel rules built.")
    imports = v.gate("WHL_IMPORT_TEST_ENABLE", "Import the installed wheel from outside the source tree.")
    import_names = v.modules("WHL_IMPORT_NAMES", "The modules to import; by default the wheel's top-level ones.")
    import_code = v.text("WHL_IMPORT_CODE", "", "Python code to run after the imports, there and in `verify`.")
    numpy = v.choice("WHL_NUMPY_VERSION", "2", "1 installs and tests the wheel with NumPy 1.", "1", "2")
    pip_args = v.words("PYTHON_VERIFY_PIP_INSTALL_ARGS", "", "Further options for the pip that fetches the wheel's dependencies.")
    verify_skip = v.words("WHL_VERIFY_SKIP", "", "Modules that `verify` leaves out, with all below them. Patterns are allowed.")
    verify = v.switch("WHL_VERIFY_ENABLE", "0", "Also import every module, and try the oldest Python, the oldest glibc, an old CPU, and the oldest and newest NumPy.")


class WheelTests(Section):
    title = "The wheel's tests"
    in_bazel = v.gate("WHL_BAZEL_TEST_ENABLE", "Run the config PREFIX_wheel_test against the installed wheel.")
    command = v.text("WHL_TEST_COMMAND", "", "A shell command that tests the installed wheel. {project} is the project's root.")
    requires = v.words("WHL_TEST_REQUIRES", "", "The packages that the test command needs.")
    extras = v.words("WHL_TEST_EXTRAS", "", "The wheel's extras that it needs.")
    groups = v.words("WHL_TEST_GROUPS", "", "The dependency groups of pyproject.toml that it needs.")
    sources = v.words("WHL_TEST_SOURCES", "", "Files and folders to copy to the folder that it runs in.")
    before = v.text("WHL_TEST_BEFORE", "", "A shell command to run before it, in the same venv.")
    environment = v.text("WHL_TEST_ENVIRONMENT", "", "Shell assignments for it, after those of TFCI_BUILD_ENVIRONMENT.")
    skip = v.switch("WHL_TEST_SKIP", "0", "Do not run it. cibuildwheel's test-skip sets it.")


class Suites(Section):
    title = "Suites and code checks"
    only_build = v.switch("PYCPP_SWAP_TO_BUILD_ENABLE", "0", "Compile the tests without running them.")
    flaky_is_fatal = v.switch("TEST_FLAKY_FATAL_ENABLE", "0", "Fail the run if a test passed only on a retry.")
    known_tags = v.words("CODE_CHECK_TAGS", "", "Test tags that are known, besides Bazel's own and those in the filters.")
    source_folders = v.words("CODE_CHECK_SOURCES", "", "The folders in which every source file must be in a target; by default all.")


class Library(Section):
    title = "The C library"
    target = v.text("LIB_TARGET", "", "The Bazel target that gives the C library's .tar.gz.")
    suffix = v.text("LIB_SUFFIX", "", "Put before .tar.gz in the archive's name, such as -cpu-linux-x86_64.")
    test_program = v.optional_path("LIB_TEST_PROGRAM", "The C program that is compiled and run against the unpacked archive.", is_source=True)


class Upload(Section):
    title = "Upload"
    to_staging = v.switch("ARTIFACT_STAGING_GCS_ENABLE", "0", "Let `upload` copy the artifacts to staging.")
    staging_uri = v.text("ARTIFACT_STAGING_GCS_URI", "", "The staging folder or bucket URI.")
    to_folder = v.switch("ARTIFACT_FINAL_GCS_ENABLE", "0", "Let `upload` publish to a folder or bucket.")
    folder_uri = v.text("ARTIFACT_FINAL_GCS_URI", "", "The parent of the version's folder.")
    key_file = v.optional_path("ARTIFACT_FINAL_GCS_SA_PATH", "A service account's key file.")
    latest_uri = v.text("ARTIFACT_LATEST_GCS_URI", "", "A mirror of the newest version's folder.")
    to_index = v.switch("ARTIFACT_FINAL_PYPI_ENABLE", "0", "Let `upload` publish with twine.")
    twine_args = v.words("ARTIFACT_FINAL_PYPI_ARGS", "", "Further options of `twine upload`.")
    index_url = v.text("ARTIFACT_FINAL_PYPI_URL", "", "The index's upload URL. There is no default.")
    simple_url = v.text("ARTIFACT_FINAL_PYPI_INDEX_URL", "", "Its simple index, if that is not beside the upload URL.")
    token = v.text("ARTIFACT_FINAL_PYPI_TOKEN", "", "The index's token or password.", kind="secret")
    matrix = v.words("RELEASE_MATRIX", "", "File name patterns, each of which an artifact of the release must match.")
    retries = v.number("UPLOAD_RETRIES", "4", "Further tries after a server error or a timeout.")
    timeout = v.number("UPLOAD_TIMEOUT", "600", "The seconds that an index may stay silent; 0 is no limit.")


INERT = [
    v.text(name, "", "", kind="inert")
    for name in (
        "BAZEL_COMMAND_RETRIES", "BAZEL_CONFIG", "BAZEL_HERMETIC_CUDA_UMD_ENABLE", "BAZEL_LLVM",
        "BAZEL_SH", "BAZEL_VC", "BUILD_PIP_PACKAGE_ARGS", "DOCKER_REBUILD_UPLOAD_ENABLE",
        "FIND_BIN", "GITHUB_ACTIONS", "NVIDIA_SMI_ENABLE", "OUTPUT_WIN_DOCKER_DIR",
        "PYCPP_DISABLE_DEF_FILE_GEN", "ROCM_SMI_ENABLE", "USE_CLANG_CL",
    )
]
"""Accepted from `ci/official`, with a note, and not acted on."""
# fmt: on

SECTIONS = Section.__subclasses__()
_DECLARED = [variable for section in SECTIONS for variable in section.variables()]
VARIABLES = {variable.name: variable for variable in (*_DECLARED, *INERT)}
