load("@tfci//:defs.bzl", "project_version")
load("//tensorflow:tensorflow.bzl", "tf_cc_library", "tf_cc_test")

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

# The number is the ABI's version. It changes only if existing programs would break.
cc_binary(
    name = "libtensorflow.so.1",
    linkopts = [
        "-Wl,-soname,libtensorflow.so.1",
        "-Wl,--version-script,$(location version_script.lds)",
        "-Wl,-z,nodelete",  # The pool's threads outlive a dlclose().
    ],
    linkshared = True,
    visibility = [
        "//tensorflow/python:__pkg__",
        "//tensorflow/tools:__subpackages__",
    ],
    deps = [
        "version_script.lds",
        ":implementation",
        "//tensorflow/c/internal:implementation",
    ],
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
