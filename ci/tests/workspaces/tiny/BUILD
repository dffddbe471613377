load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_python//python:py_library.bzl", "py_library")
load("@tfci//:defs.bzl", "pybind_extension", "pytest_test", "python_wheel")

cc_library(
    name = "add",
    srcs = ["tiny/add.c"],
)

pybind_extension(
    name = "tiny/_core",
    srcs = ["tiny/core.cc"],
    deps = [":add"],
)

py_library(
    name = "package",
    srcs = glob(["tiny/*.py"]),
    data = glob(
        ["tiny/*.bin"],
        allow_empty = True,
    ),
    deps = [":tiny/_core"],
)

python_wheel(
    name = "wheel",
    data = ["README.md"],
    license_files = {"@pybind11//:license": "pybind11"},
    pyproject = "pyproject.toml",
    deps = [":package"],
)

pytest_test(
    name = "add_test",
    size = "small",
    srcs = ["tests/add_test.py"],
    deps = [":package"],
)
