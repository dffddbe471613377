load("@tfci//:defs.bzl", "project_version")
load("//tensorflow:tensorflow.bzl", "tf_cc_library", "tf_cc_test")
load("//tensorflow/tools/lib_package:shared_library.bzl", "tf_shared_library")

HEADERS = [
    "c_api.h",
    "c_api_macros.h",
    "tf_datatype.h",
    "tf_graph.h",
    "tf_status.h",
    "tf_tensor.h",
]

filegroup(
    name = "header_files",
    srcs = HEADERS,
    visibility = ["//tensorflow/tools/lib_package:__pkg__"],
)

tf_cc_library(
    name = "headers",
    hdrs = HEADERS,
    visibility = ["//tensorflow/c/internal:__pkg__"],
)

project_version(
    name = "version",
    out = "version.c",
    pyproject = "//tensorflow/tools/pip_package:pyproject.toml",
    template = "version.c.in",
)

tf_cc_library(
    name = "implementation",
    srcs = [
        "c_api.cc",
        "tf_graph.cc",
        "tf_status.cc",
        "tf_tensor.cc",
        ":version",
    ],
    hdrs = ["objects.h"],
    visibility = ["//tensorflow/c/internal:__pkg__"],
    deps = [
        ":headers",
        "//tensorflow/core:all_ops",
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
        "//tensorflow/core/runtime",
    ],
    alwayslink = True,
)

# Declares libtensorflow.so.1.
tf_shared_library(
    name = "tensorflow",
    private_deps = ["//tensorflow/c/internal:implementation"],
    version_script = "version_script.lds",
    visibility = [
        "//tensorflow/python:__pkg__",
        "//tensorflow/tools:__subpackages__",
    ],
    deps = [":implementation"],
)

# The public API, through the shared library.
cc_library(
    name = "c_api",
    srcs = ["libtensorflow.so.1"],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

tf_cc_test(
    name = "c_api_test",
    srcs = ["c_api_test.cc"],
    linkopts = ["-ldl"],
    deps = [":c_api"],
)
