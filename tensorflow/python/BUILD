load("@rules_python//python:py_library.bzl", "py_library")
load("@tfci//:defs.bzl", "pybind_extension")

pybind_extension(
    name = "_native",
    srcs = [
        "gil.c",
        "gil.h",
        "native.cc",
    ],
    # As a plain linker input, the library brings none of Bazel's search paths into the wheel.
    additional_linker_inputs = ["//tensorflow/c:libtensorflow.so.1"],
    data = ["//tensorflow/c:libtensorflow.so.1"],
    linkopts = ["$(location //tensorflow/c:libtensorflow.so.1)"] + select({
        "@platforms//os:macos": ["-Wl,-rpath,@loader_path/../c"],
        "//conditions:default": ["-Wl,-rpath,$$ORIGIN/../c"],
    }),
    deps = ["//tensorflow/c/internal:headers"],
)

py_library(
    name = "python",
    srcs = glob(["**/*.py"]),
    data = [
        "_native.pyi",
        "commands.pyi",
    ],
    visibility = ["//tensorflow:__pkg__"],
    deps = [":_native"],
)
